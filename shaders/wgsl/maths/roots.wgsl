//@ for T in f32 f64
//@ fence
// Roots. A GPU's f32 square root and division are inexact, so each root ends with a Newton step.

//@ op cost 10
fn rsqrt_T(x: T) -> T {
    let estimate = 1.0 / sqrt(x);
    let refined = fma(0.5 * estimate, fma(neg_T(x * estimate), estimate, 1.0), estimate);
    return select(estimate, refined, is_ordinary_T(estimate));
}

//@ op cost 40
fn cbrt_T(x: T) -> T {
    let parts = parts_T(x);
    let third = (parts.exponent + 1200) / 3 - 400;
    let cube = parts.significand * power_of_two_T(parts.exponent - 3 * third);
    // Within 4% from 1 to 8. Each step doubles the correct digits.
    var root = fma(fma(cube, -0.0125, 0.25), cube, 0.79);
    for (var n = 0; n < select(2, 3, IS_DOUBLE_T); n++) {
        root = fma(cube / (root * root) - root, 1.0 / 3.0, root);
    }
    let square = exact_product_T(root, root);
    let undone = pair_product_T(square, pair_T(root));
    root = root + ((cube - undone.high) - undone.low) / (3.0 * square.high);
    return select(x, with_sign_T(root * power_of_two_T(third), x), is_ordinary_T(x));
}

//@ op cost 20
fn hypot_T(x: T, y: T) -> T {
    if is_infinite_T(x) | is_infinite_T(y) { return infinity_T(); }
    if !are_ordered_T(x, y) { return first_nan_T(x, y); }
    let scale = normaliser_T(bitcast<T>(max(magnitude_T(x), magnitude_T(y))));
    let a = x * scale;
    let b = y * scale;
    let root = value_T(pair_sqrt_T(exact_sum_T(a * a, b * b)));
    let unscale = bitcast<T>((bits_T(T(1)) << 1u) - bits_T(scale));
    // The reciprocal of the greatest scale is subnormal.
    let is_least = is_zero_T(unscale);
    return (root * select(T(1), T(0.5), is_least)) * select(unscale, LEAST_NORMAL_T, is_least);
}
