//@ for T in f32 f64
//@ fence
// Arithmetic on pairs of floats, for where an error would be magnified. Nothing here needs a fused
// fma or an exact division. A result that is not finite, or nearly underflows, has no low part.

// The number high + low.
struct Pair_T { high: T, low: T }

fn pair_T(x: T) -> Pair_T { return Pair_T(x, 0.0); }
fn value_T(x: Pair_T) -> T { return x.high + x.low; }
fn pair_neg_T(x: Pair_T) -> Pair_T { return Pair_T(neg_T(x.high), neg_T(x.low)); }
fn pair_half_T(x: Pair_T) -> Pair_T { return Pair_T(0.5 * x.high, 0.5 * x.low); }

// For a factor that is a power of two.
fn pair_scaled_T(x: Pair_T, factor: T) -> Pair_T {
    let high = x.high * factor;
    return Pair_T(high, select(T(0), x.low * factor, is_finite_T(high)));
}

fn pair_select_T(no: Pair_T, yes: Pair_T, condition: bool) -> Pair_T {
    return Pair_T(select(no.high, yes.high, condition), select(no.low, yes.low, condition));
}

fn can_split_T(x: T) -> bool { return is_finite_T(x) & !is_within_T(x, LEAST_PAIR_T); }

// Dekker's error-free sum, for |a| >= |b|.
fn ordered_sum_T(a: T, b: T) -> Pair_T {
    let high = a + b;
    return Pair_T(high, b - (high - a));
}

fn exact_sum_T(a: T, b: T) -> Pair_T {
    let swap = magnitude_T(a) < magnitude_T(b);
    let sum = ordered_sum_T(select(a, b, swap), select(b, a, swap));
    return Pair_T(sum.high, select(T(0), sum.low, is_finite_T(sum.high)));
}

// Dekker's error-free product. Each product of two halves is exact, whether fma is fused or not.
fn exact_product_T(a: T, b: T) -> Pair_T {
    let high = a * b;
    let a_lower = a - upper_half_T(a);
    let b_lower = b - upper_half_T(b);
    var low = neg_T(high);
    for (var n = 0; n < 4; n++) {
        let a_half = select(upper_half_T(a), a_lower, n >= 2);
        low = fma(a_half, select(upper_half_T(b), b_lower, (n & 1) == 1), low);
    }
    return Pair_T(high, select(T(0), low, can_split_T(high) & can_split_T(a) & can_split_T(b)));
}

fn pair_sum_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let sum = exact_sum_T(a.high, b.high);
    return exact_sum_T(sum.high, sum.low + (a.low + b.low));
}

fn pair_difference_T(a: Pair_T, b: Pair_T) -> Pair_T { return pair_sum_T(a, pair_neg_T(b)); }

fn pair_plus_T(a: Pair_T, b: T) -> Pair_T {
    let sum = exact_sum_T(a.high, b);
    return exact_sum_T(sum.high, sum.low + a.low);
}

fn pair_product_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let product = exact_product_T(a.high, b.high);
    let low = fma(a.high, b.low, fma(a.low, b.high, product.low));
    return Pair_T(product.high, select(T(0), low, is_finite_T(product.high)));
}

// a / b, for b near 1.
fn moderate_quotient_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let high = a.high / b.high;
    let undone = exact_product_T(high, b.high);
    let residual = ((a.high - undone.high) - undone.low) + fma(neg_T(high), b.low, a.low);
    return Pair_T(high, select(T(0), residual / b.high, can_split_T(high) & can_split_T(a.high)));
}

// A power of two that brings |x| near 1.
fn normaliser_T(x: T) -> T {
    let exponent = i32(u32(magnitude_T(x) >> FRACTION_BITS_T)) - BIAS_T;
    return power_of_two_T(max(-exponent, 1 - BIAS_T));
}

// For finite b other than 0. GPUs divide wrongly by the greatest f32s, so both are scaled first.
fn pair_quotient_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let scale = normaliser_T(b.high);
    return moderate_quotient_T(
        Pair_T(a.high * scale, a.low * scale), Pair_T(b.high * scale, b.low * scale));
}

// Correctly rounded, which a GPU's f32 division is not.
fn quotient_T(a: T, b: T) -> T {
    if IS_DOUBLE_T { return div_T(a, b); }
    let quotient = value_T(pair_quotient_T(pair_T(a), pair_T(b)));
    return select(div_T(a, b), quotient, is_ordinary_T(b) & is_ordinary_T(quotient));
}

fn pair_sqrt_T(x: Pair_T) -> Pair_T {
    let root = sqrt(x.high);
    let undone = exact_product_T(root, root);
    let residual = ((x.high - undone.high) - undone.low) + x.low;
    return Pair_T(root, select(T(0), residual / (root + root), can_split_T(x.high)));
}

// For finite x > 0, to some twelve bits more than one float: log(m) = 2 atanh((m - 1) / (m + 1)).
fn pair_log_T(x: T) -> Pair_T {
    let parts = centred_parts_T(x);
    let m = parts.significand;
    let s = moderate_quotient_T(pair_T(m - 1.0), ordered_sum_T(1.0, m));
    let z = pair_product_T(s, s);
    let series = ordered_sum_T(2.0 / 3.0, fma(z.high, atanh_series_T(z.high), TWO_THIRDS_LOW_T));
    let correction = pair_product_T(pair_product_T(s, z), series);
    let log_m = ordered_sum_T(2.0 * s.high, correction.high);
    let n = T(parts.exponent);
    let sum = ordered_sum_T(n * LN2_HIGH_T, log_m.high);
    let rest = fma(n, LN2_LOW_T, sum.low + (log_m.low + fma(2.0, s.low, correction.low)));
    return ordered_sum_T(sum.high, rest);
}

fn log_of_pair_T(x: Pair_T) -> Pair_T { return pair_plus_T(pair_log_T(x.high), x.low / x.high); }

// exp(x) = (head + tail) 2^exponent, for |x| up to EXP_LIMIT_T.
struct ExpParts_T { head: T, tail: T, exponent: i32 }

fn exp_parts_T(x: Pair_T) -> ExpParts_T {
    let n = halvings_T(x.high);
    let r = exact_sum_T(fma(n.count, -LN2_HIGH_T, x.high), fma(n.count, -LN2_LOW_T, x.low));
    let head = ordered_sum_T(1.0, r.high);
    let tail = fma(r.high * r.high, exp_series_T(r.high), fma(r.low, head.high, head.low));
    return ExpParts_T(head.high, tail, n.exponent);
}

// It is close enough that a result such as 10^15 comes out exact.
fn pair_exp_T(x: Pair_T) -> T {
    let parts = exp_parts_T(x);
    return exp_from_parts_T(x.high, parts.head + parts.tail, parts.exponent);
}
