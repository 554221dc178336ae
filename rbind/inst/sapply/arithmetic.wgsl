// R's arithmetic, for the kernels of gpu_sapply(). T is the float type. A logical is 1, 0 or NA.
// A kernel gets only the paragraphs that it uses.

const NA: i32 = -2147483647 - 1;

fn r_na() -> T { return bitcast<T>(bits_T(nan_T()) | Bits_T(1954)); }

fn r_is_na(x: T) -> bool { return nan_payload_T(x) == 1954; }

fn r_is_missing_T(x: T) -> bool { return is_nan_T(x); }

fn r_is_missing_i32(x: i32) -> bool { return x == NA; }

fn r_is_nan_T(x: T) -> bool { return is_nan_T(x) & !r_is_na(x); }

fn r_is_nan_i32(x: i32) -> bool { return false; }

fn r_is_finite_T(x: T) -> bool { return is_finite_T(x); }

fn r_is_finite_i32(x: i32) -> bool { return x != NA; }

fn r_is_infinite_T(x: T) -> bool { return is_infinite_T(x); }

fn r_is_infinite_i32(x: i32) -> bool { return false; }

fn r_either_na(a: i32, b: i32) -> bool { return (a == NA) | (b == NA); }

fn r_real(x: i32) -> T { return select(i32_to_T(x), r_na(), x == NA); }

fn r_integer(x: T) -> i32 { return select(NA, i32(x), is_within_T(x, 2147483648.0)); }

fn r_logical_T(x: T) -> i32 { return r_verdict(!is_zero_T(x), is_nan_T(x)); }

fn r_logical_i32(x: i32) -> i32 { return r_verdict(x != 0, x == NA); }

// Makes a result that was computed in floats what it would be in integers, if it is one.
fn r_retyped(x: T, tag: i32) -> T {
    let whole = select(r_na(), select(x, abs_T(x), is_zero_T(x)), is_within_T(x, 2147483648.0));
    return select(whole, x, tag == 3);
}

// In this form, a test for TRUE folds to the two flags.
fn r_verdict(holds: bool, is_unknown: bool) -> i32 {
    return select(select(0, NA, is_unknown), 1, holds & !is_unknown);
}

fn r_and(a: i32, b: i32) -> i32 {
    return select(select(NA, 0, (a == 0) | (b == 0)), 1, (a == 1) & (b == 1));
}

fn r_or(a: i32, b: i32) -> i32 {
    return select(select(NA, 0, (a == 0) & (b == 0)), 1, (a == 1) | (b == 1));
}

fn r_not(a: i32) -> i32 { return r_verdict(a == 0, a == NA); }

fn r_eq_T(a: T, b: T) -> i32 { return r_verdict(a == b, !are_ordered_T(a, b)); }

fn r_ne_T(a: T, b: T) -> i32 { return r_verdict(a != b, !are_ordered_T(a, b)); }

fn r_lt_T(a: T, b: T) -> i32 { return r_verdict(a < b, !are_ordered_T(a, b)); }

fn r_le_T(a: T, b: T) -> i32 { return r_verdict(a <= b, !are_ordered_T(a, b)); }

fn r_eq_i32(a: i32, b: i32) -> i32 { return r_verdict(a == b, r_either_na(a, b)); }

fn r_ne_i32(a: i32, b: i32) -> i32 { return r_verdict(a != b, r_either_na(a, b)); }

fn r_lt_i32(a: i32, b: i32) -> i32 { return r_verdict(a < b, r_either_na(a, b)); }

fn r_le_i32(a: i32, b: i32) -> i32 { return r_verdict(a <= b, r_either_na(a, b)); }

fn r_pick_T(test: i32, yes: T, no: T) -> T {
    return select(select(no, r_na(), test == NA), yes, test == 1);
}

fn r_pick_i32(test: i32, yes: i32, no: i32) -> i32 {
    return select(select(no, NA, test == NA), yes, test == 1);
}

fn r_same_T(x: T) -> T { return x; }

fn r_same_i32(x: i32) -> i32 { return x; }

fn r_add_T(a: T, b: T) -> T { return add_T(a, b); }

fn r_sub_T(a: T, b: T) -> T { return sub_T(a, b); }

fn r_mul_T(a: T, b: T) -> T { return mul_T(a, b); }

fn r_rem_T(a: T, b: T) -> T { return rem_T(a, b); }

fn r_square(x: T) -> T { return mul_T(x, x); }

fn r_ceiling_T(x: T) -> T { return neg_T(floor_T(neg_T(x))); }

// The remainder is exact, so the quotient less its share is within rounding of the answer.
fn r_div_T(a: T, b: T) -> T {
    let rest = rem_T(a, b);
    var share = div_T(rest, b);
    if is_nan_T(share) { share = bool_to_T(eq_T(rest, b)); }
    let nearly_whole = sub_T(div_T(a, b), share);
    let below = floor_T(nearly_whole);
    return add_T(below, bool_to_T(lt_T(0.5, sub_T(nearly_whole, below))));
}

// Unlike C, R takes a negative base only to finite whole powers, and its zeros have no sign.
fn r_pow(x: T, y: T) -> T {
    if eq_T(y, 2.0) { return mul_T(x, x); }
    if lt_T(x, 0.0) & (lt_T(floor_T(y), y) | is_infinite_T(y)) { return nan_T(); }
    return pow_T(select(x, abs_T(x), is_zero_T(x) | (is_infinite_T(x) & has_sign_T(y))), y);
}

fn r_add_i32(a: i32, b: i32) -> i32 {
    let sum = a + b;
    return select(sum, NA, r_either_na(a, b) | ((sum < a) != (b < 0)));
}

fn r_sub_i32(a: i32, b: i32) -> i32 { return r_add_i32(a, neg_i32(b)); }

// A product that wrapped is off by 2^32 at least, which even an f32 shows.
fn r_mul_i32(a: i32, b: i32) -> i32 {
    let product = a * b;
    return select(product, NA, r_either_na(a, b) | (abs(f32(a) * f32(b) - f32(product)) > 2e9));
}

fn r_div_i32(a: i32, b: i32) -> i32 { return select(div_i32(a, b), NA, r_either_na(a, b) | (b == 0)); }

fn r_rem_i32(a: i32, b: i32) -> i32 { return select(rem_i32(a, b), NA, r_either_na(a, b) | (b == 0)); }

fn r_bit_and(a: i32, b: i32) -> i32 { return select(a & b, NA, r_either_na(a, b)); }

fn r_bit_or(a: i32, b: i32) -> i32 { return select(a | b, NA, r_either_na(a, b)); }

fn r_bit_xor(a: i32, b: i32) -> i32 { return select(a ^ b, NA, r_either_na(a, b)); }

fn r_shift_left(a: i32, n: i32) -> i32 {
    return select(i32(u32(a) << (u32(n) & 31u)), NA, (a == NA) | (u32(n) > 31u));
}

fn r_shift_right(a: i32, n: i32) -> i32 {
    return select(i32(u32(a) >> (u32(n) & 31u)), NA, (a == NA) | (u32(n) > 31u));
}

// NA wins over NaN, wherever each stands.
fn r_min_T(a: T, b: T) -> T { return select(minimum_T(a, b), b, r_is_na(b)); }

fn r_max_T(a: T, b: T) -> T { return select(maximum_T(a, b), b, r_is_na(b)); }

fn r_min_i32(a: i32, b: i32) -> i32 { return min(a, b); }

fn r_max_i32(a: i32, b: i32) -> i32 { return select(max(a, b), NA, r_either_na(a, b)); }

fn r_pmin_T(a: T, b: T, skips: bool) -> T {
    return select(a, b, lt_T(b, a) | is_nan_T(select(b, a, skips)));
}

fn r_pmax_T(a: T, b: T, skips: bool) -> T {
    return select(a, b, lt_T(a, b) | is_nan_T(select(b, a, skips)));
}

fn r_pmin_i32(a: i32, b: i32, skips: bool) -> i32 {
    return select(min(a, b), max(a, b), skips & r_either_na(a, b));
}

fn r_pmax_i32(a: i32, b: i32, skips: bool) -> i32 { return select(r_max_i32(a, b), max(a, b), skips); }

// The low part gathers what each addition loses.
fn r_sum(total: Pair_T, x: T) -> Pair_T {
    let sum = exact_sum_T(total.high, x);
    return Pair_T(sum.high, add_T(total.low, sum.low));
}

fn r_product(total: Pair_T, x: T) -> Pair_T { return pair_product_T(total, pair_T(x)); }

fn r_total(total: Pair_T) -> T { return select(value_T(total), total.high, is_zero_T(total.low)); }

fn r_mean(total: Pair_T, count: i32) -> T {
    if !is_finite_T(total.high) | (count == 0) { return div_T(total.high, i32_to_T(count)); }
    return value_T(pair_quotient_T(exact_sum_T(total.high, total.low), pair_T(i32_to_T(count))));
}

// A sum of integers: its low word, how often that has wrapped, and whether there was an NA.
alias Count = vec3<i32>;

fn r_count(total: Count, x: i32) -> Count {
    let sum = total.x + x;
    let wraps = select(0, sign(x), (sum < total.x) != (x < 0));
    return Count(sum, total.y + wraps, total.z | i32(x == NA));
}

fn r_overflows(total: Count) -> bool { return (total.z == 0) & ((total.y != 0) | (total.x == NA)); }

fn r_counted(total: Count) -> i32 { return select(total.x, NA, total.z != 0); }

// The end of `first:to`. R reaches a whole number that `to` misses by a float's epsilon.
fn r_last_T(first: i32, to: T) -> i32 {
    let rises = le_T(i32_to_T(first), to);
    if is_whole_T(to) { return r_integer(to); }
    let steps = r_integer(add_T(abs_T(sub_T(to, i32_to_T(first))), 1.1920928955078125e-7));
    return r_add_i32(first, select(neg_i32(steps), steps, rises));
}

fn r_last_i32(first: i32, to: i32) -> i32 { return to; }

fn r_range_length(first: i32, last: i32) -> i32 { return r_add_i32(abs_i32(r_sub_i32(last, first)), 1); }

fn r_range_end(first: i32, step: i32, length: i32) -> i32 { return first + step * (length - 1); }

// A subscript. It is 0, which no kernel takes, where a float no longer holds every whole number.
fn r_position(x: T) -> i32 {
    let is_usable = !has_sign_T(x) & is_within_T(x, select(T(16777216), T(2147483648), IS_DOUBLE_T));
    return select(select(0, i32(x), is_usable), NA, is_nan_T(x));
}

fn r_offset(position: i32) -> i32 { return position - 1; }

fn r_is_inside(k: i32, length: i32) -> bool { return u32(k) < u32(length); }

fn r_clamped(k: i32, size: i32) -> u32 { return min(u32(k), u32(size - 1)); }

fn r_cell(row: i32, rows: i32, column: i32) -> i32 { return row + (column - 1) * rows; }

fn r_transposed(k: i32, rows: i32, columns: i32) -> i32 { return k / rows + k % rows * columns; }

fn r_longer(a: i32, b: i32) -> i32 { return select(max(a, b), 0, min(a, b) == 0); }

fn r_recycled(k: i32, length: i32) -> i32 {
    if k < length { return k; }
    return i32(u32(k) % u32(length));
}

fn r_label_or(label: i32, otherwise: i32) -> i32 { return select(label, otherwise, label == 0); }

// `label`, in a vector that is known to have names. `other` is any of its labels.
fn r_label_like(other: i32, label: i32) -> i32 { return select(other, label, other > 0); }
