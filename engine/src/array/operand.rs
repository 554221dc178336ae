//! Arrays and literals as the operands of elementwise ops.

use super::Array;
use crate::error::Result;
use crate::graph::{DType, Scalar};
use std::borrow::Cow;

/// An array, or a literal number or bool. You pass those; this type is only their common name.
///
/// A literal has no dtype of its own. It is built at its partner's, from full precision. A float
/// literal with an integer or bool array gives f32, and an integer literal with a bool one i32.
#[derive(Clone, Debug)]
pub struct Operand<'a>(Kind<'a>);

#[derive(Clone, Debug)]
enum Kind<'a> {
    Array(Cow<'a, Array>),
    /// With the narrowest dtype that it may be given.
    Literal(f64, DType),
}

impl Operand<'_> {
    /// The least dtype in which an op on this can work.
    pub(super) fn dtype(&self) -> DType {
        match &self.0 {
            Kind::Array(array) => array.dtype(),
            Kind::Literal(_, narrowest) => *narrowest,
        }
    }

    /// Its value, if that is the same everywhere and known without computing.
    pub(super) fn known_value(&self) -> Option<f64> {
        match &self.0 {
            Kind::Array(array) => array.constant_value().map(|value| value.to_f64(array.dtype())),
            Kind::Literal(value, _) => Some(*value),
        }
    }

    pub(super) fn to_array(&self, dtype: DType, partner: &Array) -> Result<Array> {
        match &self.0 {
            Kind::Array(array) => array.cast(dtype),
            Kind::Literal(value, _) => {
                Ok(Array::constant(Scalar::from_f64(*value, dtype), dtype, &[], partner.device()))
            }
        }
    }
}

impl<'a> From<&'a Array> for Operand<'a> {
    fn from(array: &'a Array) -> Self {
        Self(Kind::Array(Cow::Borrowed(array)))
    }
}

impl From<Array> for Operand<'_> {
    fn from(array: Array) -> Self {
        Self(Kind::Array(Cow::Owned(array)))
    }
}

macro_rules! literals {
    ($($type:ty => $narrowest:ident),*) => {$(
        impl From<$type> for Operand<'_> {
            fn from(value: $type) -> Self {
                Self(Kind::Literal(value.into(), DType::$narrowest))
            }
        }
    )*};
}

literals!(bool => Bool, i32 => I32, f32 => F32, f64 => F32);
