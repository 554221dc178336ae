//! Each emulated op against the CPU's, bit for bit. `ANYGPU_TEST_OPERANDS` sets how many inputs.

use super::harness::Kernel;
use super::inputs;
use fastrand::Rng;

const BATCH: usize = 1 << 18;
const QUIET: u64 = 1 << 51;

/// `ops!(type: "wgsl" => rust, ...)`. Both sides see `a`, `b` and `c` of that type, and give bits.
macro_rules! ops {
    ($type:ty, |$a:ident, $b:ident, $c:ident| $($wgsl:literal => $rust:expr,)*) => {
        &[$(($wgsl, |operands: [u64; 3]| {
            #[allow(unused_variables)]
            let [$a, $b, $c]: [$type; 3] = bytemuck::cast(operands);
            Bits::bits($rust)
        })),*]
    };
}

trait Bits {
    fn bits(self) -> u64;
}

macro_rules! bits {
    ($($type:ty: |$x:ident| $bits:expr;)*) => {$(
        impl Bits for $type {
            fn bits(self) -> u64 {
                let $x = self;
                $bits
            }
        }
    )*};
}

bits! {
    f64: |x| x.to_bits();
    f32: |x| x.to_bits().into();
    i64: |x| x as u64;
    u64: |x| x;
    u32: |x| x.into();
    bool: |x| x.into();
}

type Op = (&'static str, fn([u64; 3]) -> u64);

/// `wrap` turns each op's result into a `u64`. `agree` has the last word where bits differ.
fn check(
    (dtype, wrap): (&str, &str),
    ops: &[Op],
    operands: fn(&mut Rng) -> [u64; 3],
    agree: fn(&str, [u64; 3], u64, u64) -> bool,
) {
    let stores = ops
        .iter()
        .enumerate()
        .map(|(n, (wgsl, _))| format!("results[id.x][{n}] = {wrap}({wgsl});\n"));
    let kernel = Kernel::new(&format!(
        "@group(0) @binding(0) var<storage, read> operands: array<array<{dtype}, 3>>;
        @group(0) @binding(1) var<storage, read_write> results: array<array<u64, {}>>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
            let a = operands[id.x][0]; let b = operands[id.x][1]; let c = operands[id.x][2];
            {}
        }}",
        ops.len(),
        stores.collect::<String>(),
    ));
    let count =
        std::env::var("ANYGPU_TEST_OPERANDS").map_or(1_000_000, |count| count.parse().unwrap());
    for seed in 0..usize::div_ceil(count, BATCH) {
        let rng = &mut Rng::with_seed(seed as u64);
        let inputs: Vec<[u64; 3]> = (0..BATCH).map(|_| operands(rng)).collect();
        let results = kernel.run(inputs.as_flattened(), BATCH * ops.len(), BATCH / 64);
        for (&input, row) in inputs.iter().zip(results.chunks(ops.len())) {
            for (&(wgsl, expected), &got) in ops.iter().zip(row) {
                let want = expected(input);
                assert!(
                    got == want || agree(wgsl, input, got, want),
                    "{wgsl} of {dtype} {input:016x?} is {got:016x}, not {want:016x}"
                );
            }
        }
    }
}

fn never(_: &str, _: [u64; 3], _: u64, _: u64) -> bool {
    false
}

/// Processors differ in which of several NaNs they pass on, and in the sign of a new one.
fn is_the_documented_nan(wgsl: &str, input: [u64; 3], got: u64, want: u64) -> bool {
    let used = &input[..wgsl.split([',', '+', '-', '*', '/']).count()];
    let first_nan = used.iter().find(|&&bits| f64::from_bits(bits).is_nan());
    f64::from_bits(want).is_nan()
        && got == first_nan.map_or(f64::NAN.to_bits(), |bits| bits | QUIET)
}

#[test]
fn baseline_doubles_round_correctly() {
    let ops: &[Op] = ops! { f64, |a, b, c|
        "a + b" => a + b,
        "a - b" => a - b,
        "a * b" => a * b,
        "a / b" => a / b,
        "fma(a, b, c)" => a.mul_add(b, c),
        "sqrt(a)" => a.sqrt(),
        "floor(a)" => a.floor(),
        "ceil(a)" => a.ceil(),
        "trunc(a)" => a.trunc(),
        "round(a)" => a.round_ties_even(),
    };
    check(("f64", "bitcast<u64>"), ops, inputs::doubles, is_the_documented_nan);
}

#[test]
fn baseline_doubles_compare_and_convert() {
    let ops: &[Op] = ops! { f64, |a, b, c|
        "a == b" => a == b,
        "a != b" => a != b,
        "a < b" => a < b,
        "a <= b" => a <= b,
        "a > b" => a > b,
        "a >= b" => a >= b,
        "bitcast<u64>(-a)" => -a,
        "bitcast<u64>(abs(a))" => a.abs(),
        "bitcast<u64>(min(a, b))" => if b < a || a.is_nan() { b } else { a },
        "bitcast<u64>(max(a, b))" => if b > a || a.is_nan() { b } else { a },
        "bool(a)" => a != 0.0,
        "i32(a)" => i64::from(a as i32),
        "u32(a)" => a as u32,
        "i64(a)" => a as i64,
        "u64(a)" => a as u64,
        "bitcast<u32>(f32(a))" => a as f32,
    };
    check(("f64", "u64"), ops, inputs::doubles, never);
}

#[test]
fn baseline_unsigned_integers() {
    let ops: &[Op] = ops! { u64, |a, b, c|
        "a + b" => a.wrapping_add(b),
        "a - b" => a.wrapping_sub(b),
        "a * b" => a.wrapping_mul(b),
        "a / b" => a.checked_div(b).unwrap_or(a),
        "a % b" => a.checked_rem(b).unwrap_or(0),
        "(a & b) | (~a ^ c)" => (a & b) | (!a ^ c),
        "a << u32(b)" => a.wrapping_shl(b as u32),
        "a >> u32(b)" => a.wrapping_shr(b as u32),
        "a == b" => a == b,
        "a < b" => a < b,
        "a >= b" => a >= b,
        "clamp(a, b, c)" => a.max(b).min(c),
        "countLeadingZeros(a)" => a.leading_zeros(),
        "countTrailingZeros(a)" => a.trailing_zeros(),
        "countOneBits(a)" => a.count_ones(),
        "reverseBits(a)" => a.reverse_bits(),
        "bitcast<u64>(f64(a))" => a as f64,
        "bitcast<u32>(f32(a))" => a as f32,
        "bitcast<u64>(f64(u32(a)))" => f64::from(a as u32),
        "bitcast<u64>(f64(bitcast<f32>(u32(a))))" => f64::from(f32::from_bits(a as u32)),
        "bitcast<f32>(u32(a))" => f32::from_bits(a as u32) as u64,
    };
    check(("u64", "u64"), ops, inputs::integers, never);
}

#[test]
fn baseline_signed_integers() {
    let ops: &[Op] = ops! { i64, |a, b, c|
        "a + b - c" => a.wrapping_add(b).wrapping_sub(c),
        "a * b" => a.wrapping_mul(b),
        "a / b" => a.checked_div(b).unwrap_or(a),
        "a % b" => a.checked_rem(b).unwrap_or(0),
        "-a" => a.wrapping_neg(),
        "abs(a)" => a.wrapping_abs(),
        "a >> u32(b)" => a.wrapping_shr(b as u32),
        "a != b" => a != b,
        "a <= b" => a <= b,
        "a > b" => a > b,
        "clamp(a, b, c)" => a.max(b).min(c),
        "i64(i32(a))" => i64::from(a as i32),
        "bitcast<u64>(f64(a))" => a as f64,
        "bitcast<u32>(f32(a))" => a as f32,
        "bitcast<u64>(f64(i32(a)))" => f64::from(a as i32),
        "i64(bitcast<f32>(u32(a)))" => f32::from_bits(a as u32) as i64,
    };
    check(("i64", "u64"), ops, inputs::integers, never);
}
