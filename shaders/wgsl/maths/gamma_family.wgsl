//@ for T in f32 f64
//@ fence
// The gamma, chi-squared, beta, t, binomial and Poisson distributions.

// x / scale, with a log that survives its overflow and underflow.
struct Ratio_T { value: Pair_T, logarithm: Pair_T, log_numerator: Pair_T }

fn ratio_T(x: T, scale: T) -> Ratio_T {
    var logs = array<Pair_T, 2>(pair_T(x), pair_T(scale));
    for (var n = 0; n < 2; n++) { logs[n] = pair_log_T(logs[n].high); }
    let value = pair_quotient_T(pair_T(x), pair_T(scale));
    return Ratio_T(value, pair_difference_T(logs[0], logs[1]), logs[0]);
}

// Where x / scale overflows, a log probability may still be finite. It is then found for an eighth
// of x and of the shape, since the deviance is proportional to them.
struct GammaPoint_T { shape: Pair_T, z: Ratio_T, is_shrunk: bool }

fn gamma_point_T(x: T, shape: T, scale: T) -> GammaPoint_T {
    let is_shrunk = is_infinite_T(pair_quotient_T(pair_T(x), pair_T(scale)).high);
    let z = ratio_T(select(x, 0.125 * x, is_shrunk), scale);
    return GammaPoint_T(pair_T(select(shape, max(0.125 * shape, 1.0), is_shrunk)), z, is_shrunk);
}

// At that size, a deviance either dwarfs the other terms or is 0. In that case they need `shift`.
fn unshrunk_T(point: GammaPoint_T, logarithm: Pair_T, shift: T) -> Pair_T {
    let restored = select(logarithm.high + shift, 8.0 * logarithm.high, logarithm.high < -1e6);
    return pair_select_T(logarithm, pair_T(restored), point.is_shrunk);
}

// A density that goes as x^(shape - 1), at 0.
fn density_at_end_T(shape: T, if_one: T, logs: bool) -> T {
    if shape != 1.0 { return spike_T(shape < 1.0, logs); }
    return select(if_one, log_T(if_one), logs);
}

//@ op cost 300
fn gamma_density_T(x: T, shape: T, scale: T, logs: bool) -> T {
    if any_nan_T(x, shape, scale) { return nan_among_T(x, shape, scale); }
    if (shape < 0.0) | (scale <= 0.0) { return nan_T(); }
    if x < 0.0 { return no_density_T(logs); }
    if x == 0.0 { return density_at_end_T(shape, quotient_T(1.0, scale), logs); }
    if (shape == 0.0) | is_infinite_T(shape) | is_infinite_T(scale) { return no_density_T(logs); }
    let point = gamma_point_T(x, shape, scale);
    let z = point.z;
    if is_infinite_T(z.value.high) { return no_density_T(logs); }
    let kernel = gamma_kernel_T(point.shape, pair_difference_T(point.shape, z.value), z.logarithm);
    return density_T(unshrunk_T(point, pair_difference_T(kernel, z.log_numerator), -1.5 * LN2_T), logs);
}

//@ op cost 1200
fn gamma_cdf_T(x: T, shape: T, scale: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, shape, scale) { return nan_among_T(x, shape, scale); }
    if (shape < 0.0) | (scale <= 0.0) { return nan_T(); }
    if is_infinite_T(x) & is_infinite_T(scale) { return nan_T(); }
    if (x <= 0.0) | is_infinite_T(scale) { return certainly_T(!lower, logs); }
    let point = gamma_point_T(x, shape, scale);
    let z = point.z;
    if (shape == 0.0) | is_infinite_T(z.value.high) { return certainly_T(lower, logs); }
    if is_infinite_T(shape) { return certainly_T(!lower, logs); }
    var tail = gamma_tail_T(point.shape, z.value, z.logarithm);
    tail.exponent = unshrunk_T(point, tail.exponent, 0.0);
    return probability_T(tail, lower, logs);
}

//@ op cost 300
fn chi_squared_density_T(x: T, df: T, logs: bool) -> T {
    return gamma_density_T(x, first_nan_T(df, 0.5 * df), 2.0, logs);
}

//@ op cost 1200
fn chi_squared_cdf_T(x: T, df: T, lower: bool, logs: bool) -> T {
    return gamma_cdf_T(x, first_nan_T(df, 0.5 * df), 2.0, lower, logs);
}

fn are_ordinary_shapes_T(a: T, b: T) -> bool { return (a > 0.0) & (b > 0.0) & is_finite_T(a + b); }

// Where all the mass is, when a shape is 0 or infinite and they are not both 0.
fn beta_limit_T(a: T, b: T) -> T {
    if (a == 0.0) | (is_finite_T(a) & is_infinite_T(b)) { return 0.0; }
    if (b == 0.0) | (is_infinite_T(a) & is_finite_T(b)) { return 1.0; }
    return select(quotient_T(0.5 * a, fma(0.5, a, 0.5 * b)), T(0.5), is_infinite_T(a));
}

//@ op cost 500
fn beta_density_T(x: T, a: T, b: T, logs: bool) -> T {
    if any_nan_T(x, a, b) { return nan_among_T(x, a, b); }
    if (a < 0.0) | (b < 0.0) { return nan_T(); }
    if (x < 0.0) | (x > 1.0) { return no_density_T(logs); }
    let is_end = (x == 0.0) | (x == 1.0);
    if (a == 0.0) & (b == 0.0) { return spike_T(is_end, logs); }
    if !are_ordinary_shapes_T(a, b) { return spike_T(x == beta_limit_T(a, b), logs); }
    if is_end { return density_at_end_T(select(a, b, x == 1.0), select(b, a, x == 1.0), logs); }
    let point = beta_point_T(pair_T(a), pair_T(b), x);
    let log_x_y = pair_sum_T(point.log_x, point.log_y);
    return density_T(pair_difference_T(beta_kernel_T(point), log_x_y), logs);
}

//@ op cost 1600
fn beta_cdf_T(x: T, a: T, b: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, a, b) { return nan_among_T(x, a, b); }
    if (a < 0.0) | (b < 0.0) { return nan_T(); }
    if (x <= 0.0) | (x >= 1.0) { return certainly_T((x >= 1.0) == lower, logs); }
    if (a == 0.0) & (b == 0.0) { return select(T(0.5), -LN2_T, logs); }
    if !are_ordinary_shapes_T(a, b) {
        return certainly_T((x >= beta_limit_T(a, b)) == lower, logs);
    }
    return probability_T(beta_tail_T(beta_point_T(pair_T(a), pair_T(b), x)), lower, logs);
}

// df / (df + t^2) has a beta distribution with shapes df / 2 and 1 / 2. For finite t > 0.
fn student_point_T(t: T, given_df: T) -> BetaPoint_T {
    // More would change nothing for such a t, and the odds could underflow.
    let df = select(given_df, min(given_df, T(1e25)), t < 1e4);
    let per_df = ratio_T(t, df);
    let log_odds = pair_sum_T(per_df.logarithm, per_df.log_numerator);
    // The odds t^2 / df or their reciprocal, whichever cannot overflow.
    let is_far = log_odds.high > 0.0;
    var odds = pair_product_T(per_df.value, pair_T(t));
    if is_far { odds = pair_quotient_T(pair_quotient_T(pair_T(df), pair_T(t)), pair_T(t)); }
    let total = pair_plus_T(odds, 1.0);
    let near = moderate_quotient_T(pair_T(1.0), total);
    let far = pair_product_T(odds, near);
    let log_near = pair_neg_T(log_of_pair_T(total));
    let log_far = pair_sum_T(log_near, pair_select_T(log_odds, pair_neg_T(log_odds), is_far));

    let a = pair_T(select(0.5 * df, T(0.5), is_far));
    let b = pair_T(select(T(0.5), 0.5 * df, is_far));
    let gap = pair_difference_T(pair_product_T(a, far), pair_product_T(b, near));
    let point = BetaPoint_T(a, b, value_T(near), value_T(far), log_near, log_far, gap);
    if is_far { return mirrored_T(point); }
    return point;
}

//@ op cost 600
fn student_density_T(t: T, df: T, logs: bool) -> T {
    if !are_ordered_T(t, df) { return first_nan_T(t, df); }
    if df <= 0.0 { return nan_T(); }
    if is_infinite_T(t) { return no_density_T(logs); }
    var logarithm = pair_plus_T(normal_exponent_T(pair_T(t)), -LOG_ROOT_TWO_PI_T);
    if is_finite_T(df) {
        // The kernel vanishes as t does, and the density is flat there.
        let size = max(abs_T(t), LEAST_NORMAL_T);
        logarithm = pair_difference_T(beta_kernel_T(student_point_T(size, df)), pair_log_T(size));
    }
    return density_T(logarithm, logs);
}

//@ op cost 1700
fn student_cdf_T(t: T, df: T, lower: bool, logs: bool) -> T {
    if !are_ordered_T(t, df) { return first_nan_T(t, df); }
    if df <= 0.0 { return nan_T(); }
    if is_infinite_T(t) { return certainly_T((t > 0.0) == lower, logs); }
    var tail = normal_tail_T(pair_T(t));
    if is_finite_T(df) & (t != 0.0) {
        let both = beta_tail_T(student_point_T(abs_T(t), df));
        tail = Tail_T(both.exponent, 0.5 * both.factor, t < 0.0);
        if !both.is_lower { tail = plain_tail_T(0.5 * probability_T(both, true, false), t < 0.0); }
    }
    return probability_T(tail, lower, logs);
}

fn is_count_T(x: T) -> bool { return (x >= 0.0) & is_nearly_whole_T(x); }

// The greatest count that is at most x, with R's allowance for rounding.
fn count_below_T(x: T) -> T { return floor_T(x + 1e-7); }

//@ op cost 600
fn binomial_density_T(x: T, size: T, p: T, logs: bool) -> T {
    if any_nan_T(x, size, p) { return nan_among_T(x, size, p); }
    if (p < 0.0) | (p > 1.0) | !is_count_T(size) { return nan_T(); }
    let n = round_T(size);
    let k = round_T(x);
    if !is_count_T(x) | is_infinite_T(x) | (k > n) { return no_density_T(logs); }
    if p == 0.0 { return certainly_T(k == 0.0, logs); }
    if (p == 1.0) | (n == 0.0) { return certainly_T(k == n, logs); }
    if is_infinite_T(n) { return no_density_T(logs); }

    // It is a beta density with shapes k + 1 and n - k + 1, over n + 1.
    let point = beta_point_T(exact_sum_T(k, 1.0), pair_plus_T(exact_sum_T(n, neg_T(k)), 1.0), p);
    let log_x_y = pair_sum_T(point.log_x, point.log_y);
    let divisor = pair_sum_T(log_x_y, log_of_pair_T(exact_sum_T(n, 1.0)));
    var logarithm = pair_difference_T(beta_kernel_T(point), divisor);
    // These may be near 1, and then their logs should be as precise as any.
    if (k == n) | (k == 0.0) {
        let power = pair_product_T(pair_T(n), pair_select_T(point.log_y, point.log_x, k == n));
        logarithm = pair_select_T(logarithm, power, power.high > -1.0);
    }
    return density_T(logarithm, logs);
}

//@ op cost 1600
fn binomial_cdf_T(x: T, size: T, p: T, lower: bool, logs: bool) -> T {
    if any_nan_T(x, size, p) { return nan_among_T(x, size, p); }
    if (p < 0.0) | (p > 1.0) | !is_count_T(size) | is_infinite_T(size) { return nan_T(); }
    let n = round_T(size);
    let k = count_below_T(x);
    if x < 0.0 { return certainly_T(!lower, logs); }
    if (k >= n) | (p == 0.0) { return certainly_T(lower, logs); }
    if p == 1.0 { return certainly_T(!lower, logs); }
    let point = beta_point_T(exact_sum_T(k, 1.0), exact_sum_T(n, neg_T(k)), p);
    return probability_T(beta_tail_T(point), !lower, logs);
}

//@ op cost 280
fn poisson_density_T(x: T, mean: T, logs: bool) -> T {
    if !are_ordered_T(x, mean) { return first_nan_T(x, mean); }
    if mean < 0.0 { return nan_T(); }
    if !is_count_T(x) | is_infinite_T(x) | is_infinite_T(mean) { return no_density_T(logs); }
    let k = round_T(x);
    if mean == 0.0 { return certainly_T(k == 0.0, logs); }
    var logarithm = pair_T(neg_T(mean));
    if k > 0.0 {
        let kernel = gamma_kernel_T(pair_T(k), exact_sum_T(k, neg_T(mean)), pair_log_T(mean));
        logarithm = pair_difference_T(kernel, pair_log_T(k));
    }
    return density_T(logarithm, logs);
}

//@ op cost 1200
fn poisson_cdf_T(x: T, mean: T, lower: bool, logs: bool) -> T {
    if !are_ordered_T(x, mean) { return first_nan_T(x, mean); }
    if mean < 0.0 { return nan_T(); }
    if x < 0.0 { return certainly_T(!lower, logs); }
    if (mean == 0.0) | is_infinite_T(x) { return certainly_T(lower, logs); }
    if is_infinite_T(mean) { return certainly_T(!lower, logs); }
    let shape = exact_sum_T(count_below_T(x), 1.0);
    return probability_T(gamma_tail_T(shape, pair_T(mean), pair_log_T(mean)), !lower, logs);
}
