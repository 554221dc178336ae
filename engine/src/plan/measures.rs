//! What the fusion policy knows of each node from the nodes beneath it.

use crate::graph::{Graph, GraphNode, Primitive, Source};

/// Reading or writing one element of memory, in the units of `ScalarOp::cost`.
pub const MEMORY_COST: usize = 8;
/// The most that a fold's term may cost, and all its terms. They bound the work of one thread.
const MAX_FOLD_COSTS: [usize; 2] = [64, 512];

#[derive(Clone, Copy, Default)]
pub struct Measures {
    /// The cost of one element if it is inlined.
    pub cost: usize,
    /// How many reductions, products and transfers lie in a row beneath it.
    pub level: usize,
    /// The length of the longest array in memory beneath it.
    pub longest_input: usize,
    /// It is a short reduction with more elements than any array that it comes from, as the
    /// distances between two sets of points have. Another reduction may inline it as a loop.
    pub is_fold: bool,
    /// It is such a reduction, or is computed from one element by element.
    pub has_fold: bool,
}

pub fn measure(graph: &Graph, allows_folds: bool) -> Vec<Measures> {
    let mut all: Vec<Measures> = Vec::with_capacity(graph.nodes.len());
    for node in &graph.nodes {
        let mut own = Measures { cost: op_cost(node), ..Default::default() };
        for (position, edge @ (id, access)) in node.inputs.iter().enumerate() {
            let (input, beneath) = (&graph.nodes[*id], all[*id]);
            // A broadcast input comes from the cache: `outer(a, b)` moves almost nothing.
            let free = input.source == Source::Constant || access.is_broadcast();
            if !free && !node.inputs[..position].contains(edge) {
                let inlined =
                    input.is_elementwise() && !input.wanted && !reads_memory(node, position);
                own.cost =
                    own.cost.saturating_add(if inlined { beneath.cost } else { MEMORY_COST });
            }
            let is_stage = !input.inputs.is_empty() && !input.is_elementwise();
            own.level = own.level.max(beneath.level + usize::from(is_stage));
            own.longest_input = own.longest_input.max(beneath.longest_input);
            own.has_fold |= beneath.has_fold && node.is_elementwise();
        }
        if let Some(Primitive::Reduce(_, shape)) = node.primitive() {
            let term_cost = own.cost;
            own.cost = term_cost.saturating_add(1).saturating_mul(shape.reduced);
            own.is_fold = allows_folds
                && shape.is_sequential()
                && node.len > own.longest_input
                && term_cost <= MAX_FOLD_COSTS[0]
                && own.cost <= MAX_FOLD_COSTS[1];
            own.has_fold = own.is_fold;
        }
        if !node.is_elementwise() && !own.is_fold {
            own.longest_input = node.len;
        }
        all.push(own);
    }
    all
}

pub fn op_cost(node: &GraphNode) -> usize {
    match node.primitive() {
        Some(Primitive::Map(op)) => op.cost(),
        _ => 0,
    }
}

pub fn reads_memory(node: &GraphNode, input: usize) -> bool {
    node.primitive().is_some_and(|primitive| primitive.reads_memory(input))
}
