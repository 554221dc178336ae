//! Each scalar op as a loop over blocks. The loops are plain Rust, which the compiler vectorises
//! once for each instruction set; the best one that the processor has is chosen at run time.

use super::maths::Float;
use crate::graph::{DType, ReduceOp, ScalarOp};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};
use std::sync::LazyLock;

static ARCH: LazyLock<Arch> = LazyLock::new(Arch::new);

pub fn instruction_set() -> String {
    struct RegisterBits;
    impl WithSimd for RegisterBits {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            8 * size_of::<S::f32s>()
        }
    }
    format!("{} with {}-bit SIMD", std::env::consts::ARCH, ARCH.dispatch(RegisterBits).max(128))
}

/// `dtypes` are those of the last operand and of the result. Unused operands are ignored.
pub fn apply(op: ScalarOp, dtypes: (DType, DType), operands: [&[u8]; 3], out: &mut [u8]) {
    ARCH.dispatch(Apply {
        op,
        result: dtypes.1,
        dtype: dtypes.0,
        blocks: Blocks { operands, out },
    });
}

/// `totals[i] = op(totals[i], terms[i])`, for as many as there are terms.
pub fn accumulate(op: ReduceOp, dtype: DType, totals: &mut [u8], terms: &[u8]) {
    ARCH.dispatch(Accumulate { op, dtype, totals, terms });
}

struct Blocks<'a> {
    operands: [&'a [u8]; 3],
    out: &'a mut [u8],
}

impl Blocks<'_> {
    #[inline(always)]
    fn unary<T: Pod, R: Pod>(self, f: impl Fn(T) -> R) {
        for (out, &x) in cast_slice_mut(self.out).iter_mut().zip(cast_slice(self.operands[0])) {
            *out = f(x);
        }
    }

    #[inline(always)]
    fn binary<T: Pod, R: Pod>(self, f: impl Fn(T, T) -> R) {
        let pairs = cast_slice(self.operands[0]).iter().zip(cast_slice(self.operands[1]));
        for (out, (&a, &b)) in cast_slice_mut(self.out).iter_mut().zip(pairs) {
            *out = f(a, b);
        }
    }

    #[inline(always)]
    fn select<T: Pod>(self) {
        let [conditions, yes, no] = self.operands;
        let choices = cast_slice::<u8, T>(yes).iter().zip(cast_slice::<u8, T>(no));
        let rows = cast_slice::<u8, u32>(conditions).iter().zip(choices);
        for (out, (&condition, (&yes, &no))) in cast_slice_mut(self.out).iter_mut().zip(rows) {
            *out = if condition != 0 { yes } else { no };
        }
    }
}

struct Apply<'a> {
    op: ScalarOp,
    dtype: DType,
    result: DType,
    blocks: Blocks<'a>,
}

impl WithSimd for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { op, dtype, result, blocks } = self;
        match (op, dtype) {
            (ScalarOp::Select, DType::F64) => blocks.select::<u64>(),
            (ScalarOp::Select, _) => blocks.select::<u32>(),
            (_, DType::Bool | DType::I32) => integer(op, result, blocks),
            (_, DType::F32) => float::<f32, S>(op, result, blocks),
            (_, DType::F64) => float::<f64, S>(op, result, blocks),
        }
    }
}

/// Bools are the integers 0 and 1.
#[inline(always)]
fn integer(op: ScalarOp, result: DType, blocks: Blocks) {
    match op {
        ScalarOp::Cast => match result {
            DType::Bool => blocks.unary(|x: i32| u32::from(x != 0)),
            DType::I32 => blocks.unary(|x: i32| x),
            DType::F32 => blocks.unary(|x: i32| x as f32),
            DType::F64 => blocks.unary(|x: i32| f64::from(x)),
        },
        ScalarOp::Neg => blocks.unary(i32::wrapping_neg),
        ScalarOp::Abs => blocks.unary(i32::wrapping_abs),
        ScalarOp::Not => blocks.unary(|x: i32| x ^ 1),
        ScalarOp::Add => blocks.binary(i32::wrapping_add),
        ScalarOp::Sub => blocks.binary(i32::wrapping_sub),
        ScalarOp::Mul => blocks.binary(i32::wrapping_mul),
        ScalarOp::Div => blocks.binary(|a, b| floored_division(a, b).0),
        ScalarOp::Rem => blocks.binary(|a, b| floored_division(a, b).1),
        ScalarOp::Minimum | ScalarOp::And => blocks.binary(i32::min),
        ScalarOp::Maximum | ScalarOp::Or => blocks.binary(i32::max),
        ScalarOp::Eq => blocks.binary(|a: i32, b| u32::from(a == b)),
        ScalarOp::Lt => blocks.binary(|a: i32, b| u32::from(a < b)),
        ScalarOp::Le => blocks.binary(|a: i32, b| u32::from(a <= b)),
        _ => unreachable!("the IR checker refuses {op:?} of integers"),
    }
}

#[inline(always)]
fn floored_division(a: i32, b: i32) -> (i32, i32) {
    if b == 0 {
        return (0, 0);
    }
    let (quotient, rest) = (a.wrapping_div(b), a.wrapping_rem(b));
    if rest != 0 && (rest < 0) != (b < 0) { (quotient - 1, rest + b) } else { (quotient, rest) }
}

#[inline(always)]
fn float<T: Float, S: Simd>(op: ScalarOp, result: DType, blocks: Blocks) {
    match op {
        ScalarOp::Cast => match result {
            DType::Bool => blocks.unary(|x: T| u32::from(x.into() != 0.0)),
            DType::I32 => blocks.unary(|x: T| x.into() as i32),
            DType::F32 => blocks.unary(|x: T| x.into() as f32),
            DType::F64 => blocks.unary(|x: T| x.into()),
        },
        ScalarOp::Neg => blocks.unary(T::neg),
        ScalarOp::Abs => blocks.unary(T::abs),
        ScalarOp::Floor => blocks.unary(T::floor),
        ScalarOp::Sqrt => blocks.unary(T::sqrt),
        ScalarOp::Exp => blocks.unary(
            #[inline(always)]
            |x| T::exp::<S>(x),
        ),
        ScalarOp::Log => blocks.unary(
            #[inline(always)]
            |x| T::log::<S>(x),
        ),
        ScalarOp::IsNan => blocks.unary(|x: T| u32::from(x.is_nan())),
        ScalarOp::NanPayload => blocks.unary(T::nan_payload),
        ScalarOp::Add => blocks.binary(T::add),
        ScalarOp::Sub => blocks.binary(T::sub),
        ScalarOp::Mul => blocks.binary(T::mul),
        ScalarOp::Div => blocks.binary(T::div),
        ScalarOp::Rem => blocks.binary(T::floored_rem),
        ScalarOp::Pow => blocks.binary(T::pow),
        ScalarOp::Minimum => blocks.binary(T::minimum),
        ScalarOp::Maximum => blocks.binary(T::maximum),
        ScalarOp::Eq => blocks.binary(|a: T, b| u32::from(a == b)),
        ScalarOp::Lt => blocks.binary(|a: T, b| u32::from(a < b)),
        ScalarOp::Le => blocks.binary(|a: T, b| u32::from(a <= b)),
        _ => unreachable!("the IR checker refuses {op:?} of floats"),
    }
}

struct Accumulate<'a> {
    op: ReduceOp,
    dtype: DType,
    totals: &'a mut [u8],
    terms: &'a [u8],
}

impl Accumulate<'_> {
    #[inline(always)]
    fn with<T: Pod>(self, f: impl Fn(T, T) -> T) {
        for (total, &term) in cast_slice_mut(self.totals).iter_mut().zip(cast_slice(self.terms)) {
            *total = f(*total, term);
        }
    }

    #[inline(always)]
    fn floats<T: Float>(self) {
        match self.op {
            ReduceOp::Sum => self.with(T::add),
            ReduceOp::Min => self.with(T::minimum),
            ReduceOp::Max => self.with(T::maximum),
        }
    }
}

impl WithSimd for Accumulate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        match (self.dtype, self.op) {
            (DType::F32, _) => self.floats::<f32>(),
            (DType::F64, _) => self.floats::<f64>(),
            (_, ReduceOp::Sum) => self.with(i32::wrapping_add),
            (_, ReduceOp::Min) => self.with(i32::min),
            (_, ReduceOp::Max) => self.with(i32::max),
        }
    }
}
