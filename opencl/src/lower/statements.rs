//! Statements.

use super::Lowering;
use crate::error::{Position, Result, bail};
use crate::syntax::{Expr, Section, Statement, StatementKind};
use std::collections::HashSet;

impl Lowering<'_> {
    pub fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement, false))
    }

    /// `is_in_section` if a jump may pass over it and stay in its scope.
    fn statement(&mut self, statement: &Statement, is_in_section: bool) -> Result<()> {
        let at = statement.at;
        self.mark(at);
        match &*statement.kind {
            StatementKind::Declarations(declarations) => {
                declarations.iter().try_for_each(|one| self.variable(one, is_in_section))?;
            }
            StatementKind::Expr(expr) => _ = self.value(expr)?,
            StatementKind::Block(statements) => self.scoped(|this| this.statements(statements))?,
            StatementKind::If(condition, yes, no) => {
                let header = format!("if {}", self.condition(condition)?);
                self.block(&header, at, |this| this.branch(yes))?;
                no.iter().try_for_each(|no| self.block("else", at, |this| this.branch(no)))?;
            }
            StatementKind::For { start, condition, step, body } => self.scoped(|this| {
                start.iter().try_for_each(|start| this.statement(start, false))?;
                this.block("loop", at, |this| {
                    this.for_round(condition.as_ref(), step.as_ref(), body)
                })
            })?,
            StatementKind::Do(body, condition) => self.block("loop", at, |this| {
                this.loop_body(body)?;
                this.block("continuing", at, |this| {
                    this.condition(condition).map(|holds| this.line(format!("break if !{holds};")))
                })
            })?,
            StatementKind::Switch(selector, sections) => self.switch(selector, sections, at)?,
            StatementKind::Break if self.may_break => self.line("break;"),
            StatementKind::Break => bail!(at, "`break` is outside any loop or `switch`"),
            StatementKind::Continue if self.may_continue => self.line("continue;"),
            StatementKind::Continue => bail!(at, "`continue` is outside any loop"),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), at)?,
        }
        Ok(())
    }

    fn branch(&mut self, statement: &Statement) -> Result<()> {
        self.scoped(|this| this.statement(statement, false))
    }

    fn for_round(
        &mut self,
        condition: Option<&Expr>,
        step: Option<&Expr>,
        body: &Statement,
    ) -> Result<()> {
        // WGSL wants a way out of every loop, even one that is never taken.
        let holds = condition.map(|condition| self.condition(condition)).transpose()?;
        let holds = holds.map_or("true".to_owned(), |holds| holds.to_string());
        self.line(format!("if !{holds} {{ break; }}"));
        self.loop_body(body)?;
        step.iter().try_for_each(|step| {
            self.block("continuing", step.at, |this| this.value(step).map(drop))
        })
    }

    fn loop_body(&mut self, body: &Statement) -> Result<()> {
        let outer = (self.may_break, self.may_continue);
        (self.may_break, self.may_continue) = (true, true);
        self.branch(body)?;
        (self.may_break, self.may_continue) = outer;
        Ok(())
    }

    /// WGSL's cases do not fall through. So this finds the first section to run, and runs all from
    /// there inside a `switch` of one case, which is only something to break from.
    fn switch(&mut self, selector: &Expr, sections: &[Section], at: Position) -> Result<()> {
        let selector = self.integer(selector)?;
        let selector = selector.to(selector.ty().promoted());
        let first = self.new_variable("first", "i32");
        let default = sections.iter().position(|section| section.label.is_none());
        self.line(format!("{first} = {};", default.unwrap_or(sections.len())));
        let mut labels = HashSet::new();
        for (n, Section { at, label, .. }) in sections.iter().enumerate() {
            let label = label.as_ref().map(|label| self.integer(label)).transpose()?;
            let label = label.map(|label| label.to(selector.ty()));
            let known = label.as_ref().map(|label| label.known_integer());
            if known == Some(None) {
                bail!(at, "a `case` must be a constant");
            } else if !labels.insert(known) {
                bail!(at, "this `switch` has the same label twice");
            } else if let Some(label) = label {
                self.line(format!("if {selector} == {label} {{ {first} = {n}; }}"));
            }
        }
        let outer = std::mem::replace(&mut self.may_break, true);
        let run_from_first = |this: &mut Self| {
            sections.iter().enumerate().try_for_each(|(n, section)| {
                this.block(&format!("if {first} <= {n}"), section.at, |this| {
                    section.statements.iter().try_for_each(|one| this.statement(one, true))
                })
            })
        };
        self.block("switch 0", at, |this| {
            this.block("default", at, |this| this.scoped(run_from_first))
        })?;
        self.may_break = outer;
        Ok(())
    }

    fn return_statement(&mut self, value: Option<&Expr>, at: Position) -> Result<()> {
        self.has_return = true;
        let code = match (value, self.result.clone()) {
            (None, None) => "return;".to_owned(),
            (Some(expr), Some(ty)) => {
                let value = self.value(expr)?;
                format!("return {};", self.assigned(&value, &ty, expr.at)?)
            }
            (None, Some(ty)) => bail!(at, "this function must return `{}`", ty.name()),
            (Some(_), None) => bail!(at, "a `void` function cannot return a value"),
        };
        self.line(code);
        Ok(())
    }
}
