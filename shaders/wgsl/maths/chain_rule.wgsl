//@ for T in f32 f64
//@ fence
// The product in the chain rule. A value that has no effect adds nothing to a gradient, even if its
// own slope is infinite or NaN, as in the branch that a select does not take.

//@ op cost 2
fn chain_T(cotangent: T, slope: T) -> T {
    return select(cotangent * slope, T(0), is_zero_T(cotangent));
}
