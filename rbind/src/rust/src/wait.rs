//! The one place where a rule waits for data in order to decide what to do.

use anygpu::{Array, Result};

/// What a rule does if the condition that it waits for holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Consequence {
    /// It gives a wider type, whose values would be right either way.
    WiderType,
    /// It fails, or leaves its usual way: to base R, or to a result of another length.
    Exception,
}

fn holds_anywhere(condition: &Array, _: Consequence) -> Result<bool> {
    condition.any(..)?.to_scalar()
}

/// Whether any of these bools is true, which calls for an error or an unusual result.
pub fn happens(condition: &Array) -> Result<bool> {
    holds_anywhere(condition, Consequence::Exception)
}

/// Whether any of these bools is true, which calls for a wider type.
pub fn widens(condition: &Array) -> Result<bool> {
    holds_anywhere(condition, Consequence::WiderType)
}
