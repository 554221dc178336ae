//! The live side of the graph: nodes that arrays share, and their evaluation.

pub mod backlog;
mod executor;
mod explain;
mod node;
mod snapshot;

pub use executor::compute;
pub use explain::{Explanation, StepKind, StepReport, explain, shaders};
pub use node::{Edge, Node, State};
