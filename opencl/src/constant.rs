//! Arithmetic at translation time. WGSL makes an error of a constant that overflows, where C wraps
//! or gives infinity, so no operation on constants alone is left to it.

use crate::operator::{Binary, Unary};
use crate::scalar::Scalar;

/// Always a value that its type can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Integer(Scalar, i128),
    Float(Scalar, f64),
}

impl Constant {
    /// Wraps.
    pub fn integer(ty: Scalar, value: i128) -> Self {
        let (least, greatest) = ty.range();
        Self::Integer(ty, value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least)
    }

    /// Rounds to the nearest.
    pub fn float(ty: Scalar, value: f64) -> Self {
        let rounded = match ty {
            Scalar::Half => nearest_half(value),
            Scalar::Float => f64::from(value as f32),
            _ => value,
        };
        Self::Float(ty, rounded)
    }

    pub fn truth(holds: bool) -> Self {
        Self::Integer(Scalar::Int, holds.into())
    }

    pub fn ty(self) -> Scalar {
        let (Self::Integer(ty, _) | Self::Float(ty, _)) = self;
        ty
    }

    pub fn is_true(self) -> bool {
        match self {
            Self::Integer(_, value) => value != 0,
            Self::Float(_, value) => value != 0.0,
        }
    }

    pub fn to(self, ty: Scalar) -> Self {
        match self {
            _ if ty == Scalar::Bool => Self::Integer(ty, self.is_true().into()),
            // Going through a double would round twice.
            Self::Integer(_, value) if ty == Scalar::Float => {
                Self::Float(ty, (value as f32).into())
            }
            Self::Integer(_, value) if ty.is_float() => Self::float(ty, value as f64),
            Self::Integer(_, value) => Self::integer(ty, value),
            Self::Float(_, value) if ty.is_float() => Self::float(ty, value),
            Self::Float(_, value) => {
                let (least, greatest) = ty.promoted().range();
                Self::integer(ty, (value as i128).clamp(least, greatest))
            }
        }
    }

    /// The caller has refused `~` of a float.
    pub fn unary(self, op: Unary) -> Self {
        match (op, self.to(self.ty().promoted())) {
            (Unary::Not, _) => Self::truth(!self.is_true()),
            (Unary::Minus, Self::Float(ty, value)) => Self::Float(ty, -value),
            (Unary::Minus, Self::Integer(ty, value)) => Self::integer(ty, -value),
            (Unary::Complement, Self::Integer(ty, value)) => Self::integer(ty, !value),
            (_, promoted) => promoted,
        }
    }

    /// The caller has refused floats where integers are needed. An integer divided by 0 gives 0.
    pub fn binary(self, op: Binary, right: Self) -> Self {
        let ty = op.operand_type(self.ty(), right.ty());
        match (op, self.to(ty), right.to(ty)) {
            (Binary::Comma, ..) => right,
            (Binary::And, ..) => Self::truth(self.is_true() && right.is_true()),
            (Binary::Or, ..) => Self::truth(self.is_true() || right.is_true()),
            (_, Self::Integer(_, a), Self::Integer(_, b)) => compared(op, a, b)
                .unwrap_or_else(|| Self::integer(ty, integer_result(op, a, b, ty.bits()))),
            // A double has enough bits that rounding its result again is rounding once.
            (Binary::Add, Self::Float(_, a), Self::Float(_, b)) => Self::float(ty, a + b),
            (Binary::Subtract, Self::Float(_, a), Self::Float(_, b)) => Self::float(ty, a - b),
            (Binary::Multiply, Self::Float(_, a), Self::Float(_, b)) => Self::float(ty, a * b),
            (_, Self::Float(_, a), Self::Float(_, b)) => {
                compared(op, a, b).unwrap_or_else(|| Self::float(ty, a / b))
            }
            _ => unreachable!("the operands have one type"),
        }
    }
}

fn compared<T: PartialOrd>(op: Binary, a: T, b: T) -> Option<Constant> {
    Some(Constant::truth(match op {
        Binary::Less => a < b,
        Binary::LessEqual => a <= b,
        Binary::Greater => a > b,
        Binary::GreaterEqual => a >= b,
        Binary::Equal => a == b,
        Binary::NotEqual => a != b,
        _ => return None,
    }))
}

fn integer_result(op: Binary, a: i128, b: i128, bits: u32) -> i128 {
    // OpenCL takes a shift's count modulo the width.
    let count = b as u32 % bits;
    match op {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.checked_div(b).unwrap_or(0),
        Binary::Remainder => a.checked_rem(b).unwrap_or(0),
        Binary::ShiftLeft => a << count,
        Binary::ShiftRight => a >> count,
        Binary::BitAnd => a & b,
        Binary::BitXor => a ^ b,
        _ => a | b,
    }
}

fn nearest_half(value: f64) -> f64 {
    if value.abs() >= 65520.0 {
        return f64::INFINITY.copysign(value);
    }
    let power_below = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    let spacing = power_below.max(1.0 / 16384.0) / 1024.0;
    (value / spacing).round_ties_even() * spacing
}
