//! The live side of the graph: nodes that arrays share, and their evaluation.

mod executor;
mod explain;
mod node;
mod snapshot;

pub use executor::{compute, settle_backlog};
pub use explain::{Explanation, StepKind, StepReport, explain, shaders};
pub use node::{Edge, Node, State};
