// Scalar ops on i32 and bool.

fn neg_i32(x: i32) -> i32 { return -x; }
fn abs_i32(x: i32) -> i32 { return select(x, -x, x < 0); }
fn add_i32(a: i32, b: i32) -> i32 { return a + b; }
fn sub_i32(a: i32, b: i32) -> i32 { return a - b; }
fn mul_i32(a: i32, b: i32) -> i32 { return a * b; }
fn minimum_i32(a: i32, b: i32) -> i32 { return min(a, b); }
fn maximum_i32(a: i32, b: i32) -> i32 { return max(a, b); }
fn eq_i32(a: i32, b: i32) -> bool { return a == b; }
fn lt_i32(a: i32, b: i32) -> bool { return a < b; }
fn le_i32(a: i32, b: i32) -> bool { return a <= b; }

// Rounds down. Hardware division is undefined for a divisor of 0, and of -1 with the least i32.
fn div_i32(a: i32, b: i32) -> i32 {
    let undefined = (b == 0) | (b == -1);
    let divisor = select(b, 1, undefined);
    let truncated = a / divisor;
    let rounded_up = (truncated * divisor != a) & ((a < 0) != (divisor < 0));
    return select(truncated - i32(rounded_up), a * b, undefined);
}

// Not `%`, which Vulkan leaves undefined for negative operands.
fn rem_i32(a: i32, b: i32) -> i32 { return select(a - div_i32(a, b) * b, 0, b == 0); }

fn not_bool(x: bool) -> bool { return !x; }
fn and_bool(a: bool, b: bool) -> bool { return a & b; }
fn or_bool(a: bool, b: bool) -> bool { return a | b; }

fn bool_to_i32(x: bool) -> i32 { return i32(x); }
fn i32_to_bool(x: i32) -> bool { return x != 0; }
