//! Factorisations and solvers. To the engine each matrix is its transpose.

use crate::request::{Answer, Request, unknown};
use anygpu::Result;

pub fn apply(request: &Request) -> Result<Answer> {
    Err(unknown(request.op))
}
