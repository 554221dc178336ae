// IEEE 754 binary64 arithmetic on pairs of words, rounded to nearest even. Floats appear only as
// estimates that integers then correct, so no compiler's fast maths can change a result.
//
// A NaN operand comes out quieted, with its payload; of several, the first.

const SIGN = 0x80000000u;
const INFINITY = Wide(0u, 0x7ff00000u);
const QUIET = Wide(0u, 0x00080000u);
const INVALID = Wide(0u, 0x7ff80000u);
const ONE = Wide(0u, 0x3ff00000u);
const BIAS = 1023;

fn f64_abs(a: Wide) -> Wide { return a & Wide(0xffffffffu, 0x7fffffffu); }
fn f64_negate(a: Wide) -> Wide { return a ^ Wide(0u, SIGN); }
fn with_sign(magnitude: Wide, sign: u32) -> Wide { return magnitude | Wide(0u, sign & SIGN); }
fn exponent_field(a: Wide) -> i32 { return i32((a.y >> 20u) & 0x7ffu); }
fn is_finite(a: Wide) -> bool { return exponent_field(a) != 0x7ff; }
fn is_nan(a: Wide) -> bool { return ((a.y & 0x7fffffffu) | min(a.x, 1u)) > INFINITY.y; }
fn is_null(a: Wide) -> bool { return is_zero(f64_abs(a)); }
fn is_normal(a: Wide) -> bool { return (a.y & INFINITY.y) - 0x00100000u < 0x7fe00000u; }
fn is_ordinary(a: Wide) -> bool { return is_finite(a) & !is_null(a); }

// `otherwise`, unless an operand is NaN.
fn unless_nan(a: Wide, b: Wide, otherwise: Wide) -> Wide {
    return select(select(otherwise, b | QUIET, is_nan(b)), a | QUIET, is_nan(a));
}

// Whatever is shifted out sets the lowest bit, which is all that rounding needs to know of it.
fn shift_right_sticky(a: Wide, count: u32) -> Wide {
    let n = min(count, 63u);
    let lost = a & ~u64_shiftleft(Wide(0xffffffffu), n);
    return u64_shiftright(a, n) | Wide(min(lost.x | lost.y, 1u), 0u);
}

// significand / 2^63 * 2^(exponent - BIAS), with the significand's top bit set.
struct Unpacked { significand: Wide, exponent: i32 }

fn unpacked_normal(a: Wide) -> Unpacked {
    return Unpacked(with_sign(u64_shiftleft(a, 11u), SIGN), exponent_field(a));
}

// For an ordinary number. A compiler may run both ways of so short a branch, so products first ask
// whether all their operands are normal.
fn unpacked(a: Wide) -> Unpacked {
    if exponent_field(a) != 0 { return unpacked_normal(a); }
    let shifted = u64_shiftleft(a, 11u);
    let zeros = leading_zeros(shifted);
    return Unpacked(u64_shiftleft(shifted, zeros), 1 - i32(zeros));
}

// Rounds to 53 bits, or to fewer for a subnormal. A carry runs on into the exponent, as it should.
fn rounded(sign: u32, significand: Wide, exponent: i32) -> Wide {
    var bits = significand;
    var field = u32(exponent - 1);
    if field >= 0x7feu {
        // Too small to be normal, or so large that it gets the bits of infinity.
        bits = select(shift_right_sticky(bits, u32(1 - exponent)), Wide(0u, SIGN), exponent > 0);
        field = select(0u, 0x7feu, exponent > 0);
    }
    let kept = u64_shiftright(bits, 11u);
    let up = ((bits.x & 0x7ffu) + (kept.x & 1u) + 0x3ffu) >> 11u;
    return with_sign(u64_add(kept, Wide(up, field << 20u)), sign);
}

// The same for any significand but 0.
fn normalised(sign: u32, significand: Wide, exponent: i32) -> Wide {
    let zeros = leading_zeros(significand);
    return rounded(sign, u64_shiftleft(significand, zeros), exponent - i32(zeros));
}

// A finite number's significand, not normalised, with a bit to spare for a carry.
fn addend(a: Wide) -> Wide {
    let hidden = select(0x00100000u, 0u, exponent_field(a) == 0);
    return u64_shiftleft(Wide(a.x, (a.y & 0x000fffffu) | hidden), 10u);
}

fn f64_add(a: Wide, b: Wide) -> Wide {
    let swap = u64_less(f64_abs(a), f64_abs(b));
    let large = select(a, b, swap);
    let small = select(b, a, swap);
    let opposed = has_sign(a ^ b);
    if !is_finite(large) {
        return unless_nan(a, b, select(large, INVALID, opposed & !is_finite(small)));
    }
    let exponent = max(exponent_field(large), 1);
    let aligned = shift_right_sticky(addend(small), u32(exponent - max(exponent_field(small), 1)));
    let sum = u64_add(addend(large), negated_if(aligned, opposed));
    return select(normalised(large.y, sum, exponent + 1), with_sign(Wide(), a.y & b.y), is_zero(sum));
}

fn f64_subtract(a: Wide, b: Wide) -> Wide {
    return f64_add(a, select(f64_negate(b), b, is_nan(b)));
}

// 128 bits.
struct Long { low: Wide, high: Wide }

fn long_product(a: Wide, b: Wide) -> Long {
    let lowest = word_product(a.x, b.x);
    let first = u64_add(word_product(a.y, b.x), Wide(lowest.y, 0u));
    let second = u64_add(word_product(a.x, b.y), Wide(first.x, 0u));
    let high = u64_add(u64_add(word_product(a.y, b.y), Wide(first.y, 0u)), Wide(second.y, 0u));
    return Long(Wide(lowest.x, second.x), high);
}

fn with_sticky(high: Wide, low: Wide) -> Wide { return high | Wide(min(low.x | low.y, 1u), 0u); }

// The product when a factor is zero, infinite or NaN.
fn special_product(a: Wide, b: Wide) -> Wide {
    let infinite = !(is_finite(a) & is_finite(b));
    let signed = with_sign(select(Wide(), INFINITY, infinite), a.y ^ b.y);
    return unless_nan(a, b, select(signed, INVALID, infinite & (is_null(a) | is_null(b))));
}

fn f64_multiply(a: Wide, b: Wide) -> Wide {
    var x = unpacked_normal(a);
    var y = unpacked_normal(b);
    if !(is_normal(a) & is_normal(b)) {
        if !(is_ordinary(a) & is_ordinary(b)) { return special_product(a, b); }
        x = unpacked(a);
        y = unpacked(b);
    }
    let product = long_product(x.significand, y.significand);
    let top = with_sticky(product.high, product.low);
    let full = has_sign(top);
    return rounded(a.y ^ b.y, select(u64_shiftleft(top, 1u), top, full), x.exponent + y.exponent - BIAS + i32(full));
}

fn long_shift_right_sticky(a: Long, count: u32) -> Long {
    let n = min(count, 127u);
    let far = n >= 64u;
    let high = select(a.high, Wide(), far);
    let low = select(a.low, with_sticky(a.high, a.low), far);
    let carried = u64_shiftleft(u64_shiftleft(high, 1u), ~n);
    return Long(shift_right_sticky(low, n & 63u) | carried, u64_shiftright(high, n));
}

fn long_negated_if(a: Long, condition: bool) -> Long {
    let high = u64_add(~a.high, Wide(u32(is_zero(a.low)), 0u));
    return Long(negated_if(a.low, condition), select(a.high, high, condition));
}

// When the product is zero, or it or c is infinite or NaN, their sum needs no arithmetic.
fn special_fma(a: Wide, b: Wide, c: Wide) -> Wide {
    let product = select(special_product(a, b), Wide(), is_ordinary(a) & is_ordinary(b));
    let zeros = is_null(product) & is_null(c);
    let clash = !is_finite(product) & !is_finite(c) & has_sign(product ^ c);
    let sum = select(select(c, product, !is_finite(product)), product & c, zeros);
    return unless_nan(a, b, unless_nan(c, product, select(sum, INVALID, clash)));
}

fn f64_fma(a: Wide, b: Wide, c: Wide) -> Wide {
    var x = unpacked_normal(a);
    var y = unpacked_normal(b);
    var z = unpacked_normal(c);
    if !(is_normal(a) & is_normal(b) & is_normal(c)) {
        if !(is_ordinary(a) & is_ordinary(b) & is_finite(c)) { return special_fma(a, b, c); }
        x = unpacked(a);
        y = unpacked(b);
        z = unpacked(c);
        if is_null(c) { z.exponent = x.exponent + y.exponent - BIAS + 2; }
    }
    // Both terms are below 2^126, which leaves a bit for a carry and one for a sign.
    let product = long_product(u64_shiftright(x.significand, 3u), y.significand);
    let term = u64_shiftright(z.significand, 2u);
    let opposed = has_sign(a ^ b ^ c);
    var exponent = x.exponent + y.exponent - BIAS + 2;
    let gap = exponent - z.exponent;

    var sign = c.y;
    var top: Wide;
    if gap < 0 {
        // c is at least twice the product, as in a series, so 64 bits are enough.
        let aligned = shift_right_sticky(with_sticky(product.high, product.low), u32(-gap));
        let sum = u64_add(term, negated_if(aligned, opposed));
        // The sum is above 2^60. The mask tells the compiler that the shift is short.
        let zeros = countLeadingZeros(sum.y) & 3u;
        top = u64_shiftleft(sum, zeros);
        exponent = z.exponent - i32(zeros);
    } else {
        let aligned = long_negated_if(long_shift_right_sticky(Long(Wide(), term), u32(gap)), opposed);
        let low = u64_add(product.low, aligned.low);
        let high = u64_add(u64_add(product.high, aligned.high), bool_to_u64(u64_less(low, product.low)));
        var sum = long_negated_if(Long(low, high), has_sign(high));
        sign = a.y ^ b.y ^ high.y;
        // Where the terms nearly cancel, the low half comes to matter.
        if is_zero(sum.high) {
            if is_zero(sum.low) { return Wide(); }
            sum = Long(Wide(), sum.low);
            exponent -= 64;
        }
        let zeros = leading_zeros(sum.high);
        let carried = u64_shiftright(u64_shiftright(sum.low, 1u), ~zeros);
        top = with_sticky(u64_shiftleft(sum.high, zeros) | carried, u64_shiftleft(sum.low, zeros));
        exponent -= i32(zeros);
    }
    return rounded(sign, top, exponent + 2);
}

// About a / 2^shift, for a signed a of fewer than shift + 31 bits.
fn estimate(a: Wide, shift: u32) -> f32 { return f32(bitcast<i32>(u64_shiftright(a, shift).x)); }

fn nearest(x: f32) -> Wide { return i32_to_u64(i32(floor(x + 0.5))); }

// Long division in three signed digits of 18 bits. An f32 finds each to within one; the remainder
// is exact, and small enough that it may be computed modulo 2^64.
fn f64_divide(a: Wide, b: Wide) -> Wide {
    if !(is_ordinary(a) & is_ordinary(b)) {
        let infinite = !is_finite(a) | is_null(b);
        let signed = with_sign(select(Wide(), INFINITY, infinite), a.y ^ b.y);
        return unless_nan(a, b, select(signed, INVALID, infinite & (is_null(a) | !is_finite(b))));
    }
    let x = unpacked(a);
    let y = unpacked(b);
    let divisor = u64_shiftright(y.significand, 11u);
    // A power of two changes only the exponent.
    var top = x.significand;
    if !u64_equal(y.significand, Wide(0u, SIGN)) {
        let reciprocal = 262144.0 / estimate(divisor, 24u);
        var rest = u64_shiftright(x.significand, 11u);
        var quotient = Wide();
        for (var place = 0; place < 3; place++) {
            let digit = nearest(estimate(rest, 24u) * reciprocal);
            rest = u64_subtract(u64_shiftleft(rest, 18u), u64_multiply(digit, divisor));
            quotient = u64_add(u64_shiftleft(quotient, 18u), digit);
        }
        quotient = u64_subtract(quotient, bool_to_u64(has_sign(rest)));
        top = with_sticky(u64_shiftleft(quotient, 9u), rest);
    }
    return normalised(a.y ^ b.y, top, x.exponent - y.exponent + BIAS);
}

// The root of m in [1, 4) to 18, 36 and then 54 bits, by Newton's steps on exact residuals.
fn f64_sqrt(a: Wide) -> Wide {
    if !is_ordinary(a) | has_sign(a) {
        return unless_nan(a, a, select(a, INVALID, has_sign(a) & !is_null(a)));
    }
    let x = unpacked(a);
    let power = x.exponent - BIAS;
    let m = u64_shiftright(x.significand, 11u - u32(power & 1));
    let guess = sqrt(estimate(m, 24u) * 0x1p-28f);
    let slope = 0.5 / guess;

    var root = u64_shiftleft(nearest(guess * 0x1p18f), 18u);
    var rest = u64_subtract(u64_shiftleft(m, 20u), u64_multiply(root, root));
    root = u64_add(root, nearest(estimate(rest, 26u) * slope * 0x1p-10f));
    rest = u64_subtract(u64_shiftleft(m, 20u), u64_multiply(root, root));
    root = u64_add(u64_shiftleft(root, 18u), nearest(estimate(rest, 9u) * slope * 0x1p-9f));
    rest = u64_subtract(u64_shiftleft(m, 56u), u64_multiply(root, root));
    root = u64_subtract(root, bool_to_u64(has_sign(rest)));
    return rounded(0u, with_sticky(u64_shiftleft(root, 9u), rest), (power >> 1u) + BIAS);
}

// Numbers compare as these do, when read as i64. Both zeros give 0.
fn rank(a: Wide) -> Wide { return negated_if(f64_abs(a), has_sign(a)); }
fn are_ordered(a: Wide, b: Wide) -> bool { return !(is_nan(a) | is_nan(b)); }
fn f64_equal(a: Wide, b: Wide) -> bool { return (u64_equal(a, b) | is_null(a | b)) & !is_nan(a); }
fn f64_notequal(a: Wide, b: Wide) -> bool { return !f64_equal(a, b); }
fn f64_less(a: Wide, b: Wide) -> bool { return i64_less(rank(a), rank(b)) & are_ordered(a, b); }
fn f64_lessequal(a: Wide, b: Wide) -> bool {
    return i64_lessequal(rank(a), rank(b)) & are_ordered(a, b);
}

// As in WGSL, these pass over a NaN.
fn f64_min(a: Wide, b: Wide) -> Wide { return select(a, b, f64_less(b, a) | is_nan(a)); }
fn f64_max(a: Wide, b: Wide) -> Wide { return select(a, b, f64_less(a, b) | is_nan(a)); }
fn f64_clamp(a: Wide, low: Wide, high: Wide) -> Wide { return f64_min(f64_max(a, low), high); }
fn f64_sign(a: Wide) -> Wide { return select(with_sign(ONE, a.y), a, is_null(a) | is_nan(a)); }
fn f64_select(if_false: Wide, if_true: Wide, condition: bool) -> Wide {
    return select(if_false, if_true, condition);
}

// The bits of a, for |a| >= 1, that lie below the point.
fn fraction_mask(a: Wide) -> Wide {
    return u64_shiftright(Wide(0xffffffffu, 0x000fffffu), u32(clamp(exponent_field(a) - BIAS, 0, 52)));
}

// Adds `push` to the magnitude and drops the fraction. Below 1, `to_one` says which way to go.
fn to_whole(a: Wide, push: Wide, to_one: bool) -> Wide {
    let whole = u64_add(a, push & fraction_mask(a)) & ~fraction_mask(a);
    let small = with_sign(select(Wide(), ONE, to_one), a.y);
    return unless_nan(a, a, select(whole, small, exponent_field(a) < BIAS));
}

fn away_from_zero_if(a: Wide, away: bool) -> Wide {
    return to_whole(a, select(Wide(), Wide(0xffffffffu), away), away & !is_null(a));
}

fn f64_trunc(a: Wide) -> Wide { return away_from_zero_if(a, false); }
fn f64_floor(a: Wide) -> Wide { return away_from_zero_if(a, has_sign(a)); }
fn f64_ceil(a: Wide) -> Wide { return away_from_zero_if(a, !has_sign(a)); }

fn f64_round(a: Wide) -> Wide {
    let is_odd = !is_zero(a & u64_add(fraction_mask(a), Wide(1u, 0u)));
    let push = u64_add(u64_shiftright(fraction_mask(a), 1u), bool_to_u64(is_odd));
    return to_whole(a, push, u64_less(Wide(0u, 0x3fe00000u), f64_abs(a)));
}

// WGSL defines these two by these formulas.
fn f64_fract(a: Wide) -> Wide { return f64_subtract(a, f64_floor(a)); }
fn f64_modulo(a: Wide, b: Wide) -> Wide {
    return f64_subtract(a, f64_multiply(b, f64_trunc(f64_divide(a, b))));
}
