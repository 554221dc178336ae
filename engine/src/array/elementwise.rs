//! Elementwise ops, with promotion and broadcasting.

use super::{Array, Operand};
use crate::error::{Result, bail, error};
use crate::graph::{
    DType, Dims, Layout, Primitive, Scalar, ScalarOp, broadcast_shapes, checked_len,
};
use smallvec::SmallVec;

/// Ops that promote their operands to at least a given dtype, and are then one primitive.
macro_rules! unary_ops {
    ($($(#[$doc:meta])* $name:ident: $op:ident, $least:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> Result<Self> {
            let operand = self.cast(self.dtype().promote(DType::$least))?;
            Self::map(stringify!($name), ScalarOp::$op, &[&operand])
        }
    )*};
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $name:ident: $op:ident $operands:tt, $least:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self> {
            let promoted = self.promoted(&other.into(), DType::$least)?;
            Self::map(stringify!($name), ScalarOp::$op, &$operands.map(|n: usize| &promoted[n]))
        }
    )*};
}

impl Array {
    unary_ops! {
        /// `-x`.
        neg: Neg, I32;
        /// The absolute value.
        abs: Abs, I32;
        /// The square root. Like `exp` and `log`, it takes integers and bools to f32.
        sqrt: Sqrt, F32;
        /// `e` to the power of each element.
        exp: Exp, F32;
        /// The natural logarithm.
        log: Log, F32;
        /// Whether each element is NaN.
        is_nan: IsNan, F32;
        /// The low 22 bits of each NaN, as i32, and 0 for each number. R's NA has 1954 there.
        nan_payload: NanPayload, F32;
        /// Logical not, of bools.
        not: Not, Bool;
    }

    binary_ops! {
        /// `self + other`. Like all arithmetic, it takes bools to i32, which wraps.
        add: Add [0, 1], I32;
        /// `self - other`.
        sub: Sub [0, 1], I32;
        /// `self * other`.
        mul: Mul [0, 1], I32;
        /// `self / other`. Integers give f32; see also [`Array::floor_div`].
        div: Div [0, 1], F32;
        /// The remainder of [`Array::floor_div`], which has the sign of `other`.
        rem: Rem [0, 1], I32;
        /// The lesser of each pair, or NaN if either is.
        minimum: Minimum [0, 1], I32;
        /// The greater of each pair, or NaN if either is.
        maximum: Maximum [0, 1], I32;
        /// `self == other`. Every comparison with NaN is false, but for `ne`.
        eq: Eq [0, 1], I32;
        /// `self < other`.
        lt: Lt [0, 1], I32;
        /// `self <= other`.
        le: Le [0, 1], I32;
        /// `self > other`.
        gt: Lt [1, 0], I32;
        /// `self >= other`.
        ge: Le [1, 0], I32;
        /// Logical and, of bools.
        and: And [0, 1], Bool;
        /// Logical or, of bools.
        or: Or [0, 1], Bool;
    }

    /// `self != other`.
    pub fn ne<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self> {
        let [a, b] = self.promoted(&other.into(), DType::I32)?;
        Self::map("ne", ScalarOp::Eq, &[&a, &b])?.not()
    }

    /// `self` to the power of `exponent`, with the special cases of C's `pow`. Integers give f32.
    pub fn pow<'a>(&self, exponent: impl Into<Operand<'a>>) -> Result<Self> {
        let exponent = exponent.into();
        let [base, power] = self.promoted(&exponent, DType::F32)?;
        if exponent.known_value() == Some(2.0) {
            let base = base.broadcast_to(&Self::common_shape("pow", &[&base, &power])?)?;
            return base.mul(&base);
        }
        Self::map("pow", ScalarOp::Pow, &[&base, &power])
    }

    /// The exact quotient, rounded down. For integers a divisor of 0 gives 0.
    pub fn floor_div<'a>(&self, other: impl Into<Operand<'a>>) -> Result<Self> {
        let [a, b] = self.promoted(&other.into(), DType::I32)?;
        let quotient = Self::map("floor_div", ScalarOp::Div, &[&a, &b])?;
        if !quotient.dtype().is_float() {
            return Ok(quotient);
        }
        // 1 / 0.1 rounds up to 10, though 0.1 is a little more than a tenth. The remainder is exact,
        // so the quotient less its share is within rounding of the right whole number.
        let rest = a.rem(&b)?;
        let share = rest.div(&b)?;
        let share = share.is_nan()?.select(rest.eq(&b)?, &share)?;
        let nearly_whole = quotient.sub(share)?;
        let below = nearly_whole.floor()?;
        below.add(nearly_whole.sub(&below)?.gt(0.5)?)
    }

    /// The greatest whole number that is not above each element.
    pub fn floor(&self) -> Result<Self> {
        if self.dtype().is_float() {
            Self::map("floor", ScalarOp::Floor, &[self])
        } else {
            Ok(self.clone())
        }
    }

    /// The least whole number that is not below each element.
    pub fn ceil(&self) -> Result<Self> {
        if self.dtype().is_float() { self.neg()?.floor()?.neg() } else { Ok(self.clone()) }
    }

    /// `if_true` where this bool array is true, and `if_false` elsewhere.
    pub fn select<'a>(
        &self,
        if_true: impl Into<Operand<'a>>,
        if_false: impl Into<Operand<'a>>,
    ) -> Result<Self> {
        if self.dtype() != DType::Bool {
            bail!(DType, "select: the condition must be bool, not {}", self.dtype());
        }
        let (if_true, if_false) = (if_true.into(), if_false.into());
        let dtype = if_true.dtype().promote(if_false.dtype());
        let (if_true, if_false) = (if_true.to_array(dtype, self)?, if_false.to_array(dtype, self)?);
        Self::map("select", ScalarOp::Select, &[self, &if_true, &if_false])
    }

    /// Converts to another dtype. Floats go to i32 toward zero, saturating, with NaN as 0. Anything
    /// but zero is true.
    pub fn cast(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        if let Some(value) = self.constant_value() {
            let value = Scalar::from_f64(value.to_f64(self.dtype()), dtype);
            return Ok(Self::constant(value, dtype, self.shape(), self.device()));
        }
        Self::map_to("cast", ScalarOp::Cast, &[self], dtype)
    }

    /// The same values in a row-major node of their own.
    pub(super) fn copy(&self) -> Result<Self> {
        let (input, layout) =
            ([(self, self.layout.row_major_access())], Layout::row_major(self.shape()));
        Self::pending(Primitive::Map(ScalarOp::Cast), input, self.dtype(), layout, self.device())
    }

    fn promoted(&self, other: &Operand, least: DType) -> Result<[Self; 2]> {
        let dtype = self.dtype().promote(other.dtype()).promote(least);
        Ok([self.cast(dtype)?, other.to_array(dtype, self)?])
    }

    fn map(name: &str, op: ScalarOp, operands: &[&Self]) -> Result<Self> {
        let dtypes: SmallVec<[DType; 3]> = operands.iter().map(|operand| operand.dtype()).collect();
        let dtype = dtypes[dtypes.len() - 1];
        if !op.is_well_typed(&dtypes, op.result(dtype)) {
            bail!(DType, "{name}: it takes bool arrays, not {dtype}");
        }
        Self::map_to(name, op, operands, op.result(dtype))
    }

    fn map_to(name: &str, op: ScalarOp, operands: &[&Self], dtype: DType) -> Result<Self> {
        let shape = Self::common_shape(name, operands)?;
        let layouts: SmallVec<[Layout; 3]> = (operands.iter())
            .map(|operand| operand.layout.broadcast(&shape).expect("it is their common shape"))
            .collect();

        // The result lies in memory as its operands do, so `t(x) * 2` reads and writes in order.
        let mut orders =
            layouts.iter().filter(|layout| !layout.is_broadcast()).map(Layout::memory_order);
        let agreed = orders.next().filter(|order| orders.all(|other| other == *order));
        let order = agreed.unwrap_or_else(|| (0..shape.len()).collect());

        let inputs =
            operands.iter().zip(&layouts).map(|(&input, layout)| (input, layout.access(&[&order])));
        let layout = Layout::in_order(&shape, order.iter().copied());
        Self::pending(Primitive::Map(op), inputs, dtype, layout, operands[0].device())
    }

    /// The shape of an elementwise result, or an error if the operands cannot meet.
    fn common_shape(name: &str, operands: &[&Self]) -> Result<Dims> {
        let mut shape = Dims::new();
        for operand in operands {
            operands[0].check_same_device(name, operand)?;
            shape = broadcast_shapes(&shape, operand.shape()).ok_or_else(|| {
                let shapes: Vec<_> = operands.iter().map(|x| format!("{:?}", x.shape())).collect();
                error!(Shape, "{name}: shapes {} do not broadcast", shapes.join(" and "))
            })?;
        }
        checked_len(name, &shape)?;
        Ok(shape)
    }
}
