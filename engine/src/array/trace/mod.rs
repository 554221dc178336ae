//! Recording what a function does to its arguments, for the transforms.
//!
//! An argument is given a [`Tracer`], and each op on an array that has one is written to its
//! thread's tape. The nodes are built as they always are, so a trace changes no result.

mod custom;
mod equation;
mod form;
mod program;
mod tape;

pub use custom::chain;
pub use equation::{Equation, LoopOp, Op, Rule};
pub use form::{Form, joined, parts};
pub use program::{Program, Variable};
pub(super) use tape::Tracer;
pub use tape::{Check, Trace, is_deferring, is_tracing};
