//@ for T in f32 f64
//@ fence
// The logistic, uniform and exponential distributions.

// -|z|, the exponent of both the logistic's density and its lesser tail.
fn logistic_exponent_T(z: Pair_T) -> Pair_T {
    return pair_select_T(pair_neg_T(z), z, has_sign_T(z.high));
}

// As R's arithmetic gives it where the scale is infinite too.
fn logistic_z_T(x: T, location: T, scale: T) -> Pair_T {
    let z = standardised_T(x, location, scale);
    let limit = select(nan_T(), T(0), is_finite_T(x) & is_finite_T(location));
    return pair_select_T(z, pair_T(limit), is_infinite_T(scale));
}

//@ op cost 72
fn logistic_density_T(x: T, location: T, scale: T, logs: bool) -> T {
    if any_nan_T(x, location, scale) { return nan_among_T(x, location, scale); }
    let z = logistic_z_T(x, location, scale);
    if (scale <= 0.0) | is_nan_T(z.high) { return nan_T(); }
    if is_infinite_T(scale) { return no_density_T(logs); }
    let exponent = logistic_exponent_T(z);
    let log_divisor = quick_log_T(1.0 + exp_T(exponent.high));
    return density_T(per_scale_T(exponent, -2.0 * log_divisor, scale), logs);
}

//@ op cost 64
fn logistic_cdf_T(x: T, location: T, scale: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, location, scale) { return nan_among_T(x, location, scale); }
    let z = logistic_z_T(x, location, scale);
    if (scale <= 0.0) | is_nan_T(z.high) { return nan_T(); }
    let exponent = logistic_exponent_T(z);
    let tail = Tail_T(exponent, 1.0 / (1.0 + exp_T(exponent.high)), has_sign_T(z.high));
    return probability_T(tail, lower, logs);
}

// log(p / (1 - p)), for p inside (0, 1).
fn logit_T(p: T, logs: bool) -> T {
    let split = split_T(p, logs);
    let is_central = !logs & (p > 0.25);
    let odds = select(p, fma(2.0, p, -1.0), is_central) / split.other;
    let logarithm = log_either_T(select(odds, split.other, logs), is_central);
    return select(logarithm, p - logarithm, logs);
}

//@ op cost 48
fn logistic_quantile_T(p: T, location: T, scale: T, lower: bool, logs: bool) -> T {
    if any_nan_T(p, location, scale) { return nan_among_T(p, location, scale); }
    let edge = edge_T(p, minus_infinity_T(), infinity_T(), lower, logs);
    if edge.is_settled { return edge.quantile; }
    if scale < 0.0 { return nan_T(); }
    if scale == 0.0 { return location; }
    return location + scale * negated_if_T(!lower, logit_T(p, logs));
}

//@ op cost 24
fn uniform_density_T(x: T, low: T, high: T, logs: bool) -> T {
    if any_nan_T(x, low, high) { return nan_among_T(x, low, high); }
    if high <= low { return nan_T(); }
    if (x < low) | (x > high) { return no_density_T(logs); }
    if logs { return neg_T(log_T(high - low)); }
    return quotient_T(1.0, high - low);
}

//@ op cost 32
fn uniform_cdf_T(x: T, low: T, high: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, low, high) { return nan_among_T(x, low, high); }
    if (high < low) | is_infinite_T(low) | is_infinite_T(high) { return nan_T(); }
    if (x >= high) | (x <= low) { return certainly_T((x >= high) == lower, logs); }
    let wanted = select(high - x, x - low, lower);
    let other = select(x - low, high - x, lower);
    let by_other = logs & (other < wanted);
    let p = quotient_T(select(wanted, neg_T(other), by_other), high - low);
    if !logs { return p; }
    // A share that underflows still has a log.
    let in_two = !by_other & is_within_T(p, LEAST_NORMAL_T);
    var terms = array<T, 2>(select(p, wanted, in_two), select(T(0), high - low, in_two));
    for (var n = 0; n <= i32(in_two); n++) { terms[n] = log_either_T(terms[n], by_other); }
    return terms[0] - terms[1];
}

//@ op cost 20
fn uniform_quantile_T(p: T, low: T, high: T, lower: bool, logs: bool) -> T {
    if any_nan_T(p, low, high) { return nan_among_T(p, low, high); }
    if !is_probability_T(p, logs) | (high < low) { return nan_T(); }
    if is_infinite_T(low) | is_infinite_T(high) { return nan_T(); }
    if high == low { return low; }
    // A share that would underflow is applied twice, as its square root.
    let in_two = logs & (p < -64.0);
    let split = split_T(select(p, 0.5 * p, in_two), logs);
    let below = select(split.other, split.given, lower);
    let above = select(split.given, split.other, lower);
    // From the nearer end, which may be 0.
    let from_top = above < below;
    let share = select(below, above, from_top);
    let distance = (share * (high - low)) * select(T(1), share, in_two);
    return select(low, high, from_top) + negated_if_T(from_top, distance);
}

//@ op cost 40
fn exponential_density_T(x: T, rate: T, logs: bool) -> T {
    if !are_ordered_T(x, rate) { return first_nan_T(x, rate); }
    if (rate < 0.0) | is_infinite_T(rate) { return nan_T(); }
    if x < 0.0 { return no_density_T(logs); }
    if rate == 0.0 { return select(no_density_T(logs), nan_T(), is_infinite_T(x)); }
    if is_zero_T(x) & !logs { return rate; }
    return density_T(pair_neg_T(per_scale_T(exact_product_T(x, rate), 0.0, rate)), logs);
}

//@ op cost 56
fn exponential_cdf_T(x: T, rate: T, lower: bool, logs: bool) -> T {
    if !are_ordered_T(x, rate) { return first_nan_T(x, rate); }
    if rate < 0.0 { return nan_T(); }
    if x <= 0.0 { return certainly_T(!lower, logs); }
    let z = exact_product_T(x, rate);
    if logs & !lower { return neg_T(z.high); }
    var tail = Tail_T(pair_neg_T(z), 1.0, false);
    if is_within_T(z.high, 1.0) {
        let minus_z = neg_T(z.high);
        tail = plain_tail_T(z.high * fma(minus_z, exp_remainder_series_T(minus_z), 1.0), true);
    }
    if logs & is_within_T(z.high, LEAST_NORMAL_T) & (rate > 0.0) {
        tail = Tail_T(pair_T(log_T(x)), rate, true);
    }
    return probability_T(tail, lower, logs);
}

//@ op cost 40
fn exponential_quantile_T(p: T, rate: T, lower: bool, logs: bool) -> T {
    if !are_ordered_T(p, rate) { return first_nan_T(p, rate); }
    if (rate < 0.0) | !is_probability_T(p, logs) { return nan_T(); }
    if is_end_T(p, false, lower, logs) { return 0.0; }
    var log_upper = p;
    if lower | !logs {
        let split = split_T(p, logs);
        let upper = select(split.given, split.other, lower);
        let below = select(split.other, split.given, lower);
        log_upper = log_either_T(select(upper, neg_T(below), below < 0.5), below < 0.5);
    }
    return quotient_T(neg_T(log_upper), rate);
}
