//! As much of WGSL's syntax as is needed before naga sees it: tokens, and what they declare.

use std::ops::Range;

/// naga and the drivers recurse over expressions and blocks, so these bound the stack that they use.
const MAX_BRACKETS: usize = 64;
const MAX_CHAIN: usize = 256;
const MAX_DECLARATIONS: usize = 2048;
const PAIRED_SIGNS: [&str; 9] = ["&&", "||", "==", "!=", "<=", ">=", "<<", ">>", "->"];

/// A message about the text at a byte.
pub type Fault = (usize, String);

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

/// One at module scope.
pub struct Declaration<'a> {
    pub keyword: &'a str,
    pub name: Token<'a>,
    /// Its tokens after the name.
    pub rest: Range<usize>,
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| is_word_part(c) && !c.is_ascii_digit())
    }
}

/// Without blanks and comments.
pub fn tokens(text: &str) -> Result<Vec<Token<'_>>, Fault> {
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let until = |ends: &dyn Fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let (len, counts) = match first {
            _ if rest.starts_with("//") => {
                (until(&|c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')), false)
            }
            _ if rest.starts_with("/*") => {
                let unclosed = || (start, "this comment is never closed".to_owned());
                (block_comment_len(rest).ok_or_else(unclosed)?, false)
            }
            '0'..='9' => (until(&|c| !is_word_part(c) && c != '.'), true),
            _ if is_word_part(first) => (until(&|c| !is_word_part(c)), true),
            _ if PAIRED_SIGNS.iter().any(|sign| rest.starts_with(sign)) => (2, true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        found.extend(counts.then(|| Token { text: &rest[..len], start }));
        start += len;
    }
    Ok(found)
}

/// They nest.
fn block_comment_len(text: &str) -> Option<usize> {
    let (mut depth, mut len) = (1, 2);
    while depth > 0 {
        (depth, len) = match text.as_bytes().get(len..len + 2)? {
            b"/*" => (depth + 1, len + 2),
            b"*/" => (depth - 1, len + 2),
            _ => (depth, len + 1),
        };
    }
    Some(len)
}

/// What has been chained so far between two brackets. Each link is one level of a syntax tree.
#[derive(Default)]
struct Chain {
    operators: usize,
    /// Members, indices and calls since the last operator.
    suffixes: usize,
    elses: usize,
}

/// Also checks that the brackets match.
pub fn check_nesting(tokens: &[Token]) -> Result<(), Fault> {
    let (mut open, mut chain) = (Vec::<(Token, Chain)>::new(), Chain::default());
    for (number, &token) in tokens.iter().enumerate() {
        let fault = |message: String| Err((token.start, message));
        match token.text {
            "(" | "[" | "{" => {
                chain.suffixes += 1;
                open.push((token, std::mem::take(&mut chain)));
            }
            ")" | "]" | "}" => {
                let Some((opening, outer)) = open.pop() else {
                    return fault(format!("this `{}` closes nothing", token.text));
                };
                if !matches!((opening.text, token.text), ("(", ")") | ("[", "]") | ("{", "}")) {
                    return Err(never_closed(opening));
                }
                let goes_on = tokens.get(number + 1).is_some_and(|next| next.text == "else");
                chain = match token.text {
                    "}" if goes_on => Chain { elses: outer.elses + 1, ..Chain::default() },
                    "}" => Chain::default(),
                    _ => outer,
                };
            }
            "," | ";" => (chain.operators, chain.suffixes) = (0, 0),
            "." => chain.suffixes += 1,
            sign if !sign.starts_with(is_word_part) => {
                (chain.operators, chain.suffixes) = (chain.operators + 1, 0);
            }
            _ => {}
        }
        if open.len() > MAX_BRACKETS {
            return fault(format!("brackets are nested beyond the limit of {MAX_BRACKETS}"));
        }
        let chains = open.iter().map(|(_, outer)| outer).chain([&chain]);
        if chains.map(|c| c.operators + c.suffixes + c.elses).sum::<usize>() > MAX_CHAIN {
            return fault(format!(
                "operators or `else`s are chained beyond the limit of {MAX_CHAIN}; split this into \
                 several statements"
            ));
        }
    }
    open.pop().map_or(Ok(()), |(opening, _)| Err(never_closed(opening)))
}

fn never_closed(bracket: Token) -> Fault {
    (bracket.start, format!("this `{}` is never closed", bracket.text))
}

/// For tokens whose brackets match.
pub fn declarations<'a>(tokens: &[Token<'a>]) -> Result<Vec<Declaration<'a>>, Fault> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = tokens.get(at) {
        if !["fn", "struct", "alias", "const", "override", "var"].contains(&first.text) {
            at = after(tokens, at);
            continue;
        }
        if found.len() == MAX_DECLARATIONS {
            let message = format!("the limit is {MAX_DECLARATIONS} declarations");
            return Err((first.start, message));
        }
        let mut end = at;
        while tokens.get(end).is_some_and(|token| ![";", "{"].contains(&token.text)) {
            end = after(tokens, end);
        }
        end = after(tokens, end).min(tokens.len());
        let name = match tokens.get(at + 1).map(|token| token.text) {
            Some("<") => (at..end).find(|&n| tokens[n].text == ">").map_or(end, |n| n + 1),
            _ => at + 1,
        };
        if name < end && tokens[name].is_name() {
            found.push(Declaration {
                keyword: first.text,
                name: tokens[name],
                rest: name + 1..end,
            });
        }
        at = end;
    }
    Ok(found)
}

/// The position after a token or, if it opens a bracket, after the one that closes it.
pub fn after(tokens: &[Token], at: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(matches!(token.text, "(" | "[" | "{"));
        depth -= i32::from(matches!(token.text, ")" | "]" | "}"));
        depth <= 0
    };
    at + 1 + tokens.iter().skip(at).position(closes).unwrap_or(0)
}
