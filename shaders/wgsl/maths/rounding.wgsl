//@ for T in f32 f64
//@ fence
// Rounding to whole numbers.

// |size| with the sign of x.
fn with_sign_T(size: T, x: T) -> T { return bitcast<T>(magnitude_T(size) | (bits_T(x) & SIGN_T)); }

//@ op cost 2
fn trunc_T(x: T) -> T { return with_sign_T(floor_T(abs_T(x)), x); }

//@ op cost 4
fn round_T(x: T) -> T {
    let whole = power_of_two_T(i32(FRACTION_BITS_T));
    return select(x, with_sign_T((abs_T(x) + whole) - whole, x), magnitude_T(x) < bits_T(whole));
}
