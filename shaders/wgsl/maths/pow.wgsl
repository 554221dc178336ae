//@ for T in f32 f64
// pow as exp(y log(x)). The exponential magnifies the error of its argument hundreds of times, so
// the logarithm and the product are carried in pairs of floats. Nothing here needs a fused fma.

// The number high + low.
struct Pair_T { high: T, low: T }

// Dekker's error-free sum.
fn exact_sum_T(a: T, b: T) -> Pair_T {
    let high = add_T(a, b);
    let swap = magnitude_T(a) < magnitude_T(b);
    return Pair_T(high, rounded_T(select(b, a, swap) - rounded_T(high - select(a, b, swap))));
}

// Dekker's error-free product. Each product of two halves is exact, whether fma is fused or not.
fn exact_product_T(a: T, b: T) -> Pair_T {
    let high = mul_T(a, b);
    let a_lower = rounded_T(a - upper_half_T(a));
    let b_lower = rounded_T(b - upper_half_T(b));
    var low = neg_T(high);
    for (var n = 0; n < 4; n++) {
        let a_half = select(upper_half_T(a), a_lower, n >= 2);
        low = rounded_T(fma(a_half, select(upper_half_T(b), b_lower, (n & 1) == 1), low));
    }
    return Pair_T(high, low);
}

fn pair_sum_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let sum = exact_sum_T(a.high, b.high);
    return exact_sum_T(sum.high, add_T(sum.low, add_T(a.low, b.low)));
}

fn pair_product_T(a: Pair_T, b: Pair_T) -> Pair_T {
    let product = exact_product_T(a.high, b.high);
    return Pair_T(product.high, rounded_T(fma(a.high, b.low, fma(a.low, b.high, product.low))));
}

// log(m) = 2 atanh(s), where s = (m - 1) / (m + 1).
fn pair_log_T(x: T) -> Pair_T {
    let parts = centred_parts_T(x);
    let numerator = rounded_T(parts.significand - 1.0);
    let denominator = exact_sum_T(parts.significand, rounded_T(1.0));
    let quotient = rounded_T(numerator / denominator.high);
    let undone = pair_product_T(Pair_T(quotient, 0.0), denominator);
    let residual = rounded_T(rounded_T(numerator - undone.high) - undone.low);
    let s = Pair_T(quotient, rounded_T(residual / denominator.high));

    let z = pair_product_T(s, s);
    let tail = Pair_T(mul_T(z.high, atanh_series_T(z.high)), 0.0);
    let series = pair_sum_T(Pair_T(rounded_T(2.0 / 3.0), TWO_THIRDS_LOW_T), tail);
    let correction = pair_product_T(pair_product_T(s, z), series);
    let log_m = pair_sum_T(Pair_T(2.0 * s.high, 2.0 * s.low), correction);
    let n = T(parts.exponent);
    return pair_sum_T(exact_sum_T(mul_T(n, LN2_HIGH_T), mul_T(n, LN2_LOW_T)), log_m);
}

// For |x| up to EXP_LIMIT_T. It is close enough that a result such as 10^15 comes out exact.
fn pair_exp_T(x: Pair_T) -> T {
    let n = halvings_T(x.high);
    let r = exact_sum_T(
        rounded_T(fma(n.count, -LN2_HIGH_T, x.high)),
        rounded_T(fma(n.count, -LN2_LOW_T, x.low)));
    let head = exact_sum_T(rounded_T(1.0), r.high);
    let small = rounded_T(fma(r.low, head.high, head.low));
    let tail = rounded_T(fma(r.high * r.high, exp_series_T(r.high), small));
    return exp_from_parts_T(x.high, add_T(head.high, tail), n.exponent);
}

// With the special cases of C's pow.
fn pow_T(x: T, y: T) -> T {
    if is_zero_T(y) | eq_T(x, 1.0) { return 1.0; }
    if !are_ordered_T(x, y) { return select(y, x, is_nan_T(x)); }
    let is_whole = bits_T(floor_T(y)) == bits_T(y);
    let ordinary_base = is_finite_T(x) & !is_zero_T(x);
    if has_sign_T(x) & ordinary_base & !is_whole { return nan_T(); }

    let base = abs_T(x);
    var size = select(T(0), infinity_T(), (base > 1.0) != has_sign_T(y));
    if base == 1.0 {
        size = 1.0;
    } else if ordinary_base {
        let logarithm = pair_log_T(base);
        if magnitude_T(mul_T(y, logarithm.high)) <= bits_T(EXP_LIMIT_T) {
            size = pair_exp_T(pair_product_T(Pair_T(y, 0.0), logarithm));
        }
    }
    let half = mul_T(y, 0.5);
    let is_odd = is_whole & (bits_T(floor_T(half)) != bits_T(half));
    return select(size, neg_T(size), has_sign_T(x) & is_odd);
}
