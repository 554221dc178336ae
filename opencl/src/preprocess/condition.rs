//! The expression of an `#if`, in which every integer has 64 bits.

use super::macros::Macros;
use crate::constant::Constant;
use crate::error::{Position, Result, bail};
use crate::lexer::{Kind, Token};
use crate::operator::{Binary, Unary};
use crate::parse;
use crate::scalar::Scalar;
use crate::syntax::{Expr, ExprKind};

pub fn holds(mut tokens: &[Token], macros: &mut Macros, at: Position) -> Result<bool> {
    let digit = |truth, at| Token::new(Kind::Number, if truth { "1" } else { "0" }, at);
    let mut resolved = Vec::new();
    while let Some((token, rest)) = tokens.split_first() {
        let (name, after) = match rest {
            _ if !token.is("defined") => (None, rest),
            [open, name, close, after @ ..] if open.is("(") && close.is(")") => (Some(name), after),
            [name, after @ ..] if name.kind == Kind::Name => (Some(name), after),
            _ => bail!(token.at, "`defined` needs the name of a macro"),
        };
        let answer = name.map(|name| digit(macros.is_defined(&name.text), token.at));
        resolved.push(answer.unwrap_or_else(|| token.clone()));
        tokens = after;
    }
    let mut expanded = macros.expand(resolved)?;
    for name in expanded.iter_mut().filter(|token| token.kind == Kind::Name) {
        if name.is("defined") {
            return Err(name.at.refusal("`defined` in the body of a macro"));
        }
        *name = digit(name.is("true"), name.at);
    }
    Ok(evaluate(&parse::expression(expanded, at)?, true)?.is_true())
}

/// An operand that is not `used` has a type, but may divide by zero.
fn evaluate(expr: &Expr, used: bool) -> Result<Constant> {
    let widened = |value: Constant| {
        value.to(if value.ty().promoted().is_signed() { Scalar::Long } else { Scalar::ULong })
    };
    Ok(widened(match &*expr.kind {
        // `0xffffffff` is unsigned only for want of bits, which it has here.
        ExprKind::Literal { value, is_marked_unsigned: false } if value.ty() == Scalar::UInt => {
            value.to(Scalar::Long)
        }
        ExprKind::Literal { value, .. } if !value.ty().is_float() => *value,
        ExprKind::Unary(Unary::Not, operand) => {
            Constant::truth(!evaluate(operand, used)?.is_true())
        }
        ExprKind::Unary(op, operand) => evaluate(operand, used)?.unary(*op),
        ExprKind::Conditional(condition, yes, no) => {
            let holds = evaluate(condition, used)?.is_true();
            let (yes, no) = (evaluate(yes, used && holds)?, evaluate(no, used && !holds)?);
            (if holds { yes } else { no }).to(yes.ty().common(no.ty()))
        }
        ExprKind::Chain(first, links) => {
            let mut left = evaluate(first, used)?;
            for link in links {
                let is_settled = link.op == if left.is_true() { Binary::Or } else { Binary::And };
                let right = evaluate(&link.operand, used && !is_settled)?;
                if used && link.op.divides() && !right.is_true() {
                    bail!(link.at, "this `#if` divides by zero");
                }
                left = widened(left.binary(link.op, right));
            }
            left
        }
        _ => bail!(expr.at, "`#if` takes only integers and operators on them"),
    }))
}
