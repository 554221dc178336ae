//! Operators on values.

use super::Lowering;
use super::types::as_pointer;
use crate::error::{Position, Result, bail};
use crate::operator::{Binary, Unary};
use crate::scalar::Scalar::{self, Bool, Int, Long, UInt};
use crate::value::{Number, Pointer, Value};

impl Lowering<'_> {
    /// As a `bool`.
    pub fn truth(&mut self, value: &Value, at: Position) -> Result<Number> {
        match value {
            Value::Number(number) => Ok(self.named(number.to(Bool))),
            Value::Pointer(pointer) => Ok(self.named(pointer.array.to(Bool))),
            Value::Void => bail!(at, "a condition cannot be `void`"),
        }
    }

    pub fn unary(&mut self, op: Unary, operand: Value, at: Position) -> Result<Number> {
        let operand = match op {
            Unary::Not => self.truth(&operand, at)?,
            _ => self.as_number(operand, at)?,
        };
        let ty = operand.ty().promoted();
        Ok(match (op, operand.to(ty)) {
            (Unary::Complement, _) if ty.is_float() => bail!(at, "`~` cannot take `{ty}`"),
            (_, Number::Known(value)) => Number::Known(value.unary(op)),
            (Unary::Plus, promoted) => promoted,
            (Unary::Not, _) => self.computed(Bool, format!("!{operand}")).to(Int),
            (Unary::Minus, x) => self.computed(ty, format!("neg_{}({x})", ty.register())),
            (Unary::Complement, x) => self.computed(ty, format!("~{x}")),
        })
    }

    /// Any operator but `&&`, `||` and the comma.
    pub fn binary(
        &mut self,
        op: Binary,
        left: &Value,
        right: &Value,
        at: Position,
    ) -> Result<Value> {
        let is_integer = |number: &Number| !number.ty().is_float();
        let result = match (op, left, right) {
            (_, Value::Number(a), Value::Number(b)) => {
                let is_allowed = !op.needs_integers() || (is_integer(a) && is_integer(b));
                is_allowed.then(|| Value::Number(self.arithmetic(op, a, b)))
            }
            (Binary::Add | Binary::Subtract, Value::Pointer(pointer), Value::Number(count))
            | (Binary::Add, Value::Number(count), Value::Pointer(pointer)) => {
                is_integer(count).then(|| Value::Pointer(self.moved(pointer, op, count)))
            }
            (_, Value::Pointer(pointer), _) | (_, _, Value::Pointer(pointer)) => {
                let [a, b] = [left, right].map(|side| as_pointer(side, &pointer.pointee));
                a.zip(b).and_then(|(a, b)| self.between(op, &a, &b)).map(Value::Number)
            }
            _ => None,
        };
        result.ok_or_else(|| {
            let (left, right) = (left.type_name(), right.type_name());
            at.error(format!("`{}` cannot take `{left}` and `{right}`", op.symbol()))
        })
    }

    pub fn moved(&mut self, pointer: &Pointer, op: Binary, count: &Number) -> Pointer {
        let mut distance = count.to(UInt);
        if pointer.pointee.len() > 1 {
            let stride = Number::integer(UInt, pointer.pointee.len());
            distance = self.arithmetic(Binary::Multiply, &distance, &stride);
        }
        let offset = match (op, pointer.offset.known_integer()) {
            (Binary::Add, Some(0)) => self.named(distance),
            _ => self.arithmetic(op, &pointer.offset, &distance),
        };
        Pointer { offset, ..pointer.clone() }
    }

    fn between(&mut self, op: Binary, a: &Pointer, b: &Pointer) -> Option<Number> {
        // Signed, so that a loop may step to just before an array's start.
        let (from, to) = (a.offset.to(Int), b.offset.to(Int));
        Some(match op {
            Binary::Subtract => {
                let distance = self.arithmetic(op, &from, &to);
                let stride = Number::integer(Int, a.pointee.len());
                self.arithmetic(Binary::Divide, &distance, &stride).to(Long)
            }
            Binary::Equal | Binary::NotEqual => {
                let arrays = self.arithmetic(op, &a.array, &b.array);
                let offsets = self.arithmetic(op, &from, &to);
                let join = if op == Binary::Equal { Binary::BitAnd } else { Binary::BitOr };
                self.arithmetic(join, &arrays, &offsets)
            }
            _ if op.compares() => self.arithmetic(op, &from, &to),
            _ => return None,
        })
    }

    pub fn arithmetic(&mut self, op: Binary, left: &Number, right: &Number) -> Number {
        if let (Number::Known(a), Number::Known(b)) = (left, right) {
            return Number::Known(a.binary(op, *b));
        }
        let ty = op.operand_type(left.ty(), right.ty());
        // Work-item functions give 64 bits, in which division is slow and here needless.
        let fits_word = ty.bytes() == 8 && !ty.is_float() && left.is_word() && right.is_word();
        let working = if fits_word && (op.divides() || op.compares()) { UInt } else { ty };
        let (a, b) = (left.to(working), right.to(working));
        let code = match ty.is_float() {
            true => float_code(op, &a, &b),
            // C leaves it undefined, and WGSL refuses it even where it is never reached.
            false if op.divides() && b.known_integer() == Some(0) => return Number::integer(ty, 0),
            false => integer_code(op, &a, &b),
        };
        match op.compares() {
            true => self.computed(Bool, code).to(Int),
            false if ty == Scalar::Half => {
                self.computed(ty, Number::computed(Scalar::Float, code).to(ty))
            }
            false => self.computed(working, code).to(ty),
        }
    }
}

/// Through the maths library, since WGSL's operators may reassociate and ignore NaN.
fn float_code(op: Binary, a: &Number, b: &Number) -> String {
    let (function, a, b) = match op {
        Binary::Add => ("add", a, b),
        Binary::Subtract => ("sub", a, b),
        Binary::Multiply => ("mul", a, b),
        Binary::Divide => ("div", a, b),
        Binary::Less => ("lt", a, b),
        Binary::LessEqual => ("le", a, b),
        Binary::Greater => ("lt", b, a),
        Binary::GreaterEqual => ("le", b, a),
        Binary::Equal => ("eq", a, b),
        _ => ("!eq", a, b),
    };
    format!("{function}_{}({a}, {b})", a.ty().register())
}

fn integer_code(op: Binary, a: &Number, b: &Number) -> String {
    let (symbol, mask) = (op.symbol(), a.ty().bits() - 1);
    match (op, b.known_integer()) {
        (_, Some(count)) if op.shifts() => format!("{a} {symbol} {}u", count & i128::from(mask)),
        _ if op.shifts() => format!("{a} {symbol} ({} & {mask}u)", b.to(UInt)),
        // Vulkan leaves `%` undefined for negative operands.
        (Binary::Remainder, _) if a.ty().is_signed() => format!("{a} - {a} / {b} * {b}"),
        _ => format!("{a} {symbol} {b}"),
    }
}
