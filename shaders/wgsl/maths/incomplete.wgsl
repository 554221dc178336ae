//@ for T in f32 f64
//@ fence
// The incomplete gamma and beta functions.
//
// Each tail is a kernel, such as x^a (1 - x)^b / beta(a, b), times an integral of moderate size.
// The kernel holds all that is ill-conditioned, so its log is a pair. The gamma distribution is a
// limit of the beta, so one integral serves both. No loop runs longer as the shapes grow.

// a log(a / z) - (a - z), given the gap a - z. Loader's form has no cancellation near z = a.
fn deviance_T(a: Pair_T, gap: Pair_T, log_ratio: Pair_T) -> Pair_T {
    let half_gap = pair_half_T(gap);
    let midpoint = pair_difference_T(a, half_gap);
    if abs_T(half_gap.high) > 0.17 * midpoint.high {
        // The product may overflow where the difference does not.
        let factor = select(T(1), T(2), a.high > 1e30);
        let share = select(T(1), T(0.5), a.high > 1e30);
        let product = pair_product_T(pair_scaled_T(a, share), log_ratio);
        return pair_scaled_T(pair_difference_T(product, pair_scaled_T(gap, share)), factor);
    }
    let s = pair_quotient_T(half_gap, midpoint);
    let z = value_T(s) * value_T(s);
    let rest = ((a.high * value_T(s)) * z) * fma(z, atanh_series_T(z), 2.0 / 3.0);
    return pair_plus_T(pair_product_T(gap, s), rest);
}

// log(z^a exp(-z) / gamma(a)), where z = a - gap.
fn gamma_kernel_T(a: Pair_T, gap: Pair_T, log_z: Pair_T) -> Pair_T {
    let log_a = log_of_pair_T(a);
    let deviance = deviance_T(a, gap, pair_difference_T(log_a, log_z));
    return pair_difference_T(log_peak_T(a.high, log_a), deviance);
}

// A point x of a beta distribution, with y = 1 - x and the gap a - (a + b) x.
struct BetaPoint_T { a: Pair_T, b: Pair_T, x: T, y: T, log_x: Pair_T, log_y: Pair_T, gap: Pair_T }

// For x inside (0, 1).
fn beta_point_T(a: Pair_T, b: Pair_T, x: T) -> BetaPoint_T {
    let y = ordered_sum_T(1.0, neg_T(x));
    var logs = array<Pair_T, 2>(pair_T(x), y);
    for (var n = 0; n < 2; n++) { logs[n] = log_of_pair_T(logs[n]); }
    // From the nearer end, whose distance is exact.
    let is_high = x > 0.5;
    let total = pair_sum_T(a, b);
    // A tiny factor would leave the product without its low part.
    let shift = select(T(1), T(0x1p-64), x < 1e-20);
    let share = select(x * select(T(1), T(0x1p64), x < 1e-20), y.high, is_high);
    let mean = pair_product_T(Pair_T(total.high * shift, total.low * shift), pair_T(share));
    let near_gap = pair_difference_T(pair_select_T(a, b, is_high), mean);
    let gap = pair_select_T(near_gap, pair_neg_T(near_gap), is_high);
    return BetaPoint_T(a, b, x, y.high, logs[0], logs[1], gap);
}

// The same point of the distribution of 1 - x.
fn mirrored_T(p: BetaPoint_T) -> BetaPoint_T {
    return BetaPoint_T(p.b, p.a, p.y, p.x, p.log_y, p.log_x, pair_neg_T(p.gap));
}

// log(x^a y^b / beta(a, b)): the gamma kernels of a and of b, over the peak of a + b.
fn beta_kernel_T(point: BetaPoint_T) -> Pair_T {
    let total = pair_sum_T(point.a, point.b);
    let log_total = log_of_pair_T(total);
    var sum = pair_neg_T(log_peak_T(total.high, log_total));
    var p = point;
    for (var n = 0; n < 2; n++) {
        sum = pair_sum_T(sum, gamma_kernel_T(p.a, p.gap, pair_sum_T(log_total, p.log_x)));
        p = mirrored_T(p);
    }
    return sum;
}

// The lower tail of a beta distribution, at a point below its mean or just above: gap > x - y.
// It holds b x and not b, which may be infinite. The curvature is (a + b) x y.
struct Side_T { a: T, b_x: T, x: T, y: T, gap: T, curvature: T, least_shape: T }

// From here on, the integrand is near enough to a Gaussian or an exponential for a fixed rule.
const LARGE_SHAPE_T: T = 20.0;
// Beside a shape that is not large, this one is as good as infinite, and is safe to divide by.
const LIMIT_SHAPE_T: T = 1e30;

// How far the log of the integrand has fallen, at a distance v down the logit of x.
fn fall_T(side: Side_T, v: T) -> T {
    var bend = T(0);
    for (var n = 0; n < 2; n++) {
        let weight = select(side.x, side.y, n == 1);
        bend = fma(weight, exp_remainder_T(negated_if_T(n == 1, weight * v)), bend);
    }
    let growth = log1p_ratio_T(((side.x * side.y) * v) * (v * bend));
    return v * fma(side.curvature * v, bend * growth, side.gap);
}

// Gauss-Legendre quadrature, as far as the integrand matters. The first rounds find how far.
fn quadrature_T(side: Side_T) -> T {
    let depth = select(T(17), T(37), IS_DOUBLE_T);
    // So steep a tail is far below the least float, and this is lost in the rounding of its log.
    if side.gap > 1e30 { return 1e-30; }
    var reach = depth / fma(sqrt(0.5 * depth), sqrt(side.curvature), side.gap);
    var sum = T(0);
    for (var n = -4; n < NODE_COUNT_T; n++) {
        let fall = fall_T(side, reach * select(NODES_T[max(n, 0)], T(1), n < 0));
        if n < 0 {
            reach = reach * sqrt(depth / fall);
        } else {
            sum = fma(WEIGHTS_T[n], exp_T(neg_T(fall)), sum);
        }
    }
    return reach * sum;
}

// The reciprocal of the integral: DiDonato and Morris's continued fraction, summed by Steed's
// method. The first term's factor, a / (a + 1), is kept out in case it is tiny.
fn continued_fraction_T(side: Side_T) -> T {
    let a = min(side.a, LIMIT_SHAPE_T);
    var sum = side.gap + 1.0;
    var step = T(-1);
    var last = T(0);
    for (var count = 1; count < 200; count++) {
        let n = T(count);
        let span = a + fma(2.0, n, -1.0);
        let share = (n * fma(neg_T(n), side.x, side.b_x)) / span;
        let ratio = select((a + (n - 1.0)) / span, T(1), count == 1);
        let numerator = (ratio * share) * fma(a + (n - 1.0), side.x, side.b_x);
        let weight = (a + n) / (span + 2.0);
        let denominator = fma(weight, fma(n, 1.0 + side.y, side.gap + 1.0), n + share);
        let current = 1.0 / fma(numerator, last, denominator);
        step = neg_T(step) * ((numerator * select(last, T(1), count == 1)) * current);
        sum = sum + step;
        last = current;
        if abs_T(step) <= (0.25 * EPSILON_T) * sum { break; }
    }
    return sum * (a / (a + 1.0));
}

// For a < 1, the log of a tail that is near 1, with an error in proportion to a. `log_power` is
// log(x^a gamma(a + b) / gamma(b)).
fn log_near_one_T(side: Side_T, log_power: T) -> T {
    var term = T(1);
    var sum = T(0);
    for (var count = 1; count < 120; count++) {
        let n = T(count);
        term = term * (side.x - side.b_x / n);
        sum = sum + term / (side.a + n);
        if is_within_T(term, 0.25 * EPSILON_T) { break; }
    }
    return (log_power - lgamma1p_T(side.a)) + log1p_T(side.a * sum);
}

// lgamma(a + b) - lgamma(b) - a log(b + 2), for a < 1, with an error in proportion to a.
fn rising_excess_T(a: T, b: T) -> T {
    let c = min(b + 2.0, LIMIT_SHAPE_T);
    let before = 1.0 / c;
    let after = 1.0 / (c + a);
    // Horner's rule also gives the divided difference of Stirling's series.
    var series = STIRLING_SERIES_T[0];
    var slope = T(0);
    for (var n = 1; n < STIRLING_TERMS_T; n++) {
        slope = fma(slope, before - 0.5, series);
        series = fma(series, after - 0.5, STIRLING_SERIES_T[n]);
    }
    let stirling_fall = (before * after) * fma(before, slope, series);
    var sum = a * (fma(fma(a - 0.5, before, 1.0), log1p_ratio_T(a * before), -1.0) - stirling_fall);
    for (var n = 0; n < 2; n++) { sum = sum - log1p_T(quotient_T(a, b + T(n))); }
    return sum;
}

fn side_tail_T(side: Side_T, kernel: Pair_T, log_power: T, is_lower: bool) -> Tail_T {
    let is_large = side.least_shape >= LARGE_SHAPE_T;
    var integral: T;
    if is_large { integral = quadrature_T(side); } else { integral = continued_fraction_T(side); }
    let logarithm = pair_log_T(integral);
    let exponent = pair_sum_T(kernel, pair_select_T(pair_neg_T(logarithm), logarithm, is_large));
    if (side.a < 1.0) & (exponent.high > -LN2_T) {
        return plain_tail_T(neg_T(expm1_T(log_near_one_T(side, log_power))), !is_lower);
    }
    return Tail_T(exponent, 1.0, is_lower);
}

// For finite a > 0 and finite z >= 0, which may have underflowed.
fn gamma_tail_T(a: Pair_T, z: Pair_T, log_z: Pair_T) -> Tail_T {
    let gap = pair_difference_T(a, z);
    let is_lower = gap.high > -1.0;
    var side = Side_T(a.high, z.high, 0.0, 1.0, gap.high, z.high, a.high);
    // The upper tail is the limit as the other shape grows.
    if !is_lower {
        side = Side_T(LIMIT_SHAPE_T, a.high, 1.0, 0.0, neg_T(gap.high), z.high, a.high);
    }
    return side_tail_T(side, gamma_kernel_T(a, gap, log_z), a.high * log_z.high, is_lower);
}

fn beta_tail_T(point: BetaPoint_T) -> Tail_T {
    let is_lower = point.gap.high > point.x - point.y;
    var p = point;
    if !is_lower { p = mirrored_T(p); }
    let a = p.a.high;
    let b = p.b.high;
    let side = Side_T(a, b * p.x, p.x, p.y, p.gap.high, ((a + b) * p.x) * p.y, min(a, b));
    var log_power = T(0);
    if a < 1.0 {
        log_power = fma(a, pair_sum_T(p.log_x, pair_log_T(b + 2.0)).high, rising_excess_T(a, b));
    }
    return side_tail_T(side, beta_kernel_T(p), log_power, is_lower);
}
