//@ for T in f32 f64
//@ fence
// The gamma function and its relatives.

// lgamma(1 + x), for x from 0 to 1.
fn lgamma1p_T(x: T) -> T { return (x * (x - 1.0)) * lgamma_series_T(x - 0.5); }

// lgamma(x) - ((x - 1/2) log(x) - x + log(2 pi) / 2), for x >= 1.
fn stirling_error_T(x: T) -> T {
    let reciprocal = 1.0 / min(x, T(1e30));
    return reciprocal * stirling_series_T(reciprocal - 0.5);
}

// log(a^a exp(-a) / gamma(a)): all that is left of lgamma once its large terms are taken out.
fn log_peak_T(a: T, log_a: Pair_T) -> Pair_T {
    if a < 1.0 { return pair_plus_T(log_a, a * (log_a.high - 1.0) - lgamma1p_T(a)); }
    return pair_plus_T(pair_half_T(log_a), -LOG_ROOT_TWO_PI_T - stirling_error_T(a));
}

//@ op cost 72
fn lgamma_T(x: T) -> T {
    if is_nan_T(x) { return x; }
    if is_infinite_T(x) | (is_whole_T(x) & (has_sign_T(x) | is_zero_T(x))) { return infinity_T(); }
    let size = abs_T(x);
    let reflects = has_sign_T(x) & !is_within_T(x, EPSILON_T);
    let is_large = !is_within_T(x, 4.0);

    // gamma(size) is gamma(1 + fraction) times the factor, or over it if size < 1.
    let whole = floor_T(size);
    let fraction = size - whole;
    var factor = select(T(1), size, is_large | is_zero_T(whole));
    if !is_large {
        for (var n = 1; n < i32(whole); n++) { factor = factor * (fraction + T(n)); }
    }
    var logs = array<T, 2>(factor, 1.0);
    if reflects { logs[1] = abs_T(x * sinpi_T(x)); }
    for (var n = 0; n <= i32(reflects); n++) { logs[n] = log_T(logs[n]); }

    var result: T;
    if is_large {
        result = fma(size - 0.5, logs[0] - 1.0, stirling_error_T(size) + (LOG_ROOT_TWO_PI_T - 0.5));
    } else {
        result = lgamma1p_T(fraction) + negated_if_T(is_zero_T(whole), logs[0]);
    }
    return unsigned_zero_T(select(result, (LOG_PI_T - logs[1]) - result, reflects));
}

//@ op cost 140
fn gamma_T(x: T) -> T {
    if is_nan_T(x) | (is_whole_T(x) & (has_sign_T(x) | is_zero_T(x))) { return invalid_T(x); }
    if is_within_T(x, 0.25 * EPSILON_T) { return quotient_T(1.0, x); }
    if x > 200.0 { return infinity_T(); }
    // Factorials are exact as far as a float can hold them.
    if is_whole_T(x) & (x < 24.0) {
        var product = T(1);
        for (var n = 2; n < i32(x); n++) { product = product * T(n); }
        return product;
    }
    let size = abs_T(x);
    let log_size = pair_log_T(size);
    let leading = pair_product_T(pair_T(size), pair_plus_T(log_size, -1.0));
    var logarithm = pair_difference_T(leading, log_peak_T(size, log_size));
    var sign = T(1);
    if has_sign_T(x) {
        sign = sinpi_T(x);
        logarithm = pair_difference_T(pair_log_T(PI_T / abs_T(x * sign)), logarithm);
    }
    return with_sign_T(pair_exp_T(logarithm), sign);
}

// Where the series of digamma and trigamma begin.
const PSI_LARGE_T: T = 6.0;

//@ op cost 100
fn digamma_T(x: T) -> T {
    if is_nan_T(x) | (is_whole_T(x) & (has_sign_T(x) | is_zero_T(x))) { return invalid_T(x); }
    if is_within_T(x, EPSILON_T) { return quotient_T(-1.0, x); }
    var y = x;
    var sum = T(0);
    if has_sign_T(x) {
        y = 1.0 - x;
        // At a pole of the tangent it is NaN.
        let tangent = tanpi_T(x);
        sum = select(PI_T / tangent, T(0), is_nan_T(tangent));
    }
    for (var n = 0; (n < 6) & (y < PSI_LARGE_T); n++) {
        sum = sum + 1.0 / y;
        y = y + 1.0;
    }
    let r = 1.0 / min(y, T(1e30));
    return (log_T(y) - r * fma(r, digamma_series_T(r * r), 0.5)) - sum;
}

//@ op cost 80
fn trigamma_T(x: T) -> T {
    if is_nan_T(x) { return x; }
    if is_whole_T(x) & (has_sign_T(x) | is_zero_T(x)) { return infinity_T(); }
    var y = select(x, 1.0 - x, has_sign_T(x));
    var sum = T(0);
    for (var n = 0; (n < 6) & (y < PSI_LARGE_T); n++) {
        let r = 1.0 / y;
        sum = fma(r, r, sum);
        y = y + 1.0;
    }
    let r = 1.0 / y;
    sum = sum + fma(r * r, fma(r, trigamma_series_T(r * r), 0.5), r);
    if !has_sign_T(x) { return sum; }
    let cosecant = PI_T / sinpi_T(x);
    return cosecant * cosecant - sum;
}

// With n = a + b, it is a log(a / n) + b log(b / n), less the peaks of a and b, plus that of n.
fn pair_lbeta_T(a: T, b: T) -> Pair_T {
    let lesser = min(a, b);
    let greater = max(a, b);
    let ratio = quotient_T(lesser, greater);
    let growth = log1p_ratio_T(ratio);
    var logs = array<Pair_T, 3>(pair_T(lesser), pair_T(greater), pair_T(0.0));
    for (var n = 0; n < 2; n++) { logs[n] = pair_log_T(logs[n].high); }
    logs[2] = pair_plus_T(logs[1], ratio * growth);

    let per_unit = pair_plus_T(pair_difference_T(logs[0], logs[2]), neg_T(growth));
    var sum = pair_product_T(pair_T(lesser), per_unit);
    for (var n = 0; n < 3; n++) {
        let peak = log_peak_T(select(select(lesser, greater, n == 1), a + b, n == 2), logs[n]);
        sum = pair_sum_T(sum, pair_select_T(pair_neg_T(peak), peak, n == 2));
    }
    return sum;
}

//@ op cost 240
fn lbeta_T(a: T, b: T) -> T {
    if !are_ordered_T(a, b) { return first_nan_T(a, b); }
    if (a < 0.0) | (b < 0.0) { return nan_T(); }
    if (a == 0.0) | (b == 0.0) { return infinity_T(); }
    if is_infinite_T(a) | is_infinite_T(b) { return minus_infinity_T(); }
    return pair_lbeta_T(a, b).high;
}

// log |choose(n, k)|, for any real n. As in R, k is rounded.
//@ op cost 300
fn lchoose_T(real_n: T, real_k: T) -> T {
    if !are_ordered_T(real_n, real_k) { return first_nan_T(real_n, real_k); }
    let k = round_T(real_k);
    if k < 0.0 { return minus_infinity_T(); }
    if k == 0.0 { return 0.0; }
    if k == 1.0 { return log_T(abs_T(real_n)); }
    let is_count = (real_n >= 0.0) & is_nearly_whole_T(real_n);
    let n = select(real_n, round_T(real_n), is_count);
    if (is_count | ((n > 0.0) & is_infinite_T(k))) & (n < k) { return minus_infinity_T(); }
    if !is_finite_T(n) | !is_finite_T(k) { return nan_T(); }
    if (n == k) | (n == -1.0) { return 0.0; }

    // It is 1 / (k beta(k, other)), but for a fraction n so small that some factors are negative.
    let other = select((n - k) + 1.0, neg_T(n), n < 0.0);
    let reflects = other < 0.0;
    let beta = pair_lbeta_T(select(k, n + 1.0, reflects), select(other, k - n, reflects));
    let log_factor = pair_log_T(select(k, abs_T(sinpi_T(n)) / PI_T, reflects));
    return negated_if_T(!reflects, pair_sum_T(beta, log_factor).high);
}
