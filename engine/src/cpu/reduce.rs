//! Reductions: blocks are added pairwise, in an order that the number of threads does not change.

use super::blocks::{BLOCK, Evaluator, Loop, Operands, fill};
use super::memory::{Memory, Slices};
use super::{TASK, ops};
use crate::graph::{Contiguous, DType, ReduceOp, ReduceShape};
use crate::plan::Total;
use std::ops::Range;

/// Blocks added one after another before the sum goes pairwise.
const RUN: usize = 64;
/// A block shorter than this spends its time in the interpreter, so it is better strided and long.
const SHORT_BLOCK: usize = 48;

struct Reduction<'a> {
    terms: &'a Loop,
    operands: Operands<'a>,
    totals: Vec<(ReduceOp, DType)>,
    reduced: usize,
    /// Blocks run along the reduced index, for one output at a time; else along the kept one.
    along_reduced: bool,
    /// The most elements in a block.
    width: usize,
}

pub fn run(
    terms: &Loop,
    operands: Operands,
    shape: &ReduceShape,
    totals: &[Total],
    results: Slices,
) {
    let ReduceShape { kept, reduced, contiguous } = *shape;
    let along_reduced = match contiguous {
        _ if shape.is_sequential() => false,
        Contiguous::Reduced => reduced >= SHORT_BLOCK.min(kept),
        Contiguous::Kept => kept < SHORT_BLOCK.min(reduced),
    };
    let reduction = Reduction {
        terms,
        operands,
        totals: totals.iter().map(|total| (total.op, terms.program[total.term].dtype)).collect(),
        reduced,
        along_reduced,
        width: BLOCK.min(if along_reduced { reduced } else { kept }),
    };
    let (tile, steps) = if along_reduced { (1, reduced.div_ceil(BLOCK)) } else { (BLOCK, reduced) };

    results.in_parallel(
        0..kept,
        TASK.div_ceil(reduced).next_multiple_of(tile),
        &|range, mut results| {
            let (mut evaluator, mut totals) = (reduction.evaluator(), reduction.new_totals());
            for first in range.clone().step_by(tile) {
                let outputs = first..range.end.min(first + tile);
                reduction.total(&mut evaluator, &outputs, 0..steps, &mut totals);
                if along_reduced {
                    reduction.collapse(&mut totals);
                }
                for ((bytes, width), total) in results.iter_mut().zip(&totals) {
                    let total = &total[..outputs.len() * width];
                    bytes[(first - range.start) * width..][..total.len()].copy_from_slice(total);
                }
            }
        },
    );
}

impl Reduction<'_> {
    fn evaluator(&self) -> Evaluator<'_> {
        self.terms.evaluator(self.operands, self.along_reduced.into(), self.width)
    }

    fn new_totals(&self) -> Vec<Memory> {
        self.totals.iter().map(|(_, dtype)| Memory::new(self.width * dtype.width())).collect()
    }

    /// Sets `totals` to the elementwise total of some blocks.
    fn total(
        &self,
        evaluator: &mut Evaluator,
        outputs: &Range<usize>,
        steps: Range<usize>,
        totals: &mut [Memory],
    ) {
        if steps.len() > RUN {
            let middle = steps.start + steps.len() / 2;
            let (earlier, later) = (steps.start..middle, middle..steps.end);
            let mut rest = self.new_totals();
            if steps.len() > 2 * TASK / self.width {
                rayon::join(
                    || self.total(evaluator, outputs, earlier, totals),
                    || self.total(&mut self.evaluator(), outputs, later, &mut rest),
                );
            } else {
                self.total(evaluator, outputs, earlier, totals);
                self.total(evaluator, outputs, later, &mut rest);
            }
            for ((&(op, dtype), total), rest) in self.totals.iter().zip(totals).zip(&rest) {
                ops::accumulate(op, dtype, total, rest);
            }
            return;
        }
        for (&(op, dtype), total) in self.totals.iter().zip(&mut *totals) {
            fill(total, op.identity(dtype), dtype);
        }
        for step in steps {
            if self.along_reduced {
                evaluator.evaluate(
                    [outputs.start, step * BLOCK],
                    BLOCK.min(self.reduced - step * BLOCK),
                );
            } else {
                evaluator.evaluate([outputs.start, step], outputs.len());
            }
            for (n, (&(op, dtype), total)) in self.totals.iter().zip(&mut *totals).enumerate() {
                ops::accumulate(op, dtype, total, evaluator.result(n));
            }
        }
    }

    /// Folds each block of totals in halves, down to its first element.
    fn collapse(&self, totals: &mut [Memory]) {
        for (&(op, dtype), total) in self.totals.iter().zip(totals) {
            let mut len = self.width;
            while len > 1 {
                let half = len.div_ceil(2);
                let (front, back) = total[..len * dtype.width()].split_at_mut(half * dtype.width());
                ops::accumulate(op, dtype, front, back);
                len = half;
            }
        }
    }
}
