//! Statements.

use super::Parser;
use crate::error::{Result, bail, refuse};
use crate::lexer::Kind;
use crate::syntax::{Expr, Section, Statement, StatementKind};
use std::collections::HashMap;

impl Parser {
    pub fn block(&mut self) -> Result<Vec<Statement>> {
        self.braced(|parser| parser.statements_until(&["}"]))
    }

    fn braced<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("{")?;
        self.typedefs.push(HashMap::new());
        let parsed = inside(self)?;
        self.typedefs.pop();
        self.expect("}")?;
        Ok(parsed)
    }

    fn statements_until(&mut self, ends: &[&str]) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        while self.peek().kind != Kind::End && !ends.contains(&&*self.peek().text) {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement> {
        let at = self.peek().at;
        Ok(Statement { at, kind: Box::new(self.nested(Self::statement_kind)?) })
    }

    fn statement_kind(&mut self) -> Result<StatementKind> {
        // Before a loop, they are hints to unroll it.
        self.attributes(&mut None)?;
        let at = self.peek().at;
        Ok(if self.peek().is("{") {
            StatementKind::Block(self.block()?)
        } else if self.eat("if") {
            let (condition, yes) = (self.condition()?, self.statement()?);
            let no = self.eat("else").then(|| self.statement()).transpose()?;
            StatementKind::If(condition, yes, no)
        } else if self.eat("while") {
            let condition = Some(self.condition()?);
            StatementKind::For { start: None, condition, step: None, body: self.statement()? }
        } else if self.eat("for") {
            self.expect("(")?;
            let start = Some(Statement { at, kind: Box::new(self.simple_statement()?) });
            let (condition, step) = (self.expression_before(";")?, self.expression_before(")")?);
            StatementKind::For { start, condition, step, body: self.statement()? }
        } else if self.eat("do") {
            let body = self.statement()?;
            self.expect("while")?;
            let condition = self.condition()?;
            self.expect(";")?;
            StatementKind::Do(body, condition)
        } else if self.eat("switch") {
            StatementKind::Switch(self.condition()?, self.braced(Self::sections)?)
        } else if self.eat("return") {
            StatementKind::Return(self.expression_before(";")?)
        } else if self.eat("break") {
            self.expect(";").map(|()| StatementKind::Break)?
        } else if self.eat("continue") {
            self.expect(";").map(|()| StatementKind::Continue)?
        } else if self.peek().is("case") || self.peek().is("default") {
            refuse!(at, "a `{}` label that is not directly in a `switch`", self.peek().text)
        } else if self.peek().kind == Kind::Name && self.ahead(1).is(":") {
            refuse!(at, "a label for `goto`")
        } else {
            self.simple_statement()?
        })
    }

    /// A declaration, an expression or nothing, with its semicolon.
    fn simple_statement(&mut self) -> Result<StatementKind> {
        let are_two_names = [0, 1].map(|n| self.ahead(n).kind) == [Kind::Name; 2]
            && self.peek().at.line == self.ahead(1).at.line
            && !self.peek().is("sizeof");
        if self.starts_type(self.peek()) || are_two_names {
            return Ok(StatementKind::Declarations(self.local_declarations()?));
        }
        Ok(self.expression_before(";")?.map_or(StatementKind::Block(vec![]), StatementKind::Expr))
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expr>> {
        let expr = (!self.peek().is(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    fn condition(&mut self) -> Result<Expr> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn sections(&mut self) -> Result<Vec<Section>> {
        let mut sections = Vec::new();
        while self.peek().kind != Kind::End && !self.peek().is("}") {
            let word = self.advance();
            let label = match &*word.text {
                "case" => Some(self.conditional()?),
                "default" => None,
                _ => bail!(word.at, "a `switch` must begin with `case` or `default`"),
            };
            self.expect(":")?;
            let statements = self.statements_until(&["case", "default", "}"])?;
            sections.push(Section { at: word.at, label, statements });
        }
        Ok(sections)
    }
}
