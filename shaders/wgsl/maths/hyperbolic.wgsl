//@ for T in f32 f64
//@ fence
// The hyperbolic functions and their inverses.

// exp(|x|) / 2, which is finite a little further than exp is.
fn half_exp_T(x: T) -> T {
    let parts = exp_parts_T(pair_T(abs_T(x)));
    return exp_from_parts_T(abs_T(x), parts.head + parts.tail, parts.exponent - 1);
}

// exp(-|x|) / 2, from that. It is negligible long before the division would go wrong.
fn opposite_half_T(half: T) -> T { return select(T(0), 0.25 / half, is_within_T(half, 1e18)); }

//@ op cost 24
fn sinh_T(x: T) -> T {
    if is_nan_T(x) { return x; }
    let z = x * x;
    let half = half_exp_T(x);
    let near_zero = fma(x * z, sinh_series_T(z), x);
    return with_sign_T(select(half - opposite_half_T(half), near_zero, is_within_T(x, 1.0)), x);
}

//@ op cost 20
fn cosh_T(x: T) -> T {
    if is_nan_T(x) { return x; }
    let half = half_exp_T(x);
    return max(half + opposite_half_T(half), T(1));
}

//@ op cost 20
fn tanh_T(x: T) -> T {
    let size = select(T(20), abs_T(x), is_within_T(x, 20.0));
    let z = size * size;
    let near_zero = fma(size * z, tanh_series_T(z), size);
    let result = select(1.0 - 2.0 / (exp_T(size + size) + 1.0), near_zero, is_within_T(x, 0.625));
    return select(with_sign_T(result, x), x, is_nan_T(x));
}

// log(x + sqrt(x^2 + one)), for x >= 0 and `one` either 1 or -1.
fn hyperbolic_arc_T(x: T, one: T) -> T {
    let is_large = !is_within_T(x, 2.0 / SMALL_T);
    let sum = pair_plus_T(pair_sqrt_T(pair_plus_T(exact_product_T(x, x), one)), x);
    return rounded_log_T(pair_select_T(sum, pair_T(x), is_large)) + select(T(0), LN2_T, is_large);
}

//@ op cost 40
fn asinh_T(x: T) -> T {
    if is_within_T(x, SMALL_T) | is_nan_T(x) { return x; }
    return with_sign_T(hyperbolic_arc_T(abs_T(x), 1.0), x);
}

//@ op cost 40
fn acosh_T(x: T) -> T {
    if !le_T(1.0, x) { return invalid_T(x); }
    return hyperbolic_arc_T(x, -1.0);
}

//@ op cost 36
fn atanh_T(x: T) -> T {
    if is_within_T(x, SMALL_T) { return x; }
    if magnitude_T(x) == bits_T(1.0) { return with_sign_T(infinity_T(), x); }
    if !is_within_T(x, 1.0) { return invalid_T(x); }
    let size = abs_T(x);
    let ratio = moderate_quotient_T(ordered_sum_T(1.0, size), ordered_sum_T(1.0, neg_T(size)));
    return with_sign_T(0.5 * rounded_log_T(ratio), x);
}
