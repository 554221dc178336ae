// OpenCL's functions of integers. T is i32, u32, i64 or u64, and U is the unsigned type of its size.

fn cl_min_T(a: T, b: T) -> T { return min(a, b); }
fn cl_max_T(a: T, b: T) -> T { return max(a, b); }
fn cl_clamp_T(x: T, low: T, high: T) -> T { return min(max(x, low), high); }
fn cl_abs_T(x: T) -> U { return U(abs_T(x)); }
fn cl_abs_diff_T(a: T, b: T) -> U { return U(max(a, b)) - U(min(a, b)); }
fn cl_mul24_T(a: T, b: T) -> T { return a * b; }
fn cl_mad24_T(a: T, b: T, c: T) -> T { return a * b + c; }
fn cl_hadd_T(a: T, b: T) -> T { return (a >> 1u) + (b >> 1u) + (a & b & T(1)); }
fn cl_rhadd_T(a: T, b: T) -> T { return (a >> 1u) + (b >> 1u) + ((a | b) & T(1)); }

// By words, since Vulkan counts the bits of no wider type.
fn cl_popcount_T(x: T) -> T {
    return T(countOneBits(u32(x)) + countOneBits(u32((U(x) >> 16u) >> 16u)));
}
fn cl_clz_T(x: T) -> T {
    let high = u32((U(x) >> 16u) >> 16u);
    return T(select(countLeadingZeros(high), WIDTH_T - 32u + countLeadingZeros(u32(x)), high == 0u));
}
fn cl_rotate_T(x: T, n: T) -> T {
    let count = u32(n) % WIDTH_T;
    return T((U(x) << count) | (U(x) >> ((WIDTH_T - count) % WIDTH_T)));
}
fn cl_mul_hi_T(a: T, b: T) -> T {
    let half = WIDTH_T / 2u;
    let mask = (U(1) << half) - U(1);
    let low = (U(a) & mask) * (U(b) & mask);
    let first = (U(a) >> half) * (U(b) & mask) + (low >> half);
    let second = (U(a) & mask) * (U(b) >> half) + (first & mask);
    let high = (U(a) >> half) * (U(b) >> half) + (first >> half) + (second >> half);
    return T(high - select(U(), U(b), a < T()) - select(U(), U(a), b < T()));
}
