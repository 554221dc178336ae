//@ for T in f32 f64
//@ fence
// sin, cos and tan, of radians and of half turns.

// A whole number of quarter turns, and what is left: at most pi / 4 radians either way.
struct Angle_T { quarters: u32, rest: Pair_T }

// Cody and Waite's reduction, for 0 <= x < SMALL_ANGLE_T.
fn small_angle_T(x: T) -> Angle_T {
    let shifted = fma(x, 0.6366197723675814, ROUNDER_T);
    let count = ROUNDER_T - shifted;
    var rest = pair_T(fma(count, HALF_PI_PIECES_T[0], x));
    for (var n = 1; n < 4; n++) {
        // Where the piece is the greater, the sum is exact.
        let sum = ordered_sum_T(rest.high, count * HALF_PI_PIECES_T[n]);
        rest = Pair_T(sum.high, rest.low + sum.low);
    }
    return Angle_T(u32(bits_T(shifted)), rest);
}

// The eight bits of TWO_OVER_PI_T that begin at `position`.
fn two_over_pi_byte_T(position: u32) -> u32 {
    let shift = position & 31u;
    let following = (TWO_OVER_PI_T[(position >> 5u) + 1u] >> 1u) >> (31u - shift);
    return ((TWO_OVER_PI_T[position >> 5u] << shift) | following) >> 24u;
}

// Payne and Hanek's reduction. Only a window of 2 / pi matters: earlier bits give whole turns. A
// significand times one byte of it just fits an integer of the float's width.
fn large_angle_T(x: T) -> Angle_T {
    let width = select(32u, 64u, IS_DOUBLE_T);
    let unit = Bits_T(1) << FRACTION_BITS_T;
    let significand = (bits_T(x) & (unit - Bits_T(1))) | unit;
    let start = u32(i32(u32(bits_T(x) >> FRACTION_BITS_T)) - BIAS_T + 62) - FRACTION_BITS_T;
    var carry = Bits_T(0);
    var high = Bits_T(0);
    var low = Bits_T(0);
    for (var n = WINDOW_BYTES_T - 1; n >= 0; n--) {
        carry = (carry >> 8u) + significand * Bits_T(two_over_pi_byte_T(start + 8u * u32(n)));
        low = (low >> 8u) | (high << (width - 8u));
        high = (high >> 8u) | (carry << (width - 8u));
    }

    // The top two bits count quarter turns. Past half of one, go back from the next.
    let goes_back = ((high >> (width - 3u)) & Bits_T(1)) != Bits_T(0);
    let quarters = u32(high >> (width - 2u)) + u32(goes_back);
    high = select(high, ~high, goes_back) & (~Bits_T(0) >> 2u);
    low = select(low, ~low, goes_back);
    var fraction = pair_T(0.0);
    for (var n = 0; n < i32(width / 8u); n++) {
        let piece = T(u32(high >> (width - 16u))) * power_of_two_T(-14 - 16 * n);
        let sum = ordered_sum_T(fraction.high, piece);
        fraction = Pair_T(sum.high, fraction.low + sum.low);
        high = (high << 16u) | (low >> (width - 16u));
        low <<= 16u;
    }
    let rest = pair_product_T(fraction, HALF_PI_T);
    return Angle_T(quarters, pair_select_T(rest, pair_neg_T(rest), goes_back));
}

// Of |x|, which must be finite.
fn radians_T(x: T) -> Angle_T {
    if is_within_T(x, SMALL_ANGLE_T) { return small_angle_T(abs_T(x)); }
    return large_angle_T(abs_T(x));
}

// Of pi |x|. The reduction is exact, and the greatest floats are all whole turns.
fn half_turns_T(x: T) -> Angle_T {
    let size = select(T(0), abs_T(x), is_within_T(x, 2.0 / EPSILON_T));
    let quarters = 2.0 * fma(floor_T(0.5 * size), -2.0, size);
    let shifted = quarters + ROUNDER_T;
    let rest = pair_product_T(pair_T(quarters - (shifted - ROUNDER_T)), HALF_PI_T);
    return Angle_T(u32(bits_T(shifted)), rest);
}

// The sine of an angle, in two parts that are not yet added.
fn sine_T(quarters: u32, r: Pair_T) -> Pair_T {
    let z = r.high * r.high;
    let head = ordered_sum_T(1.0, -0.5 * z);
    let sine = Pair_T(r.high, fma(r.high * z, sin_series_T(z), r.low * head.high));
    let lost = fma(neg_T(r.high), r.low, head.low);
    let cosine = Pair_T(head.high, fma(z * z, cos_series_T(z), lost));
    let size = pair_select_T(sine, cosine, (quarters & 1u) != 0u);
    return pair_select_T(size, pair_neg_T(size), (quarters & 2u) != 0u);
}

fn tangent_T(angle: Angle_T) -> T {
    var sides: array<Pair_T, 2>;
    for (var n = 0u; n < 2u; n++) {
        let side = sine_T(angle.quarters + n, angle.rest);
        sides[n] = ordered_sum_T(side.high, side.low);
    }
    return value_T(moderate_quotient_T(sides[0], sides[1]));
}

//@ op cost 24
fn sin_T(x: T) -> T {
    if !is_finite_T(x) { return invalid_T(x); }
    let angle = radians_T(x);
    let result = negated_if_T(has_sign_T(x), value_T(sine_T(angle.quarters, angle.rest)));
    return select(result, x, is_within_T(x, SMALL_T));
}

//@ op cost 24
fn cos_T(x: T) -> T {
    if !is_finite_T(x) { return invalid_T(x); }
    let angle = radians_T(x);
    return value_T(sine_T(angle.quarters + 1u, angle.rest));
}

//@ op cost 40
fn tan_T(x: T) -> T {
    if !is_finite_T(x) { return invalid_T(x); }
    return select(negated_if_T(has_sign_T(x), tangent_T(radians_T(x))), x, is_within_T(x, SMALL_T));
}

// R's functions of half turns have no negative zero.
fn unsigned_zero_T(x: T) -> T { return select(x, abs_T(x), is_zero_T(x)); }

//@ op cost 24
fn sinpi_T(x: T) -> T {
    if !is_finite_T(x) { return invalid_T(x); }
    let angle = half_turns_T(x);
    return unsigned_zero_T(value_T(sine_T(angle.quarters + 2u * u32(has_sign_T(x)), angle.rest)));
}

//@ op cost 24
fn cospi_T(x: T) -> T {
    if !is_finite_T(x) { return invalid_T(x); }
    let angle = half_turns_T(x);
    return unsigned_zero_T(value_T(sine_T(angle.quarters + 1u, angle.rest)));
}

//@ op cost 40
fn tanpi_T(x: T) -> T {
    let angle = half_turns_T(x);
    let is_pole = is_zero_T(angle.rest.high) & ((angle.quarters & 1u) != 0u);
    if is_pole | !is_finite_T(x) { return invalid_T(x); }
    var result = tangent_T(angle);
    if magnitude_T(angle.rest.high) == bits_T(0.25 * PI_T) { result = with_sign_T(1.0, result); }
    return unsigned_zero_T(negated_if_T(has_sign_T(x), result));
}
