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

const UNTRACEABLE: &str = "these data need more than traced code can do: there is an index out of range, \
    a value that does not fit, an NA that changes the course of a function such as sort(), or a \
    matrix that is not symmetric in eigen(). Call the function without gpu_jit(), gpu_vmap() or a loop to see which";

/// Traced code cannot wait. It takes the wider type, and checks later that there was no exception.
fn holds_anywhere(condition: &Array, consequence: Consequence) -> Result<bool> {
    match consequence {
        _ if !condition.is_symbolic() => condition.any(..)?.to_scalar(),
        Consequence::WiderType => Ok(true),
        Consequence::Exception => anygpu::assert(&condition.not()?, UNTRACEABLE).map(|()| false),
    }
}

/// Whether any of these bools is true, which calls for an error or an unusual result.
pub fn happens(condition: &Array) -> Result<bool> {
    holds_anywhere(condition, Consequence::Exception)
}

/// Whether any of these bools is true, which calls for a wider type.
pub fn widens(condition: &Array) -> Result<bool> {
    holds_anywhere(condition, Consequence::WiderType)
}
