//! Runs a program on a block of elements, one op at a time. Blocks stay in the first-level cache,
//! so each op is a short SIMD loop and memory is crossed once.

use super::memory::{Memory, by_width};
use super::ops;
use crate::graph::{Access, Axis, DType, FOLD_INDEX, Scalar};
use crate::plan::{Expr, Program, Value, ValueId};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;

pub const BLOCK: usize = 512;

/// A program with a register for each value.
pub struct Loop {
    pub program: Program,
    pub results: Vec<ValueId>,
    /// For each value that applies an op, the dtype that chooses the op's loop.
    working_dtypes: Vec<DType>,
    register_of: Vec<usize>,
    register_count: usize,
    /// The terms of each fold, in order.
    folds: Vec<Loop>,
}

/// What a program's loads, scalars and results of earlier work refer to.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub inputs: &'a [&'a [u8]],
    /// The dtype and length of each input.
    pub sizes: &'a [(DType, usize)],
    pub scalars: &'a [Scalar],
    pub results: &'a [&'a [u8]],
}

impl Loop {
    pub fn new(program: &Program, results: Vec<ValueId>) -> Self {
        let mut last_use = vec![0; program.len()];
        for (id, value) in program.iter().enumerate() {
            value.expr.operands().iter().for_each(|&operand| last_use[operand] = id);
        }
        let is_scalar = |id: ValueId| matches!(program[id].expr, Expr::Scalar(_));
        let (mut register_of, mut register_count, mut free) = (Vec::new(), 0, Vec::new());
        for (id, value) in program.iter().enumerate() {
            // A scalar's register is filled once, so nothing else may ever use it.
            let reused = if is_scalar(id) { None } else { free.pop() };
            register_of.push(reused.unwrap_or(register_count));
            register_count += usize::from(reused.is_none());
            for &operand in value.expr.operands() {
                let dead = last_use[operand] == id && !results.contains(&operand);
                if dead && !is_scalar(operand) && !free.contains(&register_of[operand]) {
                    free.push(register_of[operand]);
                }
            }
        }
        let working_dtype = |value: &Value| match &value.expr {
            Expr::Apply(op, operands) => {
                let dtypes: Vec<DType> = operands.iter().map(|&id| program[id].dtype).collect();
                op.working_dtype(&dtypes, value.dtype)
            }
            _ => value.dtype,
        };
        let working_dtypes = program.iter().map(working_dtype).collect();
        let folds = program.iter().filter_map(|value| match &value.expr {
            Expr::Fold(fold) => Some(Self::new(&fold.terms, vec![fold.total.term])),
            _ => None,
        });
        let (program, folds) = (program.clone(), folds.collect());
        Self { program, results, working_dtypes, register_of, register_count, folds }
    }

    /// For blocks that run `along` one index, which has no more than `extent` values to visit.
    pub fn evaluator<'a>(
        &'a self,
        operands: Operands<'a>,
        along: u8,
        extent: usize,
    ) -> Evaluator<'a> {
        let bytes = 8 * extent.min(BLOCK);
        let mut registers: Vec<_> = (0..self.register_count).map(|_| Memory::new(bytes)).collect();
        for (value, &register) in self.program.iter().zip(&self.register_of) {
            if let Expr::Scalar(index) = value.expr {
                fill(&mut registers[register], operands.scalars[index], value.dtype);
            }
        }
        let borrowed = vec![None; self.program.len()];
        let folds = self.folds.iter().map(|fold| fold.evaluator(operands, along, extent)).collect();
        Evaluator { code: self, operands, along, registers, borrowed, folds, len: 0 }
    }
}

pub struct Evaluator<'a> {
    code: &'a Loop,
    operands: Operands<'a>,
    along: u8,
    registers: Vec<Memory>,
    /// Values that lie contiguous in a buffer, and so are never copied.
    borrowed: Vec<Option<&'a [u8]>>,
    folds: Vec<Evaluator<'a>>,
    len: usize,
}

impl Evaluator<'_> {
    /// Computes the block of `len` elements that begins at `index`.
    pub fn evaluate(&mut self, index: [usize; 2], len: usize) {
        self.evaluate_round(index, 0, len);
    }

    /// The same, for one round of the fold that this program is the terms of.
    fn evaluate_round(&mut self, index: [usize; 2], round: usize, len: usize) {
        self.len = len;
        let (along, across) = (self.along, 1 - self.along);
        let first = index[usize::from(along)];
        let start_of = |access: &Access| {
            let moved = access.displacement(across, index[usize::from(across)]);
            access.offset.wrapping_add_signed(moved + access.displacement(FOLD_INDEX, round))
        };
        let mut folds_done = 0;
        for (id, value) in self.code.program.iter().enumerate() {
            let (register, width) = (self.code.register_of[id], value.dtype.width());
            let mut memory = std::mem::take(&mut self.registers[register]);
            let block = &mut memory[..len * width];
            match &value.expr {
                Expr::Scalar(_) => {}
                Expr::Result(n) => {
                    self.borrowed[id] = Some(&self.operands.results[*n][first * width..])
                }
                Expr::Load(load) => {
                    let (source, access) = (self.operands.inputs[load.input], &load.access);
                    let start = start_of(access);
                    if let [Axis { stride: 1, .. }] = access.axes_of(along) {
                        self.borrowed[id] = Some(&source[(start + first) * width..]);
                    } else {
                        by_width!(value.dtype, read_bytes)(
                            source, access, along, start, first, block,
                        );
                    }
                }
                Expr::Position(access) => {
                    in_runs(
                        access,
                        along,
                        start_of(access),
                        first,
                        cast_slice_mut(block),
                        |run: &mut [i32], at, stride| {
                            for (position, step) in run.iter_mut().zip(0..) {
                                *position = (at as i32).wrapping_add(step * stride as i32);
                            }
                        },
                    );
                }
                Expr::Gather { input, position } => {
                    let source =
                        &self.operands.inputs[*input][..self.operands.sizes[*input].1 * width];
                    by_width!(value.dtype, gather)(
                        source,
                        cast_slice(self.block(*position)),
                        block,
                    );
                }
                Expr::Fold(fold) => {
                    let (terms, op) = (&mut self.folds[folds_done], fold.total.op);
                    fill(block, op.identity(value.dtype), value.dtype);
                    for round in 0..fold.count {
                        terms.evaluate_round(index, round, len);
                        ops::accumulate(op, value.dtype, block, terms.result(0));
                    }
                    folds_done += 1;
                }
                Expr::Apply(op, operands) => {
                    let blocks: SmallVec<[_; 8]> =
                        operands.iter().map(|&id| self.block(id)).collect();
                    ops::apply(*op, (self.code.working_dtypes[id], value.dtype), &blocks, block);
                }
            }
            self.registers[register] = memory;
        }
    }

    /// The latest block of one of the loop's results.
    pub fn result(&self, n: usize) -> &[u8] {
        self.block(self.code.results[n])
    }

    fn block(&self, id: ValueId) -> &[u8] {
        let bytes = self.borrowed[id].unwrap_or_else(|| &self.registers[self.code.register_of[id]]);
        &bytes[..self.len * self.code.program[id].dtype.width()]
    }
}

pub fn fill(block: &mut [u8], value: Scalar, dtype: DType) {
    fn with<T: Pod>(block: &mut [u8], value: Scalar) {
        cast_slice_mut(block)
            .fill(bytemuck::pod_read_unaligned::<T>(&value.0.to_le_bytes()[..size_of::<T>()]));
    }
    by_width!(dtype, with)(block, value);
}

fn gather<T: Pod>(source: &[u8], positions: &[u32], block: &mut [u8]) {
    let source = cast_slice::<u8, T>(source);
    for (element, &position) in cast_slice_mut(block).iter_mut().zip(positions) {
        *element = source[(position as usize).min(source.len() - 1)];
    }
}

fn read_bytes<T: Pod>(
    source: &[u8],
    access: &Access,
    along: u8,
    start: usize,
    first: usize,
    block: &mut [u8],
) {
    read::<T>(cast_slice(source), access, along, start, first, cast_slice_mut(block));
}

/// Copies the elements for index `along` from `first` on. The other indices put them at `start`.
pub fn read<T: Pod>(
    source: &[T],
    access: &Access,
    along: u8,
    start: usize,
    first: usize,
    block: &mut [T],
) {
    in_runs(access, along, start, first, block, |run, at, stride| match stride {
        0 => run.fill(source[at]),
        1 => run.copy_from_slice(&source[at..at + run.len()]),
        _ => {
            for (element, step) in run.iter_mut().zip(0..) {
                *element = source[at.wrapping_add_signed(step * stride)];
            }
        }
    });
}

/// Cuts a block into runs of the innermost axis, and gives each its first position and its stride.
fn in_runs<T>(
    access: &Access,
    along: u8,
    start: usize,
    mut first: usize,
    mut block: &mut [T],
    fill: impl Fn(&mut [T], usize, isize),
) {
    let Some(inner) = access.axes_of(along).last() else { return fill(block, start, 0) };
    while !block.is_empty() {
        let count = (inner.extent - first % inner.extent).min(block.len());
        let (run, rest) = block.split_at_mut(count);
        fill(run, start.wrapping_add_signed(access.displacement(along, first)), inner.stride);
        (block, first) = (rest, first + count);
    }
}
