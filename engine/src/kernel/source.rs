//! A user's text, and errors that point into it.

use super::tokens::Fault;
use crate::error::{Error, Result, bail, error};

pub const MAX_SOURCE_BYTES: usize = 1 << 20;
/// Generated code says with such a comment where its next lines came from.
const LINE_MARKER: &str = "//#line ";
/// Generated code begins so if its names have a first part, to `_`, that its user did not write.
const PREFIX_MARKER: &str = "//#prefixed\n";
/// The characters of a long line that are shown on each side of an error.
const EXCERPT_REACH: usize = 60;

pub struct Source {
    pub name: String,
    /// With no byte-order mark, and with lines that end in `\n`.
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_SOURCE_BYTES {
            bail!(Unsupported, "{name}: the source is longer than the limit of 1 MiB");
        }
        if text.contains('\0') {
            bail!(
                Value,
                "{name}: the source has zero bytes in it, as UTF-16 has; save it as UTF-8"
            );
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { name: name.to_owned(), text })
    }

    /// The name by which the user knows an entry point or an argument.
    pub fn shown(&self, name: &str) -> String {
        let parts = name.split_once('_').filter(|_| self.text.starts_with(PREFIX_MARKER));
        parts.map_or(name, |(_, own)| own).to_owned()
    }

    pub fn error(&self, (at, message): Fault) -> Error {
        let (name, (before, after)) = (&self.name, self.text.split_at(at));
        let markers = before.lines().rev().filter_map(|line| line.trim().strip_prefix(LINE_MARKER));
        let mut origins = markers.map(|numbers| numbers.split_whitespace().collect::<Vec<_>>());
        if let Some(origin) = origins.next() {
            return error!(Value, "{name}:{}: {message}", origin.join(":"));
        }
        let line = before.matches('\n').count() + 1;
        let left: Vec<char> = before.chars().rev().take_while(|&c| c != '\n').collect();
        let shown = || left.iter().take(EXCERPT_REACH).rev();
        let right = after.chars().take_while(|&c| c != '\n').take(EXCERPT_REACH);
        let excerpt: String = shown().copied().chain(right).collect();
        let indent: String = shown().map(|&c| if c == '\t' { c } else { ' ' }).collect();
        error!(Value, "{name}:{line}:{}: {message}\n  {excerpt}\n  {indent}^", left.len() + 1)
    }
}
