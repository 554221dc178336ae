//! The CPU back end: the same fused kernels, run a cache-sized block at a time on SIMD and threads.

mod blocks;
mod integer;
mod linalg;
mod lines;
mod maths;
mod matmul;
mod memory;
mod ops;
mod prefetch;
mod reduce;
mod routines;
mod scan;
mod steps;
mod target;
mod walk;

use crate::error::Result;
use crate::graph::{Access, Scalar};
use crate::plan::{Expr, Kernel, Work};
use crate::support::pool::{Lease, Pool};
use blocks::{BLOCK, Evaluator, Operands, grain};
use memory::{HUGE_PAGE, Memory, Slices};
use rayon::prelude::*;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use steps::{Blocking, Steps, Store};
use target::Target;
use walk::Span;

pub type Buffer = Lease<Memory>;

pub struct Cpu {
    pool: Arc<Pool<Memory>>,
}

/// A kernel whose programs have their registers.
pub enum Compiled {
    /// Any work of its own, and then the body.
    WithBody {
        terms: Option<Steps>,
        body: Steps,
    },
    Lines(lines::Compiled),
}

pub fn compile(kernel: &Kernel) -> Compiled {
    let terms = match &kernel.work {
        Work::Reduce { shape, terms, totals } => {
            let results: Vec<_> = totals.iter().map(|total| total.term).collect();
            Some(Steps::new(terms, &results, &[], reduce::blocking(shape)))
        }
        Work::Lines(work) => return Compiled::Lines(lines::compile(kernel, work)),
        _ => None,
    };
    let computed = (0..kernel.outputs.len()).filter(|&n| !receives_result(kernel, n));
    let computed = computed.map(|n| kernel.outputs[n].value);
    let blocking = Blocking { along: 0, len: kernel.len.min(BLOCK), rows: 1 };
    let store = |(value, target)| Store { value, target, place: Access::identity(kernel.len) };
    let stores: Vec<Store> = computed.zip(0..).map(store).collect();
    let body = Steps::new(&kernel.body, &[], &stores, blocking);
    Compiled::WithBody { terms, body }
}

/// Whether the kernel's work writes this output itself. A copy of such an output is left to the body.
fn receives_result(kernel: &Kernel, output: usize) -> bool {
    let value = kernel.outputs[output].value;
    matches!(kernel.body[value].expr, Expr::Result(_))
        && kernel.outputs[..output].iter().all(|earlier| earlier.value != value)
}

/// The instruction set and the threads in use.
pub fn description() -> String {
    let threads = rayon::current_num_threads();
    format!("{}, {threads} thread{}", ops::instruction_set(), if threads == 1 { "" } else { "s" })
}

/// A guess at the seconds that this many multiply-adds of a matrix product of doubles take.
pub fn matmul_seconds(terms: f64) -> f64 {
    terms / (8e9 * rayon::current_num_threads() as f64)
}

/// Whether a kernel could take a good part of a second. A wrong yes costs only the start of a thread.
#[cfg(not(target_family = "wasm"))]
pub fn may_take_long(kernel: &Kernel) -> bool {
    /// Simple ops, which take some tens of milliseconds.
    const LONG: usize = 1 << 28;
    fn cost(program: &crate::plan::Program) -> usize {
        let costs = program.iter().map(|value| match &value.expr {
            Expr::Apply(op, _) => op.cost().max(1),
            Expr::Fold(fold) => fold.count * cost(&fold.terms),
            _ => 1,
        });
        costs.sum()
    }
    let body = cost(&kernel.body);
    let each = match &kernel.work {
        Work::Map => body,
        Work::Reduce { shape, terms, .. } => shape.reduced.saturating_mul(cost(terms)),
        Work::Lines(lines) => lines.shape.reduced.saturating_mul(body),
        Work::Matmul { shape, .. } => shape.depth,
        // No routine grows faster than a factorisation does.
        Work::Routine { .. } => {
            let longest = kernel.inputs.iter().map(|&(_, len)| len).fold(kernel.len, usize::max);
            return longest.saturating_mul(longest.isqrt()) >= LONG;
        }
    };
    kernel.len.saturating_mul(each.max(body)) >= LONG
}

impl Cpu {
    pub fn new(memory_budget: usize) -> Self {
        Self { pool: Pool::new(usize::MAX, memory_budget) }
    }

    pub fn pool(&self) -> &Pool<Memory> {
        &self.pool
    }

    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        self.pool.lease(bytes, Memory::try_new)
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Buffer> {
        let mut buffer = self.allocate(bytes.len())?;
        let parts =
            buffer[..bytes.len()].par_chunks_mut(HUGE_PAGE).zip(bytes.par_chunks(HUGE_PAGE));
        parts.for_each(|(to, from)| to.copy_from_slice(from));
        Ok(buffer)
    }

    /// Once it `is_abandoned`, a fused kernel skips the rest of its work. Products and routines go on.
    pub fn run(
        &self,
        (kernel, compiled): (&Kernel, &Compiled),
        (inputs, scalars): (&[&[u8]], &[Scalar]),
        outputs: &mut [&mut Buffer],
        is_abandoned: &AtomicBool,
    ) -> Result<()> {
        let sizes = &kernel.inputs;
        let operands =
            Operands { inputs, sizes, scalars, results: &[], targets: &[], is_abandoned };
        let (terms, body) = match compiled {
            Compiled::WithBody { terms, body } => (terms, body),
            Compiled::Lines(lines) => {
                lines.run(operands, outputs.iter_mut().map(|buffer| &mut buffer[..]));
                return Ok(());
            }
        };
        let mut scratch = Vec::new();
        for output in kernel.outputs.iter().filter(|output| !output.written) {
            scratch.push(self.allocate(kernel.len * kernel.body[output.value].dtype.width())?);
        }
        let mut scratch = scratch.iter_mut();
        let (mut results, mut targets) = (Slices::default(), Vec::new());
        for (n, (output, buffer)) in kernel.outputs.iter().zip(outputs).enumerate() {
            let buffer = if output.written { buffer } else { scratch.next().expect("one each") };
            match receives_result(kernel, n) {
                true => results.push(buffer, kernel.body[output.value].dtype, kernel.len),
                false => targets.push(Target::new(buffer)),
            }
        }

        match (&kernel.work, terms) {
            (Work::Reduce { shape, totals, .. }, Some(terms)) => {
                reduce::run(terms, operands, shape, totals, results.reborrow());
            }
            (Work::Matmul { shape, dtype, operands }, _) => {
                matmul::run(shape, *dtype, operands, inputs, results.reborrow());
            }
            (Work::Routine { routine, dtype, operands }, _) => {
                let (output, _) = results.iter_mut().next().expect("a routine has one result");
                self.run_routine((kernel, routine, *dtype), operands, inputs, output)?;
            }
            _ => {}
        }
        if !body.is_idle() {
            let results: Vec<&[u8]> = results.iter_mut().map(|(bytes, _)| &*bytes).collect();
            let operands = Operands { results: &results, targets: &targets, ..operands };
            run_body(body, operands, kernel.len);
        }
        Ok(())
    }
}

fn run_body(body: &Steps, operands: Operands, len: usize) {
    Slices::default().in_parallel(0..len, grain(len, 1).next_multiple_of(BLOCK), &|range, _| {
        if operands.is_abandoned() {
            return;
        }
        let mut evaluator = Evaluator::new(body, operands);
        for start in range.clone().step_by(BLOCK) {
            evaluator.evaluate(Span::row(start, BLOCK.min(range.end - start)));
        }
    });
}
