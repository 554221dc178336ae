//@ for T in f32 f64
//@ fence
// The error function and its inverse.

// exp(x^2) erfc(x), for x from 0 to 1e30.
fn scaled_erfc_T(x: T) -> T {
    let s = x / (x + 3.0);
    return fma(s, erfc_series_T(s - 0.5), 1.0) / fma(2.0, x, 1.0);
}

fn upper_erfc_T(x: T) -> T {
    let size = select(T(30), abs_T(x), is_within_T(x, 30.0));
    let square = exact_product_T(size, size);
    let scaled = scaled_erfc_T(size);
    return fma(neg_T(square.low), scaled, scaled) * exp_T(neg_T(square.high));
}

//@ op cost 40
fn erf_T(x: T) -> T {
    if is_nan_T(x) { return x; }
    if is_within_T(x, 1.0) { return x * erf_series_T(x * x); }
    return with_sign_T(1.0 - upper_erfc_T(x), x);
}

//@ op cost 36
fn erfc_T(x: T) -> T {
    let upper = upper_erfc_T(x);
    return select(select(upper, 2.0 - upper, has_sign_T(x)), x, is_nan_T(x));
}

// log(x) for a normal x > 0, with no division and no special cases.
fn quick_log_T(x: T) -> T {
    // Shifted so that the exponent steps at sqrt(2) and not at 2.
    let root_half = bits_T(0.7071067811865476);
    let bits = bits_T(x) + (bits_T(1.0) - root_half);
    let f = bitcast<T>((bits & ((Bits_T(1) << FRACTION_BITS_T) - Bits_T(1))) + root_half) - 1.0;
    return fma(T(i32(u32(bits >> FRACTION_BITS_T)) - BIAS_T), LN2_T, f * log_series_T(f));
}

// erfinv(x) / x is smooth in w = -log(1 - x^2), and w keeps its precision in the tails, as Giles
// saw. This is for w up to 800, which covers every x that a float can tell from 1.
fn erfinv_ratio_T(w: T) -> T {
    if is_within_T(w, 6.25) { return erfinv_series_T(w - 3.125); }
    let root = sqrt(w);
    return root * erfinv_tail_series_T(1.0 / root - 0.21875);
}

// For any w, as when a probability is given by its log.
fn far_erfinv_ratio_T(w: T) -> T {
    if is_within_T(w, 800.0) { return erfinv_ratio_T(w); }
    if !is_within_T(w, 1e30) { return sqrt(w); }
    // Solves erfc's asymptotic series for the excess of the result's square over w.
    let leading = fma(-0.5, quick_log_T(w), LN2_T - 0.5 * LOG_PI_T);
    var excess = leading;
    for (var n = 0; n < 4; n++) {
        let y = 1.0 / (w + excess);
        let series = fma(y, fma(y, fma(y, 353.0 / 64.0, -37.0 / 24.0), 5.0 / 8.0), -0.5);
        // log(1 + excess / w), as -log(1 - excess y).
        let share = excess * y;
        excess = fma(y, series, fma(-0.5 * share, log_series_T(neg_T(share)), leading));
    }
    return sqrt(w + excess);
}

//@ op cost 36
fn erfinv_T(x: T) -> T {
    if magnitude_T(x) > bits_T(1.0) { return invalid_T(x); }
    if magnitude_T(x) == bits_T(1.0) { return with_sign_T(infinity_T(), x); }
    return x * erfinv_ratio_T(neg_T(log_T((1.0 - x) * (1.0 + x))));
}

//@ op cost 36
fn erfcinv_T(y: T) -> T {
    if !(le_T(0.0, y) & le_T(y, 2.0)) { return invalid_T(y); }
    let w = neg_T(log_T(y * (2.0 - y)));
    return (1.0 - y) * select(w, erfinv_ratio_T(w), is_finite_T(w));
}
