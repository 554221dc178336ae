//! The one place where a rule waits for data in order to decide what to do.

use anygpu::{Array, Result};
use extendr_api::prelude::{extendr, extendr_module};
use std::cell::Cell;

const UNTRACEABLE: &str = "these data need more than traced code can do: there is an index out of range, \
    a value that does not fit, an NA that changes the course of a function such as sort(), or a \
    matrix that is not symmetric in eigen(). Call the function without gpu_jit(), gpu_vmap() or a loop to see which";

thread_local! {
    /// Whether traced code must give base R's types, as it must for `apply()`.
    static KEEPS_TYPES: Cell<bool> = const { Cell::new(false) };
}

/// Traced code cannot wait. It goes by the guess, and fails later if that was wrong.
fn holds_anywhere(condition: &Array, guess: bool) -> Result<bool> {
    let holds = condition.any(..)?;
    if !condition.is_symbolic() {
        return holds.to_scalar();
    }
    anygpu::assert(&if guess { holds } else { holds.not()? }, UNTRACEABLE).map(|()| guess)
}

/// Whether any of these bools is true, which calls for an error or an unusual result.
pub fn happens(condition: &Array) -> Result<bool> {
    holds_anywhere(condition, false)
}

/// Whether any of these bools is true, which calls for a wider type. The values are right in that
/// type either way, so traced code takes it if it may.
pub fn widens(condition: &Array, usually: bool) -> Result<bool> {
    if condition.is_symbolic() && !KEEPS_TYPES.get() {
        return Ok(true);
    }
    holds_anywhere(condition, usually)
}

/// Returns the earlier setting.
#[extendr]
fn keep_types(keeps: bool) -> bool {
    KEEPS_TYPES.replace(keeps)
}

extendr_module! {
    mod wait;
    fn keep_types;
}
