//! Carries cotangents from a program's outputs back to its inputs.

use super::rules::{pullback, unview};
use crate::array::Array;
use crate::array::trace::{Form, Op, Program, Trace, Variable};
use crate::error::Result;
use rustc_hash::{FxHashMap, FxHashSet};

/// Calls a function of real floats, and gives the program of what it did.
pub fn watch(
    arguments: &[Array],
    function: impl FnOnce(&[Array]) -> Result<Vec<Array>>,
) -> Result<Program> {
    let trace = Trace::concrete();
    let inputs = arguments.iter().map(|x| trace.watch(x)).collect::<Result<Vec<_>>>()?;
    let outputs = function(&inputs)?;
    trace.program(inputs, &outputs)
}

/// For each variable, a cotangent whose row-major order is that of its node.
#[derive(Default)]
struct Cotangents(FxHashMap<Variable, Array>);

impl Cotangents {
    fn add(&mut self, view: &Array, cotangent: &Array) -> Result<()> {
        let mut sum = unview(cotangent, view)?;
        if let Some(earlier) = self.0.remove(&view.variable()) {
            let shape = std::cmp::max_by_key(earlier.shape(), sum.shape(), |shape| shape.len());
            sum = earlier.reshape(shape)?.add(sum.reshape(shape)?)?;
        }
        self.0.insert(view.variable(), sum);
        Ok(())
    }

    /// For an array that is the whole of its node.
    fn take(&mut self, x: &Array) -> Result<Option<Array>> {
        self.0.remove(&x.variable()).map(|cotangent| cotangent.reshape(x.shape())).transpose()
    }
}

/// A cotangent for each input, from one for each output. `None` stands for zeros.
pub fn pull_back(program: &Program, seeds: &[Option<Array>]) -> Result<Vec<Array>> {
    let mut active: FxHashSet<Variable> = program.inputs.iter().map(Array::variable).collect();
    for equation in program.equations.iter().filter(|equation| !matches!(equation.op, Op::Opaque)) {
        if equation.inputs.iter().any(|x| active.contains(&x.variable())) {
            let floats = equation.outputs.iter().filter(|x| x.dtype().is_float());
            active.extend(floats.map(Array::variable));
        }
    }
    let is_active = |x: &Array| active.contains(&x.variable());

    let mut cotangents = Cotangents::default();
    for (output, seed) in program.outputs.iter().zip(seeds).filter(|(x, _)| is_active(x)) {
        seed.iter().try_for_each(|seed| cotangents.add(output, seed))?;
    }
    for equation in program.equations.iter().rev() {
        let given =
            equation.outputs.iter().map(|x| cotangents.take(x)).collect::<Result<Vec<_>>>()?;
        if given.iter().all(Option::is_none) {
            continue;
        }
        let wanted: Vec<bool> = equation.inputs.iter().map(is_active).collect();
        let found = pullback::apply(equation, &given, &wanted)?;
        for (input, cotangent) in equation.inputs.iter().zip(found).filter(|(x, _)| is_active(x)) {
            cotangent.iter().try_for_each(|cotangent| cotangents.add(input, cotangent))?;
        }
    }
    let of_input = |x: &Array| cotangents.take(x)?.map_or_else(|| Form::of(x).zeros(), Ok);
    program.inputs.iter().map(of_input).collect()
}
