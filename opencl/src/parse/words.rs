//! Keywords, and the words that begin a construct outside the subset.

use crate::scalar::Scalar;
use crate::syntax::Space;

const STATEMENT_WORDS: [&str; 14] = [
    "break", "case", "continue", "default", "do", "else", "false", "for", "if", "return", "sizeof",
    "switch", "true", "while",
];

/// They change nothing in a program of one file whose every access is kept.
const IGNORED: [&str; 8] = [
    "inline",
    "__inline",
    "__inline__",
    "register",
    "restrict",
    "__restrict",
    "__restrict__",
    "volatile",
];

const SPECIFIERS: [&str; 9] = [
    "const",
    "kernel",
    "__kernel",
    "signed",
    "unsigned",
    "void",
    "typedef",
    "static",
    "__attribute__",
];

pub fn space(word: &str) -> Option<Space> {
    Some(match word.strip_prefix("__").unwrap_or(word) {
        "global" => Space::Global,
        "constant" => Space::Constant,
        "local" => Space::Local,
        "private" => Space::Private,
        _ => return None,
    })
}

pub fn is_ignored(word: &str) -> bool {
    IGNORED.contains(&word)
}

pub fn is_specifier(word: &str) -> bool {
    SPECIFIERS.contains(&word)
        || is_ignored(word)
        || space(word).is_some()
        || Scalar::named(word).is_some()
}

pub fn is_reserved(word: &str) -> bool {
    is_specifier(word) || STATEMENT_WORDS.contains(&word) || refused(word).is_some()
}

/// The name of the construct.
pub fn refused(word: &str) -> Option<String> {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_vector = Scalar::named(stem).is_some()
        && matches!(&word[stem.len()..], "2" | "3" | "4" | "8" | "16");
    let is_image = word.ends_with("_t")
        && ["image1d", "image2d", "image3d"].iter().any(|kind| word.starts_with(kind));
    let kind = match word {
        _ if is_vector => "the vector type ",
        _ if is_image => "the image type ",
        "sampler_t" | "event_t" | "atomic_int" | "atomic_uint" | "atomic_float" => "the type ",
        "read_only" | "write_only" | "__read_only" | "__write_only" => "the image qualifier ",
        "printf" => "the function ",
        "." | "->" => "member access with ",
        "..." => "a variable number of arguments with ",
        "struct" | "union" | "enum" | "goto" | "extern" | "asm" | "__asm__" => "",
        _ => return None,
    };
    Some(format!("{kind}`{word}`"))
}
