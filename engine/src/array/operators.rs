//! Rust's operators. Each gives a `Result`, and takes one on its right, so that a formula needs few `?`.

use super::{Array, Operand, operand};
use crate::error::Result;
use crate::graph::Class;
use std::ops;

macro_rules! binary_operators {
    ($($trait:ident $method:ident => $op:ident, $least:ident, literals $($literal:ty)*;)*) => {$(
        binary_operators!(@left Array, $trait $method $op $least $($literal)*);
        binary_operators!(@left &Array, $trait $method $op $least $($literal)*);
    )*};
    (@left $array:ty, $trait:ident $method:ident $op:ident $least:ident $($literal:ty)*) => {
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
                let dtype = operand::common_dtype(&[left.clone(), right.clone().into()]).at_least(Class::$least);
                Array::$op(&left.to_array(stringify!($op), dtype, right.device())?, right)
            }
        })*
    };
}

binary_operators! {
    Add add => add, Integer, literals f64 i32;
    Sub sub => sub, Integer, literals f64 i32;
    Mul mul => mul, Integer, literals f64 i32;
    Div div => div, Float, literals f64 i32;
    Rem rem => rem, Integer, literals f64 i32;
    BitAnd bitand => and, Bool, literals bool;
    BitOr bitor => or, Bool, literals bool;
    BitXor bitxor => xor, Bool, literals bool;
    Shl shl => shift_left, Integer, literals i32;
    Shr shr => shift_right, Integer, literals i32;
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
