//! Expressions.

use super::types::Type;
use super::{Lowering, Place};
use crate::error::{Position, Result, bail, refuse};
use crate::operator::Binary;
use crate::scalar::Scalar::{Bool, Int, ULong};
use crate::syntax::{Expr, ExprKind, Link};
use crate::value::{Number, Pointee, Pointer, Value};

const POINTER_BYTES: u32 = 8;

impl Lowering<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        let place = self.place(expr)?;
        Ok(self.read(&place, expr.at))
    }

    pub fn as_number(&self, value: Value, at: Position) -> Result<Number> {
        match value {
            Value::Number(number) => Ok(number),
            other => bail!(at, "expected a number, but this is `{}`", other.type_name()),
        }
    }

    pub fn number(&mut self, expr: &Expr) -> Result<Number> {
        let value = self.value(expr)?;
        self.as_number(value, expr.at)
    }

    pub fn integer(&mut self, expr: &Expr) -> Result<Number> {
        let number = self.number(expr)?;
        if number.ty().is_float() {
            bail!(expr.at, "expected an integer, but this is `{}`", number.ty());
        }
        Ok(number)
    }

    pub fn pointer(&mut self, expr: &Expr) -> Result<Pointer> {
        match self.value(expr)? {
            Value::Pointer(pointer) => Ok(pointer),
            other => bail!(expr.at, "expected a pointer, but this is `{}`", other.type_name()),
        }
    }

    pub fn condition(&mut self, expr: &Expr) -> Result<Number> {
        let value = self.value(expr)?;
        self.truth(&value, expr.at)
    }

    fn place(&mut self, expr: &Expr) -> Result<Place> {
        let at = expr.at;
        let value = match &*expr.kind {
            ExprKind::Name(name) => {
                let found = self.find(name).cloned();
                return found.ok_or_else(|| at.error(format!("no variable is named `{name}`")));
            }
            ExprKind::Dereference(pointer) => return self.pointer(pointer).map(Place::Memory),
            ExprKind::Index(base, index) => return self.element(base, index).map(Place::Memory),
            ExprKind::Literal { value, .. } => Ok(Value::Number(Number::Known(*value))),
            ExprKind::Unary(op, operand) => {
                self.value(operand).and_then(|x| self.unary(*op, x, at)).map(Value::Number)
            }
            ExprKind::Cast(ty, operand) => self.value(operand).and_then(|x| self.cast(&x, ty, at)),
            ExprKind::AddressOf(operand) => self.address(operand),
            ExprKind::Step { op, target, is_postfix } => self.step(*op, target, *is_postfix),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value, at),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::Conditional(condition, yes, no) => self.conditional(condition, yes, no, at),
            ExprKind::Call(name, arguments) => self.call(name, arguments, at),
            ExprKind::SizeOf(operand) => self.size_of(operand),
            ExprKind::SizeOfType(ty) if ty.is_pointer => size(Some(POINTER_BYTES), at),
            ExprKind::SizeOfType(ty) => size(ty.scalar.map(|ty| ty.bytes()), at),
        };
        value.map(Place::Value)
    }

    fn element(&mut self, base: &Expr, index: &Expr) -> Result<Pointer> {
        let (pointer, count) = (self.pointer(base)?, self.integer(index)?);
        Ok(self.moved(&pointer, Binary::Add, &count))
    }

    fn address(&mut self, operand: &Expr) -> Result<Value> {
        match self.place(operand)? {
            Place::Memory(pointer) => Ok(Value::Pointer(pointer)),
            Place::Variable { ty: Type::Pointer(..), .. } | Place::Value(Value::Pointer(_)) => {
                refuse!(operand.at, "a pointer to a pointer")
            }
            _ => bail!(operand.at, "`&` takes a variable of this function, or an element"),
        }
    }

    fn step(&mut self, op: Binary, target: &Expr, is_postfix: bool) -> Result<Value> {
        let place = self.place(target)?;
        let before = self.read(&place, target.at);
        let after = self.binary(op, &before, &Value::Number(Number::integer(Int, 1)), target.at)?;
        let after = self.write(&place, &after, target.at)?;
        Ok(if is_postfix { before } else { after })
    }

    fn assignment(
        &mut self,
        op: Option<Binary>,
        target: &Expr,
        value: &Expr,
        at: Position,
    ) -> Result<Value> {
        let (place, mut value) = (self.place(target)?, self.value(value)?);
        if let Some(op) = op {
            let before = self.read(&place, at);
            value = self.binary(op, &before, &value, at)?;
        }
        self.write(&place, &value, at)
    }

    fn chain(&mut self, first: &Expr, links: &[Link]) -> Result<Value> {
        let mut left = self.value(first)?;
        for link in links {
            left = match link.op {
                Binary::And | Binary::Or => Value::Number(self.short_circuit(&left, link)?.to(Int)),
                Binary::Comma => self.value(&link.operand)?,
                op => self
                    .value(&link.operand)
                    .and_then(|right| self.binary(op, &left, &right, link.at))?,
            };
        }
        Ok(left)
    }

    fn short_circuit(&mut self, left: &Value, link: &Link) -> Result<Number> {
        let left = self.truth(left, link.at)?;
        let (mut lines, right) = self.apart(link.at, |this| this.condition(&link.operand))?;
        let is_and = link.op == Binary::And;
        Ok(match &left {
            Number::Known(known) if known.is_true() != is_and => left,
            Number::Known(_) => {
                self.body.lines.extend(lines);
                right
            }
            Number::Computed { .. } => {
                let result = self.new_variable("truth", "bool");
                self.line(format!("{result} = {left};"));
                lines.push(format!("{result} = {right};"));
                self.place_block(&format!("if {}{left}", if is_and { "" } else { "!" }), lines);
                self.computed(Bool, result)
            }
        })
    }

    fn conditional(
        &mut self,
        condition: &Expr,
        yes: &Expr,
        no: &Expr,
        at: Position,
    ) -> Result<Value> {
        let condition = self.condition(condition)?;
        let arms =
            [self.apart(at, |this| this.value(yes))?, self.apart(at, |this| this.value(no))?];
        let ty = match (&arms[0].1, &arms[1].1) {
            (Value::Void, _) | (_, Value::Void) => None,
            (Value::Number(a), Value::Number(b)) => Some(Type::Number(a.ty().common(b.ty()))),
            (Value::Pointer(pointer), _) | (_, Value::Pointer(pointer)) => {
                let pointee = Pointee { space: None, ..pointer.pointee.clone() };
                Some(Type::Pointer(pointee, self.lowered.flow.node(at)?))
            }
        };
        if let Number::Known(known) = condition {
            let [yes, no] = arms;
            let (lines, value) = if known.is_true() { yes } else { no };
            self.body.lines.extend(lines);
            return ty.map_or(Ok(Value::Void), |ty| self.assigned(&value, &ty, at));
        }
        let result = ty.map(|ty| Place::Variable {
            wgsl_name: self.new_variable("chosen", ty.wgsl()),
            ty,
            is_const: false,
        });
        for (header, (lines, value)) in [&format!("if {condition}"), "else"].into_iter().zip(arms) {
            self.block(header, at, |this| {
                this.body.lines = lines;
                result.iter().try_for_each(|result| this.write(result, &value, at).map(drop))
            })?;
        }
        Ok(result.map_or(Value::Void, |result| self.read(&result, at)))
    }

    fn size_of(&mut self, operand: &Expr) -> Result<Value> {
        let bytes = match self.apart(operand.at, |this| this.place(operand))?.1 {
            Place::Memory(Pointer { pointee, .. }) => Some(pointee.len() * pointee.scalar.bytes()),
            Place::Variable { ty: Type::Number(ty), .. } => Some(ty.bytes()),
            Place::Value(Value::Number(number)) => Some(number.ty().bytes()),
            Place::Value(Value::Void) => None,
            _ => Some(POINTER_BYTES),
        };
        size(bytes, operand.at)
    }
}

fn size(bytes: Option<u32>, at: Position) -> Result<Value> {
    let bytes = bytes.ok_or_else(|| at.error("`void` has no size"))?;
    Ok(Value::Number(Number::integer(ULong, bytes)))
}
