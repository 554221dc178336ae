// What the generic float functions need to know about f64. f32.wgsl explains each name.

alias Bits_f64 = u64;
const SIGN_f64: u64 = 0x8000000000000000lu;
const INFINITY_f64: u64 = 0x7ff0000000000000lu;
const QUIET_f64: u64 = 0x0008000000000000lu;
const FRACTION_BITS_f64: u32 = 52u;
const BIAS_f64: i32 = 1023;

const UPPER_HALF_f64: u64 = 0xfffffffff8000000lu;
const QUOTIENT_BITS_f64: i32 = 24;
const ROUNDER_f64: f64 = 6755399441055744.0;
const EXP_LIMIT_f64: f64 = 750.0;
const LN2_HIGH_f64: f64 = 0.6931471803691238;
const LN2_LOW_f64: f64 = 1.9082149292705877e-10;
const TWO_THIRDS_LOW_f64: f64 = 3.700743415417188e-17;

fn exp_series_f64(r: f64) -> f64 {
    var sum: f64 = 1.0 / 6227020800.0;
    sum = fma(sum, r, 1.0 / 479001600.0);
    sum = fma(sum, r, 1.0 / 39916800.0);
    sum = fma(sum, r, 1.0 / 3628800.0);
    sum = fma(sum, r, 1.0 / 362880.0);
    sum = fma(sum, r, 1.0 / 40320.0);
    sum = fma(sum, r, 1.0 / 5040.0);
    sum = fma(sum, r, 1.0 / 720.0);
    sum = fma(sum, r, 1.0 / 120.0);
    sum = fma(sum, r, 1.0 / 24.0);
    sum = fma(sum, r, 1.0 / 6.0);
    return fma(sum, r, 0.5);
}

fn atanh_series_f64(z: f64) -> f64 {
    var sum: f64 = 2.0 / 25.0;
    sum = fma(sum, z, 2.0 / 23.0);
    sum = fma(sum, z, 2.0 / 21.0);
    sum = fma(sum, z, 2.0 / 19.0);
    sum = fma(sum, z, 2.0 / 17.0);
    sum = fma(sum, z, 2.0 / 15.0);
    sum = fma(sum, z, 2.0 / 13.0);
    sum = fma(sum, z, 2.0 / 11.0);
    sum = fma(sum, z, 2.0 / 9.0);
    sum = fma(sum, z, 2.0 / 7.0);
    return fma(sum, z, 2.0 / 5.0);
}

fn f32_to_f64(x: f32) -> f64 { return rounded_f64(f64(x)); }

fn f64_from_words(low: u32, high: u32) -> f64 {
    return bitcast<f64>((u64(high) << 32u) | u64(low));
}
