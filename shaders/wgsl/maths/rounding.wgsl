//@ for T in f32 f64
//@ fence
// Rounding to whole numbers and to decimal digits.

//@ op cost 2
fn trunc_T(x: T) -> T { return with_sign_T(floor_T(abs_T(x)), x); }

// Ties go to the even neighbour.
//@ op cost 4
fn round_T(x: T) -> T {
    let whole = power_of_two_T(i32(FRACTION_BITS_T));
    return select(x, with_sign_T((abs_T(x) + whole) - whole, x), is_within_T(x, whole));
}

//@ op cost 2
fn sign_T(x: T) -> T {
    return select(select(with_sign_T(1.0, x), T(0), is_zero_T(x)), x, is_nan_T(x));
}

fn is_odd_T(whole: T) -> bool { return !is_whole_T(0.5 * whole); }

// Whether R takes x for a whole number.
fn is_nearly_whole_T(x: T) -> bool {
    return !is_finite_T(x) | (abs_T(x - round_T(x)) <= 1e-7 * max(T(1), abs_T(x)));
}

// 10^|n| by repeated squaring. Beyond 10^22 that is inexact, in just the way that R is.
fn power_of_ten_T(n: i32) -> T {
    var power = T(1);
    var square = T(10);
    for (var bits = abs(n); bits != 0; bits >>= 1u) {
        if (bits & 1) == 1 { power = power * square; }
        square = square * square;
    }
    return power;
}

// 10^digits, as two finite factors to multiply by, or to divide by if it is `inverted`.
struct Decimal_T { first: T, second: T, inverted: bool }

fn decimal_T(digits: i32) -> Decimal_T {
    let first = min(abs(digits), DECIMAL_RANGE_T);
    return Decimal_T(power_of_ten_T(first), power_of_ten_T(abs(digits) - first), digits < 0);
}

fn shifted_T(x: T, by: Decimal_T, back: bool) -> T {
    var result = x;
    for (var n = 0; n < 2; n++) {
        let factor = select(by.first, by.second, n == 1);
        if by.inverted != back {
            result = quotient_T(result, factor);
        } else {
            result = result * factor;
        }
    }
    return result;
}

fn digit_count_T(digits: T) -> i32 { return i32(floor(clamp(digits, T(-999), T(999)) + 0.5)); }

// As in R 4: the nearer of the two floats that stand for the neighbouring decimals.
//@ op cost 60
fn round_digits_T(x: T, digits: T) -> T {
    if !are_ordered_T(x, digits) { return first_nan_T(x, digits); }
    let count = digit_count_T(digits);
    if !is_ordinary_T(x) { return x; }
    if count < -DECIMAL_RANGE_T { return 0.0; }
    if count == 0 { return round_T(x); }
    // In millionths, (exponent + 1/2) log10(2) digits come before the point. An f32 holds more
    // than the six that always survive.
    let held = select(9, DECIMAL_DIGITS_T, IS_DOUBLE_T);
    if (2 * parts_T(x).exponent + 1) * 150515 > (held - count) * 1000000 { return x; }

    var scale = decimal_T(count);
    // R's doubles multiply by a rounded reciprocal, so that 123456789 goes to 123499999.99999999.
    if scale.inverted & IS_DOUBLE_T { scale = Decimal_T(1.0 / scale.first, 1.0, false); }
    let size = abs_T(x);
    let units = shifted_T(size, scale, false);
    if !is_within_T(units, 2.0 / EPSILON_T) { return x; }
    var neighbours = array<T, 2>(floor_T(units), neg_T(floor_T(neg_T(units))));
    let is_even = !is_odd_T(neighbours[0]);
    for (var n = 0; n < 2; n++) { neighbours[n] = shifted_T(neighbours[n], scale, true); }
    let down = size - neighbours[0];
    let up = neighbours[1] - size;
    let goes_down = (down < up) | ((down == up) & is_even);
    return with_sign_T(select(neighbours[1], neighbours[0], goes_down), x);
}

//@ op cost 80
fn signif_T(x: T, digits: T) -> T {
    if !are_ordered_T(x, digits) { return first_nan_T(x, digits); }
    let count = max(digit_count_T(digits), 1);
    if !is_ordinary_T(x) | (count > select(8, 22, IS_DOUBLE_T)) { return x; }
    let scale = decimal_T(count - 1 - i32(floor(log10_T(abs_T(x)))));
    let units = shifted_T(x, scale, false);
    var whole = round_T(units);
    var result = x;
    // What would round up to infinity is rounded down.
    for (var n = 0; n < 2; n++) {
        result = shifted_T(whole, scale, true);
        if is_finite_T(result) { break; }
        whole = whole - with_sign_T(1.0, x);
    }
    return result;
}
