//! Tokens to a syntax tree, by recursive descent.

mod declarations;
mod expressions;
mod literals;
mod statements;
mod words;

use crate::error::{Error, Position, Result, bail};
use crate::lexer::{Kind, Name, Token};
use crate::limits;
use crate::syntax::{Expr, Item, TypeName, Uses};
use std::collections::HashMap;

struct Parser {
    /// The last is [`Kind::End`].
    tokens: Vec<Token>,
    next: usize,
    nesting: usize,
    /// The greatest nesting within the operand that is being parsed.
    deepest: usize,
    single_precision_constants: bool,
    /// One map for each open block.
    typedefs: Vec<HashMap<Name, TypeName>>,
    uses: Uses,
}

pub fn items(tokens: Vec<Token>, single_precision_constants: bool) -> Result<Vec<Item>> {
    let start = Position { line: 1, column: 1 };
    let mut parser = Parser { single_precision_constants, ..Parser::new(tokens, start) };
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        if !parser.eat(";") {
            items.extend(parser.item()?);
        }
    }
    Ok(items)
}

pub fn expression(tokens: Vec<Token>, at: Position) -> Result<Expr> {
    let mut parser = Parser::new(tokens, at);
    let expr = parser.expression()?;
    if parser.peek().kind == Kind::End { Ok(expr) } else { Err(parser.unexpected("an operator")) }
}

impl Parser {
    fn new(mut tokens: Vec<Token>, start: Position) -> Self {
        tokens.push(Token::new(Kind::End, "", tokens.last().map_or(start, |last| last.at)));
        Self {
            tokens,
            next: 0,
            nesting: 0,
            deepest: 0,
            single_precision_constants: false,
            typedefs: vec![HashMap::new()],
            uses: Uses::default(),
        }
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> &Token {
        &self.tokens[(self.next + count).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token {
        self.next += 1;
        self.tokens[(self.next - 1).min(self.tokens.len() - 1)].clone()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let Token { kind, text, at, .. } = self.peek();
        match (kind, words::refused(text)) {
            (Kind::End, _) => at.error(format!("expected {wanted} after this")),
            (Kind::String, _) => at.refusal("a string"),
            (_, Some(construct)) => at.refusal(construct),
            _ => at.error(format!("expected {wanted}, not `{}`", text.escape_debug())),
        }
    }

    /// Items with commas between, and then `close`.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
            if close == "}" && self.eat(close) {
                break;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn check_nesting(&self) -> Result<()> {
        if self.deepest > limits::SYNTAX_NESTING {
            bail!(self.peek().at, "the source is nested more than {} deep", limits::SYNTAX_NESTING);
        }
        Ok(())
    }

    /// All recursion passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        self.deepest = self.deepest.max(self.nesting);
        self.check_nesting()?;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    fn typedef(&self, name: &str) -> Option<TypeName> {
        self.typedefs.iter().rev().find_map(|block| block.get(name)).copied()
    }

    fn starts_type(&self, token: &Token) -> bool {
        words::is_specifier(&token.text) || self.typedef(&token.text).is_some()
    }

    /// Takes the next token if it can name a variable or a function.
    fn identifier(&mut self) -> Option<Name> {
        let token = self.peek();
        let is_free = token.kind == Kind::Name && !words::is_reserved(&token.text);
        (is_free && self.typedef(&token.text).is_none()).then(|| self.advance().text)
    }
}
