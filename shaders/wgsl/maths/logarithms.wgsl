//@ for T in f32 f64
//@ fence
// The relatives of exp and log.

//@ op cost 16
fn expm1_T(x: T) -> T {
    // Below -40 the result is -1.
    let bounded = select(x, T(-40), has_sign_T(x) & !is_within_T(x, 40.0));
    let parts = exp_parts_T(pair_T(bounded));
    let one = power_of_two_T(-clamp(parts.exponent, -100, 100));
    let result = exp_from_parts_T(bounded, (parts.head - one) + parts.tail, parts.exponent);
    return select(result, x, is_within_T(x, 0.25 * EPSILON_T) | is_nan_T(x));
}

// log(high + low), to one float's precision.
fn rounded_log_T(x: Pair_T) -> T {
    return log_T(x.high) + select(T(0), x.low / x.high, can_split_T(x.high));
}

// log(1 + x) if `adds_one`, and otherwise log(x), from one copy of the logarithm's code.
fn log_either_T(x: T, adds_one: bool) -> T {
    let result = rounded_log_T(exact_sum_T(x, select(T(0), T(1), adds_one)));
    let near_zero = with_sign_T(fma(-0.5 * x, x, x), x);
    return select(select(result, near_zero, adds_one & is_within_T(x, SMALL_T)), x, is_nan_T(x));
}

//@ op cost 20
fn log1p_T(x: T) -> T { return log_either_T(x, true); }

// log(1 + x) / x, which survives the underflow of x.
fn log1p_ratio_T(x: T) -> T {
    if is_within_T(x, 0.29) { return log_series_T(x); }
    return log1p_T(x) / x;
}

// (exp(x) - 1 - x) / x^2.
fn exp_remainder_T(x: T) -> T {
    if is_within_T(x, 1.0) { return exp_remainder_series_T(x); }
    return (exp_T(x) - (1.0 + x)) / (x * x);
}

// log(x) times a constant, rounded once, so that the logs of the base's powers are whole.
fn scaled_log_T(x: T, factor: Pair_T) -> T {
    let parts = log_parts_T(x);
    let head = ordered_sum_T(parts.n * LN2_HIGH_T, parts.f);
    let logarithm = ordered_sum_T(head.high, head.low - parts.correction);
    return log_or_special_T(x, value_T(pair_product_T(logarithm, factor)));
}

//@ op cost 20
fn log2_T(x: T) -> T { return scaled_log_T(x, LOG2_E_T); }

//@ op cost 20
fn log10_T(x: T) -> T { return scaled_log_T(x, LOG10_E_T); }

//@ op cost 80
fn log_base_T(x: T, base: T) -> T {
    if !are_ordered_T(x, base) { return first_nan_T(x, base); }
    var logs: array<Pair_T, 2>;
    for (var n = 0; n < 2; n++) {
        let argument = select(x, base, n == 1);
        let logarithm = pair_log_T(argument);
        logs[n] = Pair_T(log_or_special_T(argument, logarithm.high), logarithm.low);
    }
    let ratio = moderate_quotient_T(logs[0], logs[1]);
    let is_ordinary = is_ordinary_T(logs[0].high) & is_ordinary_T(logs[1].high);
    return select(ratio.high, value_T(ratio), is_ordinary);
}
