//! The WGSL statements of a function, as they are written.

use super::Lowering;
use crate::calls::Summary;
use crate::error::{Position, Result, bail};
use crate::limits;
use crate::scalar::Scalar;
use crate::value::Number;

pub type Lines = Vec<String>;

#[derive(Default)]
pub struct Body {
    /// They all come first, so that C's scopes need not match WGSL's.
    pub variables: Lines,
    pub lines: Lines,
    pub summary: Summary,
    nesting: usize,
}

impl Lowering<'_> {
    pub fn line(&mut self, line: impl Into<String>) {
        self.body.summary.operations += 1;
        self.body.lines.push(line.into());
    }

    /// Tells the engine where the next lines came from.
    pub fn mark(&mut self, at: Position) {
        self.body.lines.pop_if(|line| line.starts_with("//"));
        self.body.lines.push(format!("//#line {} {}", at.line, at.column));
    }

    /// Evaluates `code` here, and gives the name of its value.
    pub fn evaluated(&mut self, code: impl std::fmt::Display) -> String {
        self.names += 1;
        let name = format!("t{}", self.names);
        self.line(format!("let {name} = {code};"));
        name
    }

    pub fn computed(&mut self, ty: Scalar, code: impl std::fmt::Display) -> Number {
        Number::computed(ty, self.evaluated(code))
    }

    /// The same number, with code that is only a name, so that code never nests deeply.
    pub fn named(&mut self, number: Number) -> Number {
        match number {
            Number::Computed { ty, held, code } if code.contains(['(', '[', ' ']) => {
                Number::Computed { ty, held, code: self.evaluated(code) }
            }
            number => number,
        }
    }

    pub fn new_variable(&mut self, name: &str, wgsl_type: &str) -> String {
        let name = self.wgsl_name(name);
        self.body.summary.operations += 1;
        self.body.variables.push(format!("var {name}: {wgsl_type};"));
        name
    }

    /// The lines that `inside` writes are returned, for the caller to place or to drop.
    pub fn apart<T>(
        &mut self,
        at: Position,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Lines, T)> {
        if self.body.nesting == limits::BLOCK_NESTING {
            bail!(at, "branches and loops are nested more than {} deep", limits::BLOCK_NESTING);
        }
        let outer = std::mem::take(&mut self.body.lines);
        self.body.nesting += 1;
        let result = inside(self);
        self.body.nesting -= 1;
        Ok((std::mem::replace(&mut self.body.lines, outer), result?))
    }

    pub fn place_block(&mut self, header: &str, lines: Lines) {
        self.line(format!("{header} {{"));
        self.body.lines.extend(lines.into_iter().map(|line| format!("    {line}")));
        self.body.lines.push("}".to_owned());
    }

    pub fn block(
        &mut self,
        header: &str,
        at: Position,
        inside: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (lines, ()) = self.apart(at, inside)?;
        self.place_block(header, lines);
        Ok(())
    }
}
