//! Each scalar op as a loop over blocks. The loops are plain Rust, which the compiler vectorises
//! once for each instruction set; the best one that the processor has is chosen at run time.

use super::integer::Integer;
use super::maths::Float;
use crate::graph::{DType, ReduceOp, ScalarOp};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};
use pulp::{Arch, Simd, WithSimd};
use std::num::Wrapping;
use std::ops::{BitAnd, BitXor, Neg};
use std::sync::LazyLock;

/// A row is totalled in this many interleaved parts, on every instruction set.
const LANES: usize = 32;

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

/// Whether [`apply`] takes an operand of this op that has not been spread: see [`spread`].
pub fn spreads(op: ScalarOp, dtype: DType) -> bool {
    matches!(op, ScalarOp::Add | ScalarOp::Sub | ScalarOp::Mul | ScalarOp::Div) && dtype.is_float()
}

/// `dtypes` are the op's working dtype and that of its result.
#[inline]
pub fn apply(op: ScalarOp, (dtype, result): (DType, DType), operands: &[&[u8]], out: &mut [u8]) {
    match op {
        ScalarOp::Call(function) => function.run(dtype == DType::F64, operands, out),
        ScalarOp::Bitcast => out.copy_from_slice(operands[0]),
        _ => ARCH.dispatch(Apply { op, dtype, result, blocks: Blocks { operands, out } }),
    }
}

/// `totals[i] = op(totals[i], terms[i])`, for as many as there are terms.
pub fn accumulate(op: ReduceOp, dtype: DType, totals: &mut [u8], terms: &[u8]) {
    ARCH.dispatch(Accumulate { op, dtype, totals, terms, row_len: None });
}

/// As [`accumulate`], with the total of a row of terms for each.
pub fn accumulate_rows(op: ReduceOp, dtype: DType, totals: &mut [u8], terms: &[u8], len: usize) {
    ARCH.dispatch(Accumulate { op, dtype, totals, terms, row_len: Some(len) });
}

/// Makes them the totals of no terms.
pub fn clear(op: ReduceOp, dtype: DType, totals: &mut [u8]) {
    spread(dtype, &bytemuck::bytes_of(&op.identity(dtype).0)[..dtype.width()], totals);
}

/// Cuts `out` into equal rows, and fills each with one of the values.
pub fn spread(dtype: DType, values: &[u8], out: &mut [u8]) {
    struct Spread<'a>(DType, &'a [u8], &'a mut [u8]);
    impl WithSimd for Spread<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) {
            #[inline(always)]
            fn fill<T: Pod>(values: &[u8], out: &mut [u8]) {
                let len = out.len() / values.len();
                let rows = cast_slice_mut::<u8, T>(out).chunks_mut(len);
                for (row, &value) in rows.zip(cast_slice(values)) {
                    row.fill(value);
                }
            }
            match self.0.width() {
                1 => fill::<u8>(self.1, self.2),
                2 => fill::<u16>(self.1, self.2),
                4 => fill::<u32>(self.1, self.2),
                _ => fill::<u64>(self.1, self.2),
            }
        }
    }
    ARCH.dispatch(Spread(dtype, values, out));
}

struct Blocks<'a> {
    operands: &'a [&'a [u8]],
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

    /// Either operand may have only one element for each row.
    #[inline(always)]
    fn arithmetic<T: Pod>(self, f: impl Fn(T, T) -> T) {
        let [a, b] = [self.operands[0], self.operands[1]];
        if b.len() < self.out.len() {
            self.by_rows(a, b, f);
        } else if a.len() < self.out.len() {
            self.by_rows(b, a, |b, a| f(a, b));
        } else {
            self.binary(f);
        }
    }

    #[inline(always)]
    fn by_rows<T: Pod>(self, full: &[u8], per_row: &[u8], f: impl Fn(T, T) -> T) {
        let len = self.out.len() / per_row.len();
        let (out, full) = (cast_slice_mut::<u8, T>(self.out), cast_slice::<u8, T>(full));
        // Zipped chunks would cost several divisions, and a call.
        for (row, &single) in cast_slice::<u8, T>(per_row).iter().enumerate() {
            for (out, &x) in out[row * len..][..len].iter_mut().zip(&full[row * len..]) {
                *out = f(x, single);
            }
        }
    }

    #[inline(always)]
    fn divide<T: Float>(self) {
        let reciprocal = match cast_slice::<u8, T>(self.operands[1]) {
            &[divisor] => divisor.exact_reciprocal(),
            _ => None,
        };
        match reciprocal {
            Some(reciprocal) => self.unary(|x: T| x * reciprocal),
            None => self.arithmetic(T::div),
        }
    }

    /// By masks, since a compiler makes a branch of an `if` between two loads.
    #[inline(always)]
    fn select<T: Pod + From<u8>>(self)
    where
        Wrapping<T>: Neg<Output = Wrapping<T>> + BitAnd<Output = Wrapping<T>>,
        Wrapping<T>: BitXor<Output = Wrapping<T>>,
    {
        let [conditions, yes, no] = [0, 1, 2].map(|n| self.operands[n]);
        let choices = cast_slice::<u8, T>(yes).iter().zip(cast_slice::<u8, T>(no));
        let rows = conditions.iter().zip(choices);
        for (out, (&condition, (&yes, &no))) in cast_slice_mut(self.out).iter_mut().zip(rows) {
            let [holds, yes, no] = [T::from(condition), yes, no].map(Wrapping);
            *out = (no ^ ((yes ^ no) & -holds)).0;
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
            (ScalarOp::Select, _) => match dtype.width() {
                1 => blocks.select::<u8>(),
                2 => blocks.select::<u16>(),
                4 => blocks.select::<u32>(),
                _ => blocks.select::<u64>(),
            },
            (ScalarOp::Cast, _) => cast(dtype, result, blocks),
            (ScalarOp::CountOnes, _) => blocks.unary(u32::count_ones),
            (_, DType::Bool) => logic(op, blocks),
            (_, DType::I32) => integer::<i32>(op, blocks),
            (_, DType::U32) => integer::<u32>(op, blocks),
            (_, DType::I64) => integer::<i64>(op, blocks),
            (_, DType::U64) => integer::<u64>(op, blocks),
            (_, DType::F32) => float::<f32, S>(op, blocks),
            _ => float::<f64, S>(op, blocks),
        }
    }
}

#[inline(always)]
fn cast(from: DType, to: DType, blocks: Blocks) {
    macro_rules! cast_from {
        ($type:ty) => {
            match to {
                DType::Bool => blocks.unary(|x: $type| u8::from(x != <$type>::default())),
                DType::I32 => blocks.unary(|x: $type| x as i32),
                DType::U32 => blocks.unary(|x: $type| x as u32),
                DType::I64 => blocks.unary(|x: $type| x as i64),
                DType::U64 => blocks.unary(|x: $type| x as u64),
                DType::F32 => blocks.unary(|x: $type| x as f32),
                _ => blocks.unary(|x: $type| x as f64),
            }
        };
    }
    match (from, to) {
        (_, DType::I8 | DType::U8) => blocks.unary(|x: u32| x as u8),
        (_, DType::I16 | DType::U16) => blocks.unary(|x: u32| x as u16),
        (_, DType::F16) => blocks.unary(f16::from_f32_const),
        (_, DType::BF16) => blocks.unary(bf16::from_f32),
        (DType::I8, _) => blocks.unary(|x: i8| i32::from(x)),
        (DType::I16, _) => blocks.unary(|x: i16| i32::from(x)),
        (DType::U16, _) => blocks.unary(|x: u16| u32::from(x)),
        (DType::F16, _) => blocks.unary(f16::to_f32_const),
        (DType::BF16, _) => blocks.unary(|x: u16| u32::from(x) << 16),
        (DType::Bool | DType::U8, _) => cast_from!(u8),
        (DType::I32, _) => cast_from!(i32),
        (DType::U32, _) => cast_from!(u32),
        (DType::I64, _) => cast_from!(i64),
        (DType::U64, _) => cast_from!(u64),
        (DType::F32, _) => cast_from!(f32),
        _ => cast_from!(f64),
    }
}

/// Bools are the bytes 0 and 1.
#[inline(always)]
fn logic(op: ScalarOp, blocks: Blocks) {
    match op {
        ScalarOp::Not => blocks.unary(|x: u8| x ^ 1),
        ScalarOp::And => blocks.binary(|a: u8, b| a & b),
        ScalarOp::Or => blocks.binary(|a: u8, b| a | b),
        ScalarOp::Xor => blocks.binary(|a: u8, b| a ^ b),
        _ => unreachable!("the IR checker refuses {op:?} of bools"),
    }
}

#[inline(always)]
fn integer<T: Integer>(op: ScalarOp, blocks: Blocks) {
    match op {
        ScalarOp::Neg => blocks.unary(T::neg),
        ScalarOp::Abs => blocks.unary(T::abs),
        ScalarOp::Not => blocks.unary(T::not),
        ScalarOp::Add => blocks.binary(T::add),
        ScalarOp::Sub => blocks.binary(T::sub),
        ScalarOp::Mul => blocks.binary(T::mul),
        ScalarOp::Div => blocks.binary(|a: T, b| a.floored_division(b).0),
        ScalarOp::Rem => blocks.binary(|a: T, b| a.floored_division(b).1),
        ScalarOp::Minimum => blocks.binary(T::min),
        ScalarOp::Maximum => blocks.binary(T::max),
        ScalarOp::And => blocks.binary(T::bitand),
        ScalarOp::Or => blocks.binary(T::bitor),
        ScalarOp::Xor => blocks.binary(T::bitxor),
        ScalarOp::ShiftLeft => blocks.binary(T::shift_left),
        ScalarOp::ShiftRight => blocks.binary(T::shift_right),
        ScalarOp::Eq => blocks.binary(|a: T, b| u8::from(a == b)),
        ScalarOp::Lt => blocks.binary(|a: T, b| u8::from(a < b)),
        ScalarOp::Le => blocks.binary(|a: T, b| u8::from(a <= b)),
        _ => unreachable!("the IR checker refuses {op:?} of integers"),
    }
}

#[inline(always)]
fn float<T: Float, S: Simd>(op: ScalarOp, blocks: Blocks) {
    match op {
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
        ScalarOp::IsNan => blocks.unary(|x: T| u8::from(x.is_nan())),
        ScalarOp::NanPayload => blocks.unary(T::nan_payload),
        ScalarOp::Add => blocks.arithmetic(T::add),
        ScalarOp::Sub => blocks.arithmetic(T::sub),
        ScalarOp::Mul => blocks.arithmetic(T::mul),
        ScalarOp::Div => blocks.divide::<T>(),
        ScalarOp::Rem => blocks.binary(T::floored_rem),
        ScalarOp::Pow => blocks.binary(T::pow),
        ScalarOp::Minimum => blocks.binary(T::minimum),
        ScalarOp::Maximum => blocks.binary(T::maximum),
        ScalarOp::Eq => blocks.binary(|a: T, b| u8::from(a == b)),
        ScalarOp::Lt => blocks.binary(|a: T, b| u8::from(a < b)),
        ScalarOp::Le => blocks.binary(|a: T, b| u8::from(a <= b)),
        _ => unreachable!("the IR checker refuses {op:?} of floats"),
    }
}

struct Accumulate<'a> {
    op: ReduceOp,
    dtype: DType,
    totals: &'a mut [u8],
    terms: &'a [u8],
    row_len: Option<usize>,
}

impl Accumulate<'_> {
    #[inline(always)]
    fn with<T: Pod>(self, f: impl Fn(T, T) -> T) {
        let (totals, terms) = (cast_slice_mut::<u8, T>(self.totals), cast_slice(self.terms));
        let Some(len) = self.row_len else {
            for (total, &term) in totals.iter_mut().zip(terms) {
                *total = f(*total, term);
            }
            return;
        };
        for (total, row) in totals.iter_mut().zip(terms.chunks(len)) {
            let (chunks, rest) = row.as_chunks::<LANES>();
            if let Some((&(mut lanes), chunks)) = chunks.split_first() {
                for chunk in chunks {
                    for lane in 0..LANES {
                        lanes[lane] = f(lanes[lane], chunk[lane]);
                    }
                }
                for level in (0..LANES.ilog2()).rev() {
                    for lane in 0..1 << level {
                        lanes[lane] = f(lanes[lane], lanes[lane + (1 << level)]);
                    }
                }
                *total = f(*total, lanes[0]);
            }
            for &term in rest {
                *total = f(*total, term);
            }
        }
    }

    /// The compiler then finds lanes of its own, and would fill ours by gathering.
    #[inline(always)]
    fn in_any_order<T: Pod>(self, f: impl Fn(T, T) -> T) {
        let Some(len) = self.row_len else { return self.with(f) };
        let rows = cast_slice(self.terms).chunks(len);
        for (total, row) in cast_slice_mut::<u8, T>(self.totals).iter_mut().zip(rows) {
            *total = row.iter().copied().fold(*total, &f);
        }
    }

    #[inline(always)]
    fn integers<T: Integer>(self) {
        match self.op {
            ReduceOp::Sum => self.in_any_order(T::add),
            ReduceOp::Min => self.in_any_order(T::min),
            ReduceOp::Max => self.in_any_order(T::max),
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
        match self.dtype {
            DType::I32 => self.integers::<i32>(),
            DType::U32 => self.integers::<u32>(),
            DType::I64 => self.integers::<i64>(),
            DType::U64 => self.integers::<u64>(),
            DType::F32 => self.floats::<f32>(),
            _ => self.floats::<f64>(),
        }
    }
}
