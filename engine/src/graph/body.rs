//! Graphs that run many times, each time on other inputs.

use super::{Graph, NodeId, Scalar};
use std::sync::Arc;

/// A graph as a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    pub graph: Graph,
    /// One for each node. Those of the constants count.
    pub scalars: Arc<[Scalar]>,
    /// The stored node that each argument becomes, if anything reads it.
    pub inputs: Vec<Option<NodeId>>,
    pub outputs: Vec<NodeId>,
}

/// The operands of a loop, like the inputs of its body, are the carried values, then those that it
/// takes one slice of at each step, and then those that never change. The body gives the next
/// carried values, and then slices, which the loop stacks. A slice is of whole 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopShape {
    pub carried: usize,
    pub sliced: usize,
    /// `None` to run until the first carried value, of bools, is all false. Some more steps may
    /// run after that, and the body must let them change nothing.
    pub steps: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub shape: LoopShape,
    pub body: Body,
}
