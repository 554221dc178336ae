//! Rust's operators. Each gives a `Result`, and takes one on its right, so that a formula needs few `?`.

use super::{Array, Operand};
use crate::error::Result;
use std::ops;

macro_rules! binary_operators {
    ($($trait:ident $method:ident => $op:ident, literals $($literal:ty)*;)*) => {$(
        binary_operators!(@left Array, $trait $method $op $($literal)*);
        binary_operators!(@left &Array, $trait $method $op $($literal)*);
    )*};
    (@left $array:ty, $trait:ident $method:ident $op:ident $($literal:ty)*) => {
        impl<'a, Right: Into<Operand<'a>>> ops::$trait<Right> for $array {
            type Output = Result<Array>;

            fn $method(self, right: Right) -> Result<Array> {
                Array::$op(&self, right)
            }
        }

        impl ops::$trait<Result<Array>> for $array {
            type Output = Result<Array>;

            fn $method(self, right: Result<Array>) -> Result<Array> {
                Array::$op(&self, right?)
            }
        }

        $(impl ops::$trait<$array> for $literal {
            type Output = Result<Array>;

            fn $method(self, right: $array) -> Result<Array> {
                let left = Operand::from(self);
                Array::$op(&left.to_array(left.dtype().promote(right.dtype()), &right)?, right)
            }
        })*
    };
}

binary_operators! {
    Add add => add, literals f64 i32;
    Sub sub => sub, literals f64 i32;
    Mul mul => mul, literals f64 i32;
    Div div => div, literals f64 i32;
    Rem rem => rem, literals f64 i32;
    BitAnd bitand => and, literals bool;
    BitOr bitor => or, literals bool;
}

macro_rules! unary_operators {
    ($($trait:ident $method:ident for $array:ty;)*) => {$(
        impl ops::$trait for $array {
            type Output = Result<Array>;

            fn $method(self) -> Result<Array> {
                Array::$method(&self)
            }
        }
    )*};
}

unary_operators! {
    Neg neg for Array;
    Neg neg for &Array;
    Not not for Array;
    Not not for &Array;
}
