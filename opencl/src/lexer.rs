//! Text to preprocessing tokens.

use crate::error::{Position, Result, bail, normalized};
use crate::limits;
use std::rc::Rc;

pub type Name = Rc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Character,
    String,
    /// An operator, or any stray character: the latter is no fault in a group that `#if` skips.
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    pub at: Position,
    pub starts_line: bool,
    pub follows_space: bool,
    /// False for a macro's name that was met inside that macro's own expansion.
    pub may_expand: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, at: Position) -> Self {
        let text = text.into();
        Self { kind, text, at, starts_line: false, follows_space: false, may_expand: true }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }
}

/// The longest come first.
const OPERATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

pub fn tokens(source: &str) -> Result<Vec<Token>> {
    let (characters, positions) = logical_characters(source);
    let mut tokens = Vec::new();
    let (mut next, mut starts_line, mut follows_space) = (0, true, false);
    while let rest @ [first, ..] = &characters[next..] {
        let at = positions[next];
        let blank = blank_len(rest, at)?;
        if blank > 0 {
            starts_line |= *first == '\n';
            follows_space = true;
            next += blank;
            continue;
        }
        let (kind, len) = token_len(rest);
        if len > limits::TOKEN_BYTES {
            bail!(at, "a name or number is longer than {} characters", limits::TOKEN_BYTES);
        }
        let text: String = rest[..len].iter().collect();
        tokens.push(Token { starts_line, follows_space, ..Token::new(kind, &text, at) });
        if tokens.len() > limits::EXPANDED_TOKENS {
            bail!(at, "the source has more than {} tokens", limits::EXPANDED_TOKENS);
        }
        (next, starts_line, follows_space) = (next + len, false, false);
    }
    Ok(tokens)
}

/// With continued lines joined.
fn logical_characters(source: &str) -> (Vec<char>, Vec<Position>) {
    let source = normalized(source);
    let (mut characters, mut positions) = (Vec::new(), Vec::new());
    for (text, line) in source.split_inclusive('\n').zip(1..) {
        // Compilers forgive spaces after the backslash, which no editor shows.
        let kept = text.trim_end().strip_suffix('\\').unwrap_or(text);
        for (character, column) in kept.chars().zip(1..) {
            characters.push(character);
            positions.push(Position { line, column });
        }
    }
    (characters, positions)
}

fn blank_len(text: &[char], at: Position) -> Result<usize> {
    Ok(match text {
        ['/', '/', ..] => text.iter().take_while(|&&c| c != '\n').count(),
        ['/', '*', rest @ ..] => match rest.windows(2).position(|pair| pair == ['*', '/']) {
            Some(len) => len + 4,
            None => bail!(at, "this comment is not closed"),
        },
        _ => usize::from(text[0].is_whitespace()),
    })
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn token_len(text: &[char]) -> (Kind, usize) {
    match text {
        ['0'..='9', ..] | ['.', '0'..='9', ..] => {
            let continues = |pair: &&[char]| {
                is_name_part(pair[1])
                    || matches!(pair, [_, '.'] | ['e' | 'E' | 'p' | 'P', '+' | '-'])
            };
            (Kind::Number, 1 + text.windows(2).take_while(continues).count())
        }
        [first, ..] if is_name_part(*first) => {
            (Kind::Name, text.iter().take_while(|&&c| is_name_part(c)).count())
        }
        ['\'', ..] => quoted_len(text).map_or((Kind::Symbol, 1), |len| (Kind::Character, len)),
        ['"', ..] => quoted_len(text).map_or((Kind::Symbol, 1), |len| (Kind::String, len)),
        _ => {
            let begins = |op: &&str| op.chars().eq(text.iter().copied().take(op.len()));
            (Kind::Symbol, OPERATORS.into_iter().find(begins).map_or(1, str::len))
        }
    }
}

fn quoted_len(text: &[char]) -> Option<usize> {
    let mut len = 1;
    while len < limits::TOKEN_BYTES {
        match *text.get(len)? {
            '\n' => break,
            '\\' => len += 2,
            c if c == text[0] => return Some(len + 1),
            _ => len += 1,
        }
    }
    None
}
