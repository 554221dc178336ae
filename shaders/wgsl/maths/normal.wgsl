//@ for T in f32 f64
//@ fence
// The normal and log-normal distributions.

// (x - location) / scale, for finite scale > 0.
fn standardised_T(x: T, location: T, scale: T) -> Pair_T {
    return pair_quotient_T(exact_sum_T(x, neg_T(location)), pair_T(scale));
}

// -z^2 / 2.
fn normal_exponent_T(z: Pair_T) -> Pair_T { return pair_product_T(pair_neg_T(pair_half_T(z)), z); }

// The upper tail at |z|, over exp(-z^2 / 2).
fn normal_tail_factor_T(z: T) -> T {
    return 0.5 * scaled_erfc_T(min(abs_T(z), T(1e30)) * 0.7071067811865476);
}

fn normal_tail_T(z: Pair_T) -> Tail_T {
    return Tail_T(normal_exponent_T(z), normal_tail_factor_T(z.high), has_sign_T(z.high));
}

// log(scale) is only subtracted, so it needs an absolute precision, which its exponent supplies.
fn per_scale_T(log_density: Pair_T, constant: T, scale: T) -> Pair_T {
    let parts = log_parts_T(scale);
    let head = exact_sum_T(log_density.high, parts.n * -LN2_HIGH_T);
    let rest = (head.low + log_density.low) + ((parts.correction - parts.f) + constant);
    return exact_sum_T(head.high, rest);
}

//@ op cost 64
fn normal_density_T(x: T, mean: T, sd: T, logs: bool) -> T {
    if any_nan_T(x, mean, sd) { return nan_among_T(x, mean, sd); }
    if sd < 0.0 { return nan_T(); }
    if is_infinite_T(sd) { return no_density_T(logs); }
    if is_infinite_T(x) & (x == mean) { return nan_T(); }
    if sd == 0.0 { return spike_T(x == mean, logs); }
    let exponent = normal_exponent_T(standardised_T(x, mean, sd));
    return density_T(per_scale_T(exponent, -LOG_ROOT_TWO_PI_T, sd), logs);
}

//@ op cost 80
fn normal_cdf_T(x: T, mean: T, sd: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, mean, sd) { return nan_among_T(x, mean, sd); }
    if (sd < 0.0) | (is_infinite_T(x) & (x == mean)) { return nan_T(); }
    if (sd == 0.0) | is_infinite_T(x) | is_infinite_T(mean) {
        return certainly_T((x >= mean) == lower, logs);
    }
    let z = pair_select_T(standardised_T(x, mean, sd), pair_T(0.0), is_infinite_T(sd));
    return probability_T(normal_tail_T(z), lower, logs);
}

// For p inside (0, 1), taken as a lower tail.
fn standard_normal_quantile_T(p: T, logs: bool) -> T {
    let split = split_T(p, logs);
    let product = (4.0 * split.other) * select(split.given, T(1), logs);
    let w = neg_T(log_T(product) + select(T(0), p, logs));
    return (fma(2.0, split.given, -1.0) * 1.4142135623730951) * far_erfinv_ratio_T(w);
}

//@ op cost 64
fn normal_quantile_T(p: T, mean: T, sd: T, lower: bool, logs: bool) -> T {
    if any_nan_T(p, mean, sd) { return nan_among_T(p, mean, sd); }
    let edge = edge_T(p, minus_infinity_T(), infinity_T(), lower, logs);
    if edge.is_settled { return edge.quantile; }
    if sd < 0.0 { return nan_T(); }
    if sd == 0.0 { return mean; }
    return mean + sd * negated_if_T(!lower, standard_normal_quantile_T(p, logs));
}

fn log_standardised_T(log_x: Pair_T, meanlog: T, sdlog: T) -> Pair_T {
    return pair_quotient_T(pair_plus_T(log_x, neg_T(meanlog)), pair_T(sdlog));
}

//@ op cost 120
fn log_normal_density_T(x: T, meanlog: T, sdlog: T, logs: bool) -> T {
    if any_nan_T(x, meanlog, sdlog) { return nan_among_T(x, meanlog, sdlog); }
    if (sdlog < 0.0) | (is_infinite_T(x) & (x > 0.0) & (x == meanlog)) { return nan_T(); }
    let log_x = pair_log_T(x);
    if sdlog == 0.0 { return spike_T(eq_T(log_or_special_T(x, log_x.high), meanlog), logs); }
    if x <= 0.0 { return no_density_T(logs); }
    if is_infinite_T(sdlog) & (is_infinite_T(x) | is_infinite_T(meanlog)) { return nan_T(); }
    if is_infinite_T(x) | is_infinite_T(sdlog) { return no_density_T(logs); }
    let exponent = normal_exponent_T(log_standardised_T(log_x, meanlog, sdlog));
    let per_x = pair_difference_T(exponent, log_x);
    return density_T(per_scale_T(per_x, -LOG_ROOT_TWO_PI_T, sdlog), logs);
}

//@ op cost 130
fn log_normal_cdf_T(x: T, meanlog: T, sdlog: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, meanlog, sdlog) { return nan_among_T(x, meanlog, sdlog); }
    if (sdlog < 0.0) | (is_infinite_T(x) & (x > 0.0) & (x == meanlog)) { return nan_T(); }
    if (x <= 0.0) | is_infinite_T(x) { return certainly_T((x > 0.0) == lower, logs); }
    let log_x = pair_log_T(x);
    if (sdlog == 0.0) | is_infinite_T(meanlog) {
        return certainly_T((log_x.high >= meanlog) == lower, logs);
    }
    var z = pair_T(0.0);
    if is_finite_T(sdlog) { z = log_standardised_T(log_x, meanlog, sdlog); }
    return probability_T(normal_tail_T(z), lower, logs);
}

// The exponential magnifies the error of a large z, so a Newton step gives z a low part.
fn refined_normal_quantile_T(p: T, logs: bool) -> Pair_T {
    let z = standard_normal_quantile_T(p, logs);
    if is_within_T(z, 1.0) | !is_within_T(z, 1e9) { return pair_T(z); }
    var wanted = pair_T(p);
    if !logs | (z > 0.0) { wanted = pair_log_T(select(p, split_T(p, logs).other, z > 0.0)); }
    let factor = normal_tail_factor_T(z);
    let excess = pair_difference_T(normal_exponent_T(pair_T(z)), wanted).high + log_T(factor);
    return Pair_T(z, negated_if_T(z < 0.0, excess * (factor * 2.5066282746310002)));
}

//@ op cost 170
fn log_normal_quantile_T(p: T, meanlog: T, sdlog: T, lower: bool, logs: bool) -> T {
    if any_nan_T(p, meanlog, sdlog) { return nan_among_T(p, meanlog, sdlog); }
    let edge = edge_T(p, 0.0, infinity_T(), lower, logs);
    if edge.is_settled { return edge.quantile; }
    if sdlog < 0.0 { return nan_T(); }
    let spread = pair_T(negated_if_T(!lower, sdlog));
    let offset = pair_product_T(spread, refined_normal_quantile_T(p, logs));
    return pair_exp_T(pair_plus_T(offset, meanlog));
}
