// u64 and i64 as pairs of words, the low one first. An op that i64 lacks is the same as u64's.

alias Wide = vec2<u32>;

fn u64_select(if_false: Wide, if_true: Wide, condition: bool) -> Wide {
    return select(if_false, if_true, condition);
}

fn u64_and(a: Wide, b: Wide) -> Wide { return a & b; }
fn u64_inclusiveor(a: Wide, b: Wide) -> Wide { return a | b; }
fn u64_exclusiveor(a: Wide, b: Wide) -> Wide { return a ^ b; }
fn u64_bitwisenot(a: Wide) -> Wide { return ~a; }

fn is_zero(a: Wide) -> bool { return (a.x | a.y) == 0u; }
fn has_sign(a: Wide) -> bool { return a.y >= 0x80000000u; }
fn u64_equal(a: Wide, b: Wide) -> bool { return is_zero(a ^ b); }
fn u64_notequal(a: Wide, b: Wide) -> bool { return !is_zero(a ^ b); }
fn u64_less(a: Wide, b: Wide) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }
fn u64_lessequal(a: Wide, b: Wide) -> bool { return !u64_less(b, a); }
fn i64_less(a: Wide, b: Wide) -> bool {
    return u64_less(a ^ Wide(0u, 0x80000000u), b ^ Wide(0u, 0x80000000u));
}
fn i64_lessequal(a: Wide, b: Wide) -> bool { return !i64_less(b, a); }

fn u64_min(a: Wide, b: Wide) -> Wide { return select(a, b, u64_less(b, a)); }
fn u64_max(a: Wide, b: Wide) -> Wide { return select(a, b, u64_less(a, b)); }
fn u64_clamp(a: Wide, low: Wide, high: Wide) -> Wide { return u64_min(u64_max(a, low), high); }
fn i64_min(a: Wide, b: Wide) -> Wide { return select(a, b, i64_less(b, a)); }
fn i64_max(a: Wide, b: Wide) -> Wide { return select(a, b, i64_less(a, b)); }
fn i64_clamp(a: Wide, low: Wide, high: Wide) -> Wide { return i64_min(i64_max(a, low), high); }

fn u64_add(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    return Wide(low, a.y + b.y + u32(low < a.x));
}

fn u64_subtract(a: Wide, b: Wide) -> Wide { return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn u64_negate(a: Wide) -> Wide { return u64_subtract(Wide(), a); }
fn negated_if(a: Wide, condition: bool) -> Wide { return select(a, u64_negate(a), condition); }
fn u64_abs(a: Wide) -> Wide { return a; }
fn i64_abs(a: Wide) -> Wide { return negated_if(a, has_sign(a)); }

// Counts are taken modulo 64. A word is shifted by 1 and then by the rest, since 32 is out of range.
fn u64_shiftleft(a: Wide, count: u32) -> Wide {
    let n = count & 31u;
    let low = a.x << n;
    return select(Wide(low, (a.y << n) | ((a.x >> 1u) >> (31u - n))), Wide(0u, low), (count & 32u) != 0u);
}

fn u64_shiftright(a: Wide, count: u32) -> Wide {
    let n = count & 31u;
    let high = a.y >> n;
    return select(Wide((a.x >> n) | ((a.y << 1u) << (31u - n)), high), Wide(high, 0u), (count & 32u) != 0u);
}

fn i64_shiftright(a: Wide, count: u32) -> Wide {
    let fill = Wide(0u - (a.y >> 31u));
    return u64_shiftright(a ^ fill, count) ^ fill;
}

fn leading_zeros(a: Wide) -> u32 {
    return countLeadingZeros(select(a.y, a.x, a.y == 0u)) + select(0u, 32u, a.y == 0u);
}

fn u64_countleadingzeros(a: Wide) -> Wide { return Wide(leading_zeros(a), 0u); }
fn u64_reversebits(a: Wide) -> Wide { return reverseBits(a.yx); }
fn u64_counttrailingzeros(a: Wide) -> Wide { return u64_countleadingzeros(u64_reversebits(a)); }
fn u64_countonebits(a: Wide) -> Wide { return Wide(countOneBits(a.x) + countOneBits(a.y), 0u); }

// WGSL has no high half of a product, so it is built from 16-bit pieces.
fn word_product(a: u32, b: u32) -> Wide {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return Wide(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

fn u64_multiply(a: Wide, b: Wide) -> Wide {
    return word_product(a.x, b.x) + Wide(0u, a.x * b.y + a.y * b.x);
}

// The quotient and then the remainder. As in WGSL, dividing by 0 is dividing by 1.
fn long_division(a: Wide, b: Wide) -> vec4<u32> {
    let divisor = select(b, Wide(1u, 0u), is_zero(b));
    var quotient = Wide();
    var rest = a;
    for (var bit = i32(leading_zeros(divisor)) - i32(leading_zeros(a)); bit >= 0; bit--) {
        let multiple = u64_shiftleft(divisor, u32(bit));
        let fits = u64_lessequal(multiple, rest);
        rest = select(rest, u64_subtract(rest, multiple), fits);
        quotient = u64_shiftleft(quotient, 1u) | Wide(u32(fits), 0u);
    }
    return vec4(quotient, rest);
}

fn u64_divide(a: Wide, b: Wide) -> Wide { return long_division(a, b).xy; }
fn u64_modulo(a: Wide, b: Wide) -> Wide { return long_division(a, b).zw; }
fn i64_divide(a: Wide, b: Wide) -> Wide {
    return negated_if(u64_divide(i64_abs(a), i64_abs(b)), has_sign(a ^ b));
}
fn i64_modulo(a: Wide, b: Wide) -> Wide {
    return negated_if(u64_modulo(i64_abs(a), i64_abs(b)), has_sign(a));
}

fn bool_to_u64(x: bool) -> Wide { return Wide(u32(x), 0u); }
fn u32_to_u64(x: u32) -> Wide { return Wide(x, 0u); }
fn i32_to_u64(x: i32) -> Wide { return bitcast<vec2<u32>>(vec2(x, x >> 31u)); }
fn u64_to_bool(a: Wide) -> bool { return !is_zero(a); }
fn u64_to_u32(a: Wide) -> u32 { return a.x; }
fn u64_to_i32(a: Wide) -> i32 { return bitcast<i32>(a.x); }
fn u64_to_u64(a: Wide) -> Wide { return a; }
