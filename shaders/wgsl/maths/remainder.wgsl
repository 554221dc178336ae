//@ for T in f32 f64
// The remainder with the divisor's sign. WGSL's `%` has the dividend's, and is inexact.

// |x| modulo |y|, exactly, for finite |x| >= |y| > 0: long division on the significands.
fn magnitude_remainder_T(x: T, y: T) -> T {
    let dividend = parts_T(x);
    let divisor = parts_T(y);
    let upper = upper_half_T(divisor.significand);
    let lower = rounded_T(divisor.significand - upper);
    var rest = dividend.significand;
    var gap = dividend.exponent - divisor.exponent;
    loop {
        let shift = min(gap, QUOTIENT_BITS_T);
        rest = mul_T(rest, power_of_two_T(shift));
        let quotient = floor_T(rest / divisor.significand + 0.5);
        rest = rounded_T(rounded_T(rest - quotient * upper) - quotient * lower);
        gap -= shift;
        if gap == 0 { break; }
    }
    return scaled_T(select(rest, add_T(rest, divisor.significand), rest < 0.0), divisor.exponent);
}

fn rem_T(x: T, y: T) -> T {
    if !are_ordered_T(x, y) { return select(y, x, is_nan_T(x)); }
    if !is_finite_T(x) | is_zero_T(y) { return nan_T(); }
    var size = abs_T(x);
    if magnitude_T(x) >= magnitude_T(y) { size = magnitude_remainder_T(x, y); }
    if is_zero_T(size) { return abs_T(size); }
    let truncated = select(size, neg_T(size), has_sign_T(x));
    return select(truncated, add_T(truncated, y), has_sign_T(x) != has_sign_T(y));
}
