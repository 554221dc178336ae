//! Runs a program on a block of elements, one op at a time. Blocks stay in the first-level cache,
//! so each op is a short SIMD loop and memory is crossed once.

use super::memory::Memory;
use super::ops;
use crate::graph::{Access, Axis, DType, Scalar};
use crate::plan::{Expr, Program, ValueId};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

pub const BLOCK: usize = 512;

/// A program with a register for each value.
pub struct Routine {
    pub program: Program,
    pub results: Vec<ValueId>,
    register_of: Vec<usize>,
    register_count: usize,
}

/// What a program's loads, scalars and results of earlier work refer to.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub inputs: &'a [&'a [u8]],
    pub scalars: &'a [Scalar],
    pub results: &'a [&'a [u8]],
}

impl Routine {
    pub fn new(program: &Program, results: Vec<ValueId>) -> Self {
        let mut last_use = vec![0; program.len()];
        for (id, value) in program.iter().enumerate() {
            if let Expr::Apply(_, operands) = &value.expr {
                operands.iter().for_each(|&operand| last_use[operand] = id);
            }
        }
        let is_scalar = |id: ValueId| matches!(program[id].expr, Expr::Scalar(_));
        let (mut register_of, mut register_count, mut free) = (Vec::new(), 0, Vec::new());
        for (id, value) in program.iter().enumerate() {
            // A scalar's register is filled once, so nothing else may ever use it.
            let reused = if is_scalar(id) { None } else { free.pop() };
            register_of.push(reused.unwrap_or(register_count));
            register_count += usize::from(reused.is_none());
            if let Expr::Apply(_, operands) = &value.expr {
                for &operand in operands {
                    let dead = last_use[operand] == id && !results.contains(&operand);
                    if dead && !is_scalar(operand) && !free.contains(&register_of[operand]) {
                        free.push(register_of[operand]);
                    }
                }
            }
        }
        Self { program: program.clone(), results, register_of, register_count }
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
        Evaluator { routine: self, operands, along, registers, borrowed, len: 0 }
    }
}

pub struct Evaluator<'a> {
    routine: &'a Routine,
    operands: Operands<'a>,
    along: u8,
    registers: Vec<Memory>,
    /// Values that lie contiguous in a buffer, and so are never copied.
    borrowed: Vec<Option<&'a [u8]>>,
    len: usize,
}

impl Evaluator<'_> {
    /// Computes the block of `len` elements that begins at `index`.
    pub fn evaluate(&mut self, index: [usize; 2], len: usize) {
        self.len = len;
        let (along, across) = (self.along, 1 - self.along);
        let first = index[usize::from(along)];
        for (id, value) in self.routine.program.iter().enumerate() {
            let (register, width) = (self.routine.register_of[id], value.dtype.width());
            match &value.expr {
                Expr::Scalar(_) => {}
                Expr::Result(n) => {
                    self.borrowed[id] = Some(&self.operands.results[*n][first * width..])
                }
                Expr::Load(load) => {
                    let (source, access) = (self.operands.inputs[load.input], &load.access);
                    let shift = access.displacement(across, index[usize::from(across)]);
                    let start = access.offset.wrapping_add_signed(shift);
                    if let [Axis { stride: 1, .. }] = access.axes_of(along) {
                        self.borrowed[id] = Some(&source[(start + first) * width..]);
                    } else {
                        let gather = if width == 8 { gather::<u64> } else { gather::<u32> };
                        let block = &mut self.registers[register][..len * width];
                        gather(source, access, along, start, first, block);
                    }
                }
                Expr::Apply(op, operands) => {
                    let mut block = std::mem::take(&mut self.registers[register]);
                    let last = operands.len() - 1;
                    let blocks = [0, 1, 2].map(|n| self.block(operands[n.min(last)]));
                    let dtypes = (self.routine.program[operands[last]].dtype, value.dtype);
                    ops::apply(*op, dtypes, blocks, &mut block[..len * width]);
                    self.registers[register] = block;
                }
            }
        }
    }

    /// The latest block of one of the routine's results.
    pub fn result(&self, n: usize) -> &[u8] {
        self.block(self.routine.results[n])
    }

    fn block(&self, id: ValueId) -> &[u8] {
        let bytes =
            self.borrowed[id].unwrap_or_else(|| &self.registers[self.routine.register_of[id]]);
        &bytes[..self.len * self.routine.program[id].dtype.width()]
    }
}

pub fn fill(block: &mut [u8], value: Scalar, dtype: DType) {
    match dtype.width() {
        8 => cast_slice_mut(block).fill(value.0),
        _ => cast_slice_mut(block).fill(value.0 as u32),
    }
}

/// Copies the elements for index `along` from `first` on, one run of the innermost axis at a time.
fn gather<T: Pod>(
    source: &[u8],
    access: &Access,
    along: u8,
    start: usize,
    mut first: usize,
    block: &mut [u8],
) {
    let (source, mut block) = (cast_slice::<u8, T>(source), cast_slice_mut::<u8, T>(block));
    let Some(inner) = access.axes_of(along).last() else { return block.fill(source[start]) };
    while !block.is_empty() {
        let count = (inner.extent - first % inner.extent).min(block.len());
        let (run, rest) = block.split_at_mut(count);
        let at = start.wrapping_add_signed(access.displacement(along, first));
        match inner.stride {
            0 => run.fill(source[at]),
            1 => run.copy_from_slice(&source[at..at + count]),
            stride => {
                for (element, step) in run.iter_mut().zip(0..) {
                    *element = source[at.wrapping_add_signed(step * stride)];
                }
            }
        }
        (block, first) = (rest, first + count);
    }
}
