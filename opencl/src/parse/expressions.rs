//! Expressions, by precedence climbing.

use super::{Parser, literals};
use crate::constant::Constant;
use crate::error::{Position, Result, bail, refuse};
use crate::lexer::Kind;
use crate::operator::{Binary, Unary};
use crate::scalar::Scalar;
use crate::syntax::{Expr, ExprKind, Link, TypeName};

fn chain(first: Expr, links: Vec<Link>) -> Expr {
    if links.is_empty() {
        first
    } else {
        Expr { at: first.at, kind: Box::new(ExprKind::Chain(first, links)) }
    }
}

fn step(text: &str) -> Option<Binary> {
    match text {
        "++" => Some(Binary::Add),
        "--" => Some(Binary::Subtract),
        _ => None,
    }
}

impl Parser {
    fn node(&mut self, at: Position, kind: ExprKind) -> Expr {
        let used = match &kind {
            ExprKind::AddressOf(target) => Some((target, &mut self.uses.addressed)),
            ExprKind::Assign(_, target, _) | ExprKind::Step { target, .. } => {
                Some((target, &mut self.uses.assigned))
            }
            _ => None,
        };
        if let Some((target, names)) = used
            && let ExprKind::Name(name) = &*target.kind
        {
            names.insert(name.clone());
        }
        Expr { at, kind: Box::new(kind) }
    }

    pub fn expression(&mut self) -> Result<Expr> {
        let (first, mut links) = (self.assignment()?, Vec::new());
        while self.peek().is(",") {
            let at = self.advance().at;
            links.push(Link { op: Binary::Comma, at, operand: self.assignment()? });
        }
        Ok(chain(first, links))
    }

    pub fn assignment(&mut self) -> Result<Expr> {
        let target = self.conditional()?;
        let op = match self.peek().text.strip_suffix('=') {
            Some("") => None,
            Some(symbol) if Binary::named(symbol).is_some() => Binary::named(symbol).map(|op| op.0),
            _ => return Ok(target),
        };
        let at = self.advance().at;
        let value = self.nested(Self::assignment)?;
        Ok(self.node(at, ExprKind::Assign(op, target, value)))
    }

    pub fn conditional(&mut self) -> Result<Expr> {
        let condition = self.binary(1)?;
        if !self.peek().is("?") {
            return Ok(condition);
        }
        let at = self.advance().at;
        let yes = self.nested(Self::expression)?;
        self.expect(":")?;
        let no = self.nested(Self::conditional)?;
        Ok(self.node(at, ExprKind::Conditional(condition, yes, no)))
    }

    fn binary(&mut self, loosest: usize) -> Result<Expr> {
        let (first, mut links) = (self.nested(Self::unary)?, Vec::new());
        while let Some((op, level)) = Binary::named(&self.peek().text)
            && level >= loosest
        {
            let at = self.advance().at;
            links.push(Link { op, at, operand: self.nested(|parser| parser.binary(level + 1))? });
        }
        Ok(chain(first, links))
    }

    fn unary(&mut self) -> Result<Expr> {
        let at = self.peek().at;
        if let Some(ty) = self.bracketed_type()? {
            if self.peek().is("{") {
                refuse!(at, "a compound literal");
            }
            let operand = self.nested(Self::unary)?;
            return Ok(self.node(at, ExprKind::Cast(ty, operand)));
        }
        let text = self.peek().text.clone();
        if !matches!(&*text, "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" | "sizeof") {
            return self.postfix();
        }
        self.advance();
        if &*text == "sizeof"
            && let Some(ty) = self.bracketed_type()?
        {
            return Ok(self.node(at, ExprKind::SizeOfType(ty)));
        }
        let operand = self.nested(Self::unary)?;
        let kind = match (&*text, step(&text)) {
            (_, Some(op)) => ExprKind::Step { op, target: operand, is_postfix: false },
            ("+", _) => ExprKind::Unary(Unary::Plus, operand),
            ("-", _) => ExprKind::Unary(Unary::Minus, operand),
            ("~", _) => ExprKind::Unary(Unary::Complement, operand),
            ("!", _) => ExprKind::Unary(Unary::Not, operand),
            ("*", _) => ExprKind::Dereference(operand),
            ("&", _) => ExprKind::AddressOf(operand),
            _ => ExprKind::SizeOf(operand),
        };
        Ok(self.node(at, kind))
    }

    fn bracketed_type(&mut self) -> Result<Option<TypeName>> {
        if !(self.peek().is("(") && self.starts_type(self.ahead(1))) {
            return Ok(None);
        }
        self.advance();
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(Some(ty))
    }

    fn postfix(&mut self) -> Result<Expr> {
        let beside = std::mem::replace(&mut self.deepest, self.nesting);
        let mut expr = self.primary()?;
        loop {
            let at = expr.at;
            if let Some(op) = step(&self.peek().text) {
                self.advance();
                expr = self.node(at, ExprKind::Step { op, target: expr, is_postfix: true });
            } else if self.eat("[") {
                let index = self.expression()?;
                expr = self.node(at, ExprKind::Index(expr, index));
                self.expect("]")?;
            } else {
                self.deepest = self.deepest.max(beside);
                return Ok(expr);
            }
            // All of the operand, however deep it went, is now one level further down.
            self.deepest += 1;
            self.check_nesting()?;
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let token = self.peek().clone();
        if let Some(name) = self.identifier() {
            let kind = match self.eat("(") {
                true => ExprKind::Call(name, self.list(")", Self::assignment)?),
                false => ExprKind::Name(name),
            };
            return Ok(self.node(token.at, kind));
        }
        if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let unsuffixed =
            if self.single_precision_constants { Scalar::Float } else { Scalar::Double };
        let value = match (token.kind, &*token.text) {
            (Kind::Number, text) => literals::number(text, unsuffixed),
            (Kind::Character, text) => literals::character(text),
            (_, text @ ("true" | "false")) => {
                Some(Constant::truth(text == "true").to(Scalar::Bool))
            }
            _ => return Err(self.unexpected("an expression")),
        };
        let Some(value) = value else {
            bail!(token.at, "`{}` is not a valid constant", token.text)
        };
        self.advance();
        let is_marked_unsigned = token.text.contains(['u', 'U']);
        Ok(self.node(token.at, ExprKind::Literal { value, is_marked_unsigned }))
    }
}
