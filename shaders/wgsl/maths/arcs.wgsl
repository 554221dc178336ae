//@ for T in f32 f64
//@ fence
// The inverse trigonometric functions, each as the angle of a point.

// The angle from 0 to pi of (x, y), or of (-x, y) if it `is_left`. Both are finite and not
// negative, and they are not both 0.
fn arc_T(y: Pair_T, x: Pair_T, is_left: bool) -> T {
    let is_steep = magnitude_T(y.high) > magnitude_T(x.high);
    let slope = pair_quotient_T(pair_select_T(y, x, is_steep), pair_select_T(x, y, is_steep));
    let z = slope.high * slope.high;
    // The factor is near enough to the derivative, 1 / (1 + z).
    let tail = fma(slope.high * z, atan_series_T(z), slope.low * fma(z, -0.5, 1.0));

    let quarters = select(select(T(0), T(2), is_left), T(1), is_steep);
    let goes_back = is_steep != is_left;
    let head = ordered_sum_T(quarters * HALF_PI_T.high, negated_if_T(goes_back, slope.high));
    return head.high + (fma(quarters, HALF_PI_T.low, head.low) + negated_if_T(goes_back, tail));
}

//@ op cost 32
fn atan2_T(y: T, x: T) -> T {
    if !are_ordered_T(y, x) { return first_nan_T(y, x); }
    var rise = abs_T(y);
    var run = abs_T(x);
    if is_infinite_T(y) | is_infinite_T(x) {
        rise = select(T(0), T(1), is_infinite_T(y));
        run = select(T(0), T(1), is_infinite_T(x));
    }
    run = select(run, T(1), (rise == 0.0) & (run == 0.0));
    return with_sign_T(arc_T(pair_T(rise), pair_T(run), has_sign_T(x)), y);
}

//@ op cost 32
fn atan_T(x: T) -> T { return atan2_T(x, 1.0); }

// sqrt(1 - x^2).
fn other_side_T(x: T) -> Pair_T {
    return pair_sqrt_T(pair_plus_T(pair_neg_T(exact_product_T(x, x)), 1.0));
}

//@ op cost 48
fn asin_T(x: T) -> T {
    if magnitude_T(x) > bits_T(1.0) { return invalid_T(x); }
    return with_sign_T(arc_T(pair_T(abs_T(x)), other_side_T(x), false), x);
}

//@ op cost 48
fn acos_T(x: T) -> T {
    if magnitude_T(x) > bits_T(1.0) { return invalid_T(x); }
    return arc_T(other_side_T(x), pair_T(abs_T(x)), has_sign_T(x));
}
