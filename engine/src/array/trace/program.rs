//! The part of a tape that leads from some arrays to others.

use super::{Equation, Trace};
use crate::array::Array;
use crate::error::Result;
use crate::graph::Layout;
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::sync::Arc;

/// All its arrays are real. Any that is neither an input nor an equation's output is captured.
pub struct Program {
    /// Each is the whole of a node, in row-major order.
    pub inputs: Vec<Array>,
    pub equations: Vec<Rc<Equation>>,
    pub outputs: Vec<Array>,
}

/// What all the views of one array have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(usize, Option<u64>);

impl Array {
    pub(crate) fn variable(&self) -> Variable {
        Variable(Arc::as_ptr(&self.node).addr(), self.tracer.as_ref().map(|tracer| tracer.variable))
    }

    /// Whether either could be made as a view of the other.
    pub(in crate::array) fn same_node(&self, other: &Self) -> bool {
        self.variable() == other.variable()
    }

    /// All that this real array is a view of, as a vector.
    pub(crate) fn whole(&self) -> Self {
        self.viewed(Layout::row_major(&[self.node.len]))
    }
}

impl Trace {
    /// The recorded ops that depend on an input, and that an output depends on.
    pub fn program(&self, inputs: Vec<Array>, outputs: &[Array]) -> Result<Program> {
        let mut dependent: FxHashSet<_> = inputs.iter().map(Array::variable).collect();
        let mut equations = self.equations();
        equations.retain(|equation| {
            let depends = equation.inputs.iter().any(|x| dependent.contains(&x.variable()));
            dependent.extend(equation.outputs.iter().filter(|_| depends).map(Array::variable));
            depends
        });
        Program::pruned(inputs, equations, outputs)
    }

    /// The same, where the inputs are all the traced floats from before this trace.
    pub fn program_of_captured(&self, outputs: &[Array]) -> Result<Program> {
        let mut inputs = Program::pruned(Vec::new(), self.equations(), outputs)?.captured();
        inputs.retain(|input| input.tracer.is_some() && input.dtype().is_float());
        self.program(inputs, outputs)
    }
}

impl Program {
    fn pruned(
        inputs: Vec<Array>,
        mut equations: Vec<Rc<Equation>>,
        outputs: &[Array],
    ) -> Result<Self> {
        let outputs = outputs.iter().map(Array::current).collect::<Result<Vec<_>>>()?;
        let mut needed: FxHashSet<_> = outputs.iter().map(Array::variable).collect();
        equations.reverse();
        equations.retain(|equation| {
            let is_needed = equation.outputs.iter().any(|x| needed.contains(&x.variable()));
            needed.extend(equation.inputs.iter().filter(|_| is_needed).map(Array::variable));
            is_needed
        });
        equations.reverse();
        Ok(Self { inputs, equations, outputs })
    }

    /// The whole of each captured array that is not a constant.
    pub fn captured(&self) -> Vec<Array> {
        let own = self.equations.iter().flat_map(|equation| &equation.outputs).chain(&self.inputs);
        let mut known: FxHashSet<_> = own.map(Array::variable).collect();
        let read = self.equations.iter().flat_map(|equation| &equation.inputs).chain(&self.outputs);
        let captured = read.filter(|x| x.constant_value().is_none() && known.insert(x.variable()));
        captured.map(Array::whole).collect()
    }
}
