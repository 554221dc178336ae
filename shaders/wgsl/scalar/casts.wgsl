//@ for T in f32 f64
// Floats go to integers toward zero. They saturate, and NaN gives 0.

fn bool_to_T(x: bool) -> T { return rounded_T(select(T(0), T(1), x)); }
fn T_to_bool(x: T) -> bool { return !is_zero_T(x); }

fn T_to_i32(x: T) -> i32 {
    return select(select(i32(x), 2147483647, x >= 2147483648.0), 0, is_nan_T(x));
}

fn T_to_u32(x: T) -> u32 {
    return select(select(u32(x), 0xffffffffu, x >= 4294967296.0), 0u, is_nan_T(x));
}

fn T_to_i64(x: T) -> i64 {
    return select(select(i64(x), 0x7fffffffffffffffli, x >= 9223372036854775808.0), 0li, is_nan_T(x));
}

fn T_to_u64(x: T) -> u64 {
    return select(select(u64(x), 0xfffffffffffffffflu, x >= 18446744073709551616.0), 0lu, is_nan_T(x));
}
