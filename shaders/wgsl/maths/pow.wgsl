//@ for T in f32 f64
// pow as exp(y log(x)). The exponential magnifies the error of its argument hundreds of times, so
// the logarithm and the product are pairs.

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
