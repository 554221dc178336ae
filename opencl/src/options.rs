//! The compiler's command line.

use crate::error::{Error, Result};

/// These only permit something, so it is right to ignore them.
const PERMISSIONS: [&str; 11] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-unsafe-math-optimizations",
    "-w",
    "-Werror",
];

#[derive(Default)]
pub struct Options {
    /// Each as it would follow `#define`.
    pub defines: Vec<String>,
    pub single_precision_constants: bool,
}

impl Options {
    pub fn parse(line: &str) -> Result<Self> {
        let mut options = Self::default();
        let mut words = words(line)?.into_iter();
        while let Some(word) = words.next() {
            if let Some(joined) = word.strip_prefix("-D") {
                let definition = if joined.is_empty() { words.next() } else { Some(joined.into()) };
                let definition =
                    definition.ok_or_else(|| Error::unplaced("the option `-D` needs a name"))?;
                let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
                options.defines.push(format!("{name} {value}"));
            } else if word == "-cl-single-precision-constant" {
                options.single_precision_constants = true;
            } else if !PERMISSIONS.contains(&word.as_str()) && !word.starts_with("-cl-std=") {
                return Err(Error::unplaced(format!("the option `{word}` is not supported")));
            }
        }
        Ok(options)
    }
}

/// Splits at white space outside double quotes.
fn words(line: &str) -> Result<Vec<String>> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), String::new(), false);
    for c in line.chars().chain([' ']) {
        match c {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted || !c.is_whitespace() => word.push(c),
            _ if word.is_empty() => {}
            _ => words.push(std::mem::take(&mut word)),
        }
    }
    if is_quoted { Err(Error::unplaced("a quote in the options is not closed")) } else { Ok(words) }
}
