//@ for T in f32 f64
//@ fence
// What distributions share: R's `log`, `lower.tail` and `log.p`.

fn density_T(log_density: Pair_T, logs: bool) -> T {
    if logs { return value_T(log_density); }
    return pair_exp_T(log_density);
}

fn no_density_T(logs: bool) -> T { return select(T(0), minus_infinity_T(), logs); }

// Of a distribution that is all at one point.
fn spike_T(is_here: bool, logs: bool) -> T {
    return select(no_density_T(logs), infinity_T(), is_here);
}

// The probability 0 or 1.
fn certainly_T(is_so: bool, logs: bool) -> T {
    return select(no_density_T(logs), select(T(1), T(0), logs), is_so);
}

// One tail's probability, factor * exp(exponent). It must not be close to 1, so that the other
// tail can be had by subtraction.
struct Tail_T { exponent: Pair_T, factor: T, is_lower: bool }

fn plain_tail_T(probability: T, is_lower: bool) -> Tail_T {
    return Tail_T(pair_T(0.0), probability, is_lower);
}

fn probability_T(tail: Tail_T, lower: bool, logs: bool) -> T {
    let is_other = tail.is_lower != lower;
    let power = exp_T(tail.exponent.high);
    let p = select(fma(power, tail.exponent.low, power), T(0), is_zero_T(power)) * tail.factor;
    if !logs { return select(p, 1.0 - p, is_other); }
    let logarithm = log_either_T(select(tail.factor, neg_T(p), is_other), is_other);
    return select(tail.exponent.high + (tail.exponent.low + logarithm), logarithm, is_other);
}

fn is_probability_T(p: T, logs: bool) -> bool {
    return select((p >= 0.0) & (p <= 1.0), p <= 0.0, logs);
}

// Whether the quantile of p is the top of the support, or if not `top`, the bottom.
fn is_end_T(p: T, top: bool, lower: bool, logs: bool) -> bool {
    let end = certainly_T(top == lower, logs);
    return (bits_T(p) == bits_T(end)) | (is_zero_T(p) & is_zero_T(end));
}

// The probability p, and 1 - p, each to full precision.
struct Split_T { given: T, other: T }

fn split_T(p: T, logs: bool) -> Split_T {
    if !logs { return Split_T(p, 1.0 - p); }
    let parts = exp_parts_T(pair_T(p));
    let given = exp_from_parts_T(p, parts.head + parts.tail, parts.exponent);
    let near_one = (1.0 - parts.head) - parts.tail;
    return Split_T(given, select(1.0 - given, near_one, is_within_T(p, 0.34)));
}

// What a quantile function returns for an end of (0, 1) or beyond. It `is_settled` only there.
struct Edge_T { is_settled: bool, quantile: T }

fn edge_T(p: T, bottom: T, top: T, lower: bool, logs: bool) -> Edge_T {
    if !is_probability_T(p, logs) { return Edge_T(true, nan_T()); }
    let is_top = is_end_T(p, true, lower, logs);
    return Edge_T(is_top | is_end_T(p, false, lower, logs), select(bottom, top, is_top));
}
