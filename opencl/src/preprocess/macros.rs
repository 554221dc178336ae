//! Macro definitions and their expansion, by the rules of C99.

use crate::error::{Position, Result, bail, refuse};
use crate::lexer::{self, Kind, Name, Token};
use crate::limits;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

struct Macro {
    /// `None` if it takes no brackets.
    parameters: Option<Vec<Name>>,
    body: Vec<Token>,
}

/// What is still to be scanned, with the next at the end.
type Input = Vec<Pending>;

enum Pending {
    Token(Token),
    /// From here on, this macro may be expanded again.
    EndOf(Name),
}

#[derive(Default)]
pub struct Macros {
    definitions: HashMap<Name, Rc<Macro>>,
    expanding: HashSet<Name>,
    tokens_handled: usize,
    nesting: usize,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// From the tokens after `#define`.
    pub fn define(&mut self, tokens: &[Token], at: Position) -> Result<()> {
        let Some((name, rest)) = tokens.split_first().filter(|(name, _)| name.kind == Kind::Name)
        else {
            bail!(at, "expected the name of a macro");
        };
        let (parameters, body) = match rest {
            [open, rest @ ..] if open.is("(") && !open.follows_space => {
                let Some(close) = rest.iter().position(|token| token.is(")")) else {
                    bail!(open.at, "the parameters of `{}` are not closed", name.text);
                };
                (Some(parameters(&rest[..close], open.at)?), &rest[close + 1..])
            }
            _ => (None, rest),
        };
        if let Some(edge) = body.first().into_iter().chain(body.last()).find(|t| t.is("##")) {
            bail!(edge.at, "`##` needs a token on each side");
        }
        let definition = Macro { parameters, body: body.to_vec() };
        self.definitions.insert(name.text.clone(), Rc::new(definition));
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let mut input: Input = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input)? {
            let definition =
                self.definitions.get(&token.text).filter(|_| token.may_expand).cloned();
            match definition {
                Some(called) if called.parameters.is_none() || opens_bracket(&input) => {
                    let arguments = match &called.parameters {
                        Some(parameters) => self.arguments(&token, parameters.len(), &mut input)?,
                        None => Vec::new(),
                    };
                    let replacement = self.substitute(&called, &arguments, token.at)?;
                    self.expanding.insert(token.text.clone());
                    input.push(Pending::EndOf(token.text));
                    input.extend(replacement.into_iter().rev().map(Pending::Token));
                }
                None if token.is("__LINE__") => {
                    output.push(Token::new(Kind::Number, &token.at.line.to_string(), token.at));
                }
                _ => output.push(token),
            }
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input) -> Result<Option<Token>> {
        while let Some(pending) = input.pop() {
            match pending {
                Pending::EndOf(name) => _ = self.expanding.remove(&name),
                Pending::Token(mut token) => {
                    self.count(1, token.at)?;
                    token.may_expand &= !self.expanding.contains(&token.text);
                    return Ok(Some(token));
                }
            }
        }
        Ok(None)
    }

    fn count(&mut self, tokens: usize, at: Position) -> Result<()> {
        self.tokens_handled += tokens;
        if self.tokens_handled > limits::EXPANDED_TOKENS {
            bail!(at, "expanding macros takes more than {} tokens", limits::EXPANDED_TOKENS);
        }
        Ok(())
    }

    fn arguments(
        &mut self,
        name: &Token,
        wanted: usize,
        input: &mut Input,
    ) -> Result<Vec<Vec<Token>>> {
        self.next(input)?;
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let Some(token) = self.next(input)? else {
                bail!(name.at, "the arguments of the macro `{}` are not closed", name.text);
            };
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(token);
                }
            }
        }
        if wanted > 0 || !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if arguments.len() != wanted {
            let given = arguments.len();
            bail!(name.at, "the macro `{}` takes {wanted} arguments, not {given}", name.text);
        }
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        called: &Macro,
        arguments: &[Vec<Token>],
        at: Position,
    ) -> Result<Vec<Token>> {
        let Macro { parameters, body } = called;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut result: Vec<Token> = Vec::new();
        // Whether the last operand gave a token, since an empty argument pastes to nothing.
        let mut has_left = false;
        for (n, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let pastes_left = n > 0 && body[n - 1].is("##");
            let pastes_right = body.get(n + 1).is_some_and(|next| next.is("##"));
            let own = [Token { at, ..token.clone() }];
            let mut piece = match parameters.iter().flatten().position(|name| *name == token.text) {
                None if token.is("#") => refuse!(at, "making a string with `#`"),
                None => &own[..],
                Some(k) if pastes_left || pastes_right => &arguments[k],
                Some(k) => match &mut expanded[k] {
                    Some(tokens) => tokens,
                    unset => unset.insert(self.expand_argument(&arguments[k], at)?),
                },
            };
            self.count(piece.len().max(1), at)?;
            let joins = pastes_left && has_left;
            has_left = joins || !piece.is_empty();
            if joins && let (Some(left), [right, rest @ ..]) = (result.last_mut(), piece) {
                *left = paste(left, right, at)?;
                self.count(left.text.len(), at)?;
                piece = rest;
            }
            result.extend_from_slice(piece);
        }
        Ok(result)
    }

    fn expand_argument(&mut self, argument: &[Token], at: Position) -> Result<Vec<Token>> {
        if self.nesting == limits::MACRO_NESTING {
            bail!(at, "macro calls are nested more than {} deep", limits::MACRO_NESTING);
        }
        self.nesting += 1;
        let expanded = self.expand(argument.to_vec());
        self.nesting -= 1;
        expanded
    }
}

fn parameters(tokens: &[Token], at: Position) -> Result<Vec<Name>> {
    let mut names = Vec::new();
    for parameter in tokens.split(|token| token.is(",")).filter(|_| !tokens.is_empty()) {
        match parameter {
            [.., dots] if dots.is("...") => refuse!(dots.at, "a variadic macro"),
            [name] if name.kind == Kind::Name && !names.contains(&name.text) => {
                names.push(name.text.clone());
            }
            _ => bail!(at, "a macro's parameters must be different names, with commas between"),
        }
        if names.len() > limits::PARAMETERS {
            bail!(at, "a macro has more than {} parameters", limits::PARAMETERS);
        }
    }
    Ok(names)
}

fn opens_bracket(input: &Input) -> bool {
    let next = input.iter().rev().find_map(|pending| match pending {
        Pending::Token(token) => Some(token),
        Pending::EndOf(_) => None,
    });
    next.is_some_and(|token| token.is("("))
}

fn paste(left: &Token, right: &Token, at: Position) -> Result<Token> {
    let text = format!("{}{}", left.text, right.text);
    match lexer::tokens(&text).map_err(|fault| at.error(fault.message))?.as_slice() {
        [token] => Ok(Token::new(token.kind, &text, at)),
        _ => bail!(at, "`##` makes `{text}`, which is not one token"),
    }
}
