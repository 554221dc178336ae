//@ for T in f32 f64
//@ fence
// Small helpers that the other files share.

const IS_DOUBLE_T = FRACTION_BITS_T > 23u;
const PI_T: T = 3.141592653589793;
const LN2_T: T = 0.6931471805599453;
const LOG_PI_T: T = 1.1447298858494002;
const LOG_ROOT_TWO_PI_T: T = 0.9189385332046728;

fn minus_infinity_T() -> T { return neg_T(infinity_T()); }
fn is_infinite_T(x: T) -> bool { return magnitude_T(x) == INFINITY_T; }
fn is_ordinary_T(x: T) -> bool { return is_finite_T(x) & !is_zero_T(x); }
fn is_whole_T(x: T) -> bool { return bits_T(floor_T(x)) == bits_T(x); }

// |x| < limit. It is false for NaN, and unlike a float comparison it is cheap to emulate.
fn is_within_T(x: T, limit: T) -> bool { return magnitude_T(x) < bits_T(limit); }

// |size| with the sign of x.
fn with_sign_T(size: T, x: T) -> T { return bitcast<T>(magnitude_T(size) | (bits_T(x) & SIGN_T)); }
fn negated_if_T(condition: bool, x: T) -> T { return select(x, neg_T(x), condition); }

// A function returns the NaN that it was given, since R's NA is told apart by its payload.
fn first_nan_T(a: T, b: T) -> T { return select(b, a, is_nan_T(a)); }
fn any_nan_T(a: T, b: T, c: T) -> bool { return is_nan_T(a) | is_nan_T(b) | is_nan_T(c); }
fn nan_among_T(a: T, b: T, c: T) -> T { return first_nan_T(a, first_nan_T(b, c)); }
fn invalid_T(x: T) -> T { return first_nan_T(x, nan_T()); }
