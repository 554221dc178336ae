//! Faults in the user's source, with their place.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

/// A place in the source. Both counts are from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Why a source was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// `None` for a fault in the options, or in the source as a whole. A fault in a macro's body is
    /// placed where the macro is used.
    pub at: Option<Position>,
    pub message: String,
}

impl Position {
    pub(crate) fn error(self, message: impl Into<String>) -> Error {
        Error { at: Some(self), message: message.into() }
    }

    /// For valid OpenCL C that is outside the subset.
    pub(crate) fn refusal(self, construct: impl fmt::Display) -> Error {
        self.error(format!("{construct} is not supported"))
    }
}

impl Error {
    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self { at: None, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Position { line, column }) = self.at {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Returns early with an error at a position.
macro_rules! bail {
    ($at:expr, $($message:tt)*) => { return Err($at.error(format!($($message)*))) };
}

/// Returns early with the name of a construct that is outside the subset.
macro_rules! refuse {
    ($at:expr, $($construct:tt)*) => { return Err($at.refusal(format_args!($($construct)*))) };
}

pub(crate) use {bail, refuse};
