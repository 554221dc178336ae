//! The preprocessor: directives here, and expansion in `macros`.

mod condition;
mod macros;

use crate::error::{Error, Position, Result, bail, refuse};
use crate::lexer::{self, Kind, Token};
use macros::Macros;

const PREDEFINED: &str = include_str!("predefined.h");

/// An `#if` that is still open.
struct Conditional {
    at: Position,
    is_active: bool,
    /// No later group of it can be taken.
    is_settled: bool,
    has_else: bool,
}

#[derive(Default)]
struct Preprocessor {
    macros: Macros,
    conditionals: Vec<Conditional>,
    output: Vec<Token>,
}

pub fn preprocess(source: &str, defines: &[String]) -> Result<Vec<Token>> {
    let mut preprocessor = Preprocessor::default();
    preprocessor.read(PREDEFINED)?;
    for define in defines {
        let start = Position { line: 1, column: 1 };
        lexer::tokens(define)
            .and_then(|tokens| preprocessor.macros.define(&tokens, start))
            .map_err(|fault| Error::unplaced(format!("in `-D {define}`: {}", fault.message)))?;
    }
    preprocessor.read(source)?;
    Ok(preprocessor.output)
}

impl Preprocessor {
    fn read(&mut self, source: &str) -> Result<()> {
        let tokens = lexer::tokens(source)?;
        // A macro's arguments may span lines, so text is expanded a run at a time.
        let mut run = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if line[0].is("#") {
                self.output.extend(self.macros.expand(std::mem::take(&mut run))?);
                if let [_, name, rest @ ..] = line {
                    self.directive(name, rest, line[0].at)?;
                }
            } else if self.is_active() {
                run.extend_from_slice(line);
            }
        }
        if let Some(open) = self.conditionals.last() {
            bail!(open.at, "this `#if` has no `#endif`");
        }
        self.output.extend(self.macros.expand(run)?);
        Ok(())
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|open| open.is_active)
    }

    fn directive(&mut self, name: &Token, rest: &[Token], at: Position) -> Result<()> {
        let name = &*name.text;
        match name {
            "if" | "ifdef" | "ifndef" => {
                let is_skipped = !self.is_active();
                let is_active = !is_skipped && self.holds(name, rest, at)?;
                let is_settled = is_active || is_skipped;
                self.conditionals.push(Conditional { at, is_active, is_settled, has_else: false });
            }
            "elif" | "else" | "endif" => {
                let Some(mut open) = self.conditionals.pop() else {
                    bail!(at, "this `#{name}` has no `#if`");
                };
                if name != "endif" {
                    if open.has_else {
                        bail!(at, "this `#{name}` comes after an `#else`");
                    }
                    open.has_else = name == "else";
                    open.is_active = !open.is_settled && self.holds(name, rest, at)?;
                    open.is_settled |= open.is_active;
                    self.conditionals.push(open);
                }
            }
            _ if !self.is_active() => {}
            "define" => self.macros.define(rest, at)?,
            "undef" => self.macros.undefine(macro_name(rest, at)?),
            "pragma" | "warning" => {}
            "error" => {
                let spaced =
                    rest.iter().flat_map(|t| [if t.follows_space { " " } else { "" }, &t.text]);
                bail!(at, "#error{}", spaced.collect::<String>());
            }
            _ => refuse!(at, "the directive `#{name}`"),
        }
        Ok(())
    }

    fn holds(&mut self, directive: &str, rest: &[Token], at: Position) -> Result<bool> {
        Ok(match directive {
            "else" => true,
            "ifdef" => self.macros.is_defined(macro_name(rest, at)?),
            "ifndef" => !self.macros.is_defined(macro_name(rest, at)?),
            _ => condition::holds(rest, &mut self.macros, at)?,
        })
    }
}

fn macro_name(tokens: &[Token], at: Position) -> Result<&str> {
    match tokens.first() {
        Some(name) if name.kind == Kind::Name => Ok(&name.text),
        _ => bail!(at, "expected the name of a macro"),
    }
}
