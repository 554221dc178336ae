// OpenCL's functions of floats, where the maths library has none of the same name and meaning.
// T is f32 or f64. `NAME_stored` is what NAME writes through its last argument, a pointer.

fn cl_fabs_T(x: T) -> T { return abs_T(x); }
fn cl_copysign_T(x: T, y: T) -> T { return with_sign_T(x, y); }
fn cl_ceil_T(x: T) -> T { return neg_T(floor_T(neg_T(x))); }
fn cl_rint_T(x: T) -> T { return round_T(x); }
fn cl_round_T(x: T) -> T {
    let whole = trunc_T(x);
    return select(whole, add_T(whole, with_sign_T(1.0, x)), le_T(0.5, abs_T(sub_T(x, whole))));
}
fn cl_sign_T(x: T) -> T {
    return rounded_T(select(with_sign_T(sign_T(x), x), T(0), is_nan_T(x)));
}

fn cl_fmin_T(a: T, b: T) -> T { return select(a, b, lt_T(b, a) | is_nan_T(a)); }
fn cl_fmax_T(a: T, b: T) -> T { return select(a, b, lt_T(a, b) | is_nan_T(a)); }
fn cl_min_T(a: T, b: T) -> T { return select(a, b, lt_T(b, a)); }
fn cl_max_T(a: T, b: T) -> T { return select(a, b, lt_T(a, b)); }
fn cl_clamp_T(x: T, low: T, high: T) -> T { return minimum_T(select(low, x, le_T(low, x)), high); }
fn cl_fdim_T(a: T, b: T) -> T { return rounded_T(select(sub_T(a, b), T(0), le_T(a, b))); }
fn cl_fmod_T(a: T, b: T) -> T { return with_sign_T(rem_T(abs_T(a), abs_T(b)), a); }

fn cl_fma_T(a: T, b: T, c: T) -> T { return rounded_T(fma(a, b, c)); }
fn cl_mad_T(a: T, b: T, c: T) -> T { return rounded_T(fma(a, b, c)); }
fn cl_divide_T(a: T, b: T) -> T { return div_T(a, b); }
fn cl_recip_T(x: T) -> T { return div_T(1.0, x); }
fn cl_mix_T(a: T, b: T, share: T) -> T { return add_T(a, mul_T(sub_T(b, a), share)); }
fn cl_step_T(edge: T, x: T) -> T { return bool_to_T(!lt_T(x, edge)); }
fn cl_smoothstep_T(low: T, high: T, x: T) -> T {
    let t = minimum_T(maximum_T(div_T(sub_T(x, low), sub_T(high, low)), 0.0), 1.0);
    return mul_T(mul_T(t, t), sub_T(3.0, add_T(t, t)));
}
fn cl_degrees_T(x: T) -> T { return mul_T(x, 57.29577951308232); }
fn cl_radians_T(x: T) -> T { return mul_T(x, 0.017453292519943295); }

fn cl_exp2_T(x: T) -> T { return pow_T(2.0, x); }
fn cl_exp10_T(x: T) -> T { return pow_T(10.0, x); }
fn cl_powr_T(x: T, y: T) -> T { return select(pow_T(x, y), nan_T(), lt_T(x, 0.0)); }
fn cl_pown_T(x: T, n: i32) -> T { return pow_T(x, T(n)); }
fn cl_tgamma_T(x: T) -> T { return select(gamma_T(x), with_sign_T(infinity_T(), x), is_zero_T(x)); }
fn cl_ldexp_T(x: T, n: i32) -> T {
    let bounded = clamp(n, -3 * BIAS_T, 3 * BIAS_T);
    return scaled_T(scaled_T(x, bounded / 2), bounded - bounded / 2);
}

fn cl_sincos_T(x: T) -> T { return sin_T(x); }
fn cl_sincos_stored_T(x: T) -> T { return cos_T(x); }
fn cl_modf_T(x: T) -> T { return with_sign_T(select(sub_T(x, trunc_T(x)), T(0), is_infinite_T(x)), x); }
fn cl_modf_stored_T(x: T) -> T { return trunc_T(x); }
fn cl_frexp_T(x: T) -> T {
    return select(x, with_sign_T(mul_T(parts_T(x).significand, 0.5), x), is_ordinary_T(x));
}
fn cl_frexp_stored_T(x: T) -> i32 { return select(0, parts_T(x).exponent + 1, is_ordinary_T(x)); }

fn cl_isnan_T(x: T) -> bool { return is_nan_T(x); }
fn cl_isinf_T(x: T) -> bool { return is_infinite_T(x); }
fn cl_isfinite_T(x: T) -> bool { return is_finite_T(x); }
fn cl_signbit_T(x: T) -> bool { return has_sign_T(x); }

// An inexact result is made odd, so that rounding it again, to a half, is rounding once.
fn cl_odd_single_T(x: T) -> f32 {
    let near = rounded_f32(f32(x));
    if eq_T(T(near), x) | !is_finite_f32(near) { return near; }
    return bitcast<f32>((bits_f32(near) - u32(lt_T(abs_T(x), abs_T(T(near))))) | 1u);
}

// A function, so that bits which are not finite never become a constant.
fn cl_from_bits_T(bits: Bits_T) -> T { return rounded_T(bitcast<T>(bits)); }
