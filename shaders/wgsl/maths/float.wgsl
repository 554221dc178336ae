//@ for T in f32 f64
// IEEE arithmetic on top of WGSL's, whose compilers may reassociate, contract and assume that
// there is no NaN. Tests are made on the bits, and every result passes through `rounded_T`.

fn bits_T(x: T) -> Bits_T { return bitcast<Bits_T>(x); }
fn magnitude_T(x: T) -> Bits_T { return bits_T(x) & ~SIGN_T; }

// In the word that has the exponent. A compiler that could see through to that would take the sum of
// two floats to be finite, as NVIDIA's does.
fn zero_T() -> Bits_T { return Bits_T(opaque_zero) << select(0u, 32u, FRACTION_BITS_T > 23u); }

// The compiler cannot see that this returns x, so it has to round x and can merge it with no
// later op. A value then has the same bits in every kernel that computes it.
fn rounded_T(x: T) -> T { return bitcast<T>(bits_T(x) ^ zero_T()); }

// Also returns x, and so keeps x - x and x / x from being folded, which is wrong for NaN and Inf.
fn disguised_T(x: T) -> T { return bitcast<T>(bits_T(x) | zero_T()); }

// A constant that is not finite is a compile error.
fn infinity_T() -> T { return bitcast<T>(INFINITY_T | zero_T()); }
fn nan_T() -> T { return bitcast<T>(INFINITY_T | QUIET_T | zero_T()); }

fn is_nan_T(x: T) -> bool { return magnitude_T(x) > INFINITY_T; }
fn is_finite_T(x: T) -> bool { return magnitude_T(x) < INFINITY_T; }
fn is_zero_T(x: T) -> bool { return magnitude_T(x) == Bits_T(0); }
fn has_sign_T(x: T) -> bool { return bits_T(x) >= SIGN_T; }
fn nan_payload_T(x: T) -> i32 { return select(0, i32(u32(bits_T(x)) & 0x3fffffu), is_nan_T(x)); }

fn neg_T(x: T) -> T { return bitcast<T>(bits_T(x) ^ (SIGN_T | zero_T())); }
fn abs_T(x: T) -> T { return bitcast<T>(bits_T(x) & ~(SIGN_T | zero_T())); }
fn floor_T(x: T) -> T { return rounded_T(floor(x)); }
fn sqrt_T(x: T) -> T { return rounded_T(sqrt(x)); }
fn add_T(a: T, b: T) -> T { return rounded_T(a + b); }
fn sub_T(a: T, b: T) -> T { return rounded_T(a - disguised_T(b)); }
fn mul_T(a: T, b: T) -> T { return rounded_T(a * b); }
fn div_T(a: T, b: T) -> T { return rounded_T(a / disguised_T(b)); }

// The same bits, for operands that no compiler can take for one value.
fn sub_unrelated_T(a: T, b: T) -> T { return rounded_T(a - b); }

// The same bits, for a divisor that all threads share. A power of two has an exact reciprocal.
fn div_by_scalar_T(a: T, b: T) -> T {
    let size = magnitude_T(disguised_T(b));
    let reciprocal = 2 * bits_T(1.0) - size;
    if ((size & ~INFINITY_T) == Bits_T(0)) & (size != Bits_T(0)) & (size < 2 * bits_T(1.0)) {
        return mul_T(a, bitcast<T>(reciprocal | (bits_T(b) & SIGN_T)));
    }
    return div_T(a, b);
}

fn are_ordered_T(a: T, b: T) -> bool { return !(is_nan_T(a) | is_nan_T(b)); }
fn eq_T(a: T, b: T) -> bool { return (a == b) & are_ordered_T(a, b); }
fn lt_T(a: T, b: T) -> bool { return (a < b) & are_ordered_T(a, b); }
fn le_T(a: T, b: T) -> bool { return (a <= b) & are_ordered_T(a, b); }

fn minimum_T(a: T, b: T) -> T { return select(a, b, ((b < a) | is_nan_T(b)) & !is_nan_T(a)); }
fn maximum_T(a: T, b: T) -> T { return select(a, b, ((b > a) | is_nan_T(b)) & !is_nan_T(a)); }

// 2^n for a normal result.
fn power_of_two_T(n: i32) -> T { return bitcast<T>(Bits_T(u32(n + BIAS_T)) << FRACTION_BITS_T); }

// x * 2^n, in two steps so that it can overflow or become subnormal.
fn scaled_T(x: T, n: i32) -> T {
    let half = n >> 1u;
    return mul_T(mul_T(x, power_of_two_T(half)), power_of_two_T(n - half));
}

// |x| = significand * 2^exponent, with the significand in [1, 2).
struct Parts_T { significand: T, exponent: i32 }

// For finite x other than 0. A subnormal is normalised from its bits, since arithmetic may flush it.
fn parts_T(x: T) -> Parts_T {
    let least_normal = Bits_T(1) << FRACTION_BITS_T;
    var bits = magnitude_T(x);
    var bias = BIAS_T;
    if bits < least_normal {
        let whole = power_of_two_T(i32(FRACTION_BITS_T));
        bits = bits_T(bitcast<T>(bits | bits_T(whole)) - whole);
        bias += BIAS_T - 1 + i32(FRACTION_BITS_T);
    }
    let significand = bitcast<T>((bits & (least_normal - Bits_T(1))) | bits_T(T(1)));
    return Parts_T(significand, i32(u32(bits >> FRACTION_BITS_T)) - bias);
}

fn upper_half_T(x: T) -> T { return bitcast<T>(bits_T(x) & UPPER_HALF_T); }
