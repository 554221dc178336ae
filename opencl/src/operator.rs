//! C's operators on numbers.

use crate::scalar::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Comma,
}

use Binary::*;

/// From the loosest to the tightest.
const LEVELS: [&[(&str, Binary)]; 11] = [
    &[(",", Comma)],
    &[("||", Or)],
    &[("&&", And)],
    &[("|", BitOr)],
    &[("^", BitXor)],
    &[("&", BitAnd)],
    &[("==", Equal), ("!=", NotEqual)],
    &[("<", Less), ("<=", LessEqual), (">", Greater), (">=", GreaterEqual)],
    &[("<<", ShiftLeft), (">>", ShiftRight)],
    &[("+", Add), ("-", Subtract)],
    &[("*", Multiply), ("/", Divide), ("%", Remainder)],
];

fn table() -> impl Iterator<Item = (&'static str, Binary, usize)> {
    let levels = LEVELS.into_iter().enumerate();
    levels.flat_map(|(level, ops)| ops.iter().map(move |&(symbol, op)| (symbol, op, level)))
}

impl Binary {
    /// With its precedence, which is 0 for the comma.
    pub fn named(text: &str) -> Option<(Self, usize)> {
        table().find(|entry| entry.0 == text).map(|(_, op, level)| (op, level))
    }

    pub fn symbol(self) -> &'static str {
        table().find(|entry| entry.1 == self).expect("every operator is listed").0
    }

    pub fn compares(self) -> bool {
        matches!(self, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual)
    }

    pub fn divides(self) -> bool {
        matches!(self, Divide | Remainder)
    }

    pub fn shifts(self) -> bool {
        matches!(self, ShiftLeft | ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        self.shifts() || matches!(self, Remainder | BitAnd | BitXor | BitOr)
    }

    /// The type to which both operands are converted.
    pub fn operand_type(self, left: Scalar, right: Scalar) -> Scalar {
        if self.shifts() { left.promoted() } else { left.common(right) }
    }
}
