// Conversions to and from floats. Those to integers go toward zero and saturate, and NaN gives 0.

fn magnitude_to_f64(sign: u32, a: Wide) -> Wide {
    return select(normalised(sign, a, BIAS + 63), Wide(), is_zero(a));
}
fn u64_to_f64(a: Wide) -> Wide { return magnitude_to_f64(0u, a); }
fn i64_to_f64(a: Wide) -> Wide { return magnitude_to_f64(a.y, i64_abs(a)); }

// significand * 2^power, which needs no rounding.
fn word_to_f64(sign: u32, significand: u32, power: i32) -> Wide {
    let zeros = countLeadingZeros(significand);
    let top = significand << (zeros & 31u);
    let magnitude = Wide(top << 21u, (top >> 11u) + (u32(BIAS + 30 + power - i32(zeros)) << 20u));
    return with_sign(select(magnitude, Wide(), significand == 0u), sign);
}

fn bool_to_f64(x: bool) -> Wide { return select(Wide(), ONE, x); }
fn u32_to_f64(x: u32) -> Wide { return word_to_f64(0u, x, 0); }
fn i32_to_f64(x: i32) -> Wide {
    let bits = bitcast<u32>(x);
    return word_to_f64(bits, select(bits, 0u - bits, x < 0), 0);
}

fn f32_to_f64(x: f32) -> Wide {
    let bits = bitcast<u32>(x);
    let field = i32((bits >> 23u) & 0xffu);
    let fraction = bits & 0x007fffffu;
    let finite = word_to_f64(bits, fraction | select(0x00800000u, 0u, field == 0), max(field, 1) - 150);
    let other = with_sign(select(INVALID | u64_shiftleft(Wide(fraction, 0u), 29u), INFINITY, fraction == 0u), bits);
    return select(finite, other, field == 0xff);
}

// As `normalised`, to an f32.
fn normalised_f32(sign: u32, significand: Wide, exponent: i32) -> f32 {
    let zeros = leading_zeros(significand);
    let field = exponent - i32(zeros) - BIAS + 127;
    let bits = shift_right_sticky(u64_shiftleft(significand, zeros), 32u + u32(max(1 - field, 0))).x;
    let up = ((bits & 0xffu) + ((bits >> 8u) & 1u) + 0x7fu) >> 8u;
    let magnitude = select((bits >> 8u) + up + (u32(max(field, 1) - 1) << 23u), 0x7f800000u, field >= 0xff);
    return bitcast<f32>(select(magnitude, 0u, is_zero(significand)) | (sign & SIGN));
}

fn u64_to_f32(a: Wide) -> f32 { return normalised_f32(0u, a, BIAS + 63); }
fn i64_to_f32(a: Wide) -> f32 { return normalised_f32(a.y, i64_abs(a), BIAS + 63); }

fn f64_to_f32(a: Wide) -> f32 {
    if is_nan(a) {
        return bitcast<f32>((a.y & SIGN) | 0x7fc00000u | (u64_shiftright(a, 29u).x & 0x007fffffu));
    }
    return normalised_f32(a.y, addend(a), exponent_field(a) + 1);
}

fn f64_to_bool(a: Wide) -> bool { return !is_null(a); }
fn f64_to_f64(a: Wide) -> Wide { return a; }

// The whole part of |a|, but no more than `limit`.
fn whole_magnitude(a: Wide, limit: Wide) -> Wide {
    let power = exponent_field(a) - BIAS;
    let whole = u64_shiftright(with_sign(u64_shiftleft(a, 11u), SIGN), u32(63 - power));
    return select(select(u64_min(whole, limit), limit, power > 63), Wide(), (power < 0) | is_nan(a));
}

fn signed_whole(a: Wide, greatest: Wide) -> Wide {
    return negated_if(whole_magnitude(a, u64_add(greatest, bool_to_u64(has_sign(a)))), has_sign(a));
}

fn f64_to_u64(a: Wide) -> Wide {
    return whole_magnitude(a, select(Wide(0xffffffffu), Wide(), has_sign(a)));
}
fn f64_to_u32(a: Wide) -> u32 { return u64_min(f64_to_u64(a), Wide(0xffffffffu, 0u)).x; }
fn f64_to_i64(a: Wide) -> Wide { return signed_whole(a, Wide(0xffffffffu, 0x7fffffffu)); }
fn f64_to_i32(a: Wide) -> i32 { return u64_to_i32(signed_whole(a, Wide(0x7fffffffu, 0u))); }
fn f32_to_u64(x: f32) -> Wide { return f64_to_u64(f32_to_f64(x)); }
fn f32_to_i64(x: f32) -> Wide { return f64_to_i64(f32_to_f64(x)); }
