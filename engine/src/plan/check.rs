//! The IR checker. Shaders run without bounds checks, so every new kernel must pass it.

use super::kernel::{Expr, Kernel, Load, Program, Work};
use crate::error::{Result, error};
use crate::graph::DType;

pub fn check(kernel: &Kernel) -> Result<()> {
    let work_is_sound = match &kernel.work {
        Work::Map => true,
        Work::Reduce { shape, terms, totals } => {
            shape.kept == kernel.len
                && is_sound(kernel, terms, &[shape.kept, shape.reduced], &[])
                && totals.iter().all(|total| terms[total.term].dtype != DType::Bool)
        }
        Work::Matmul { shape, dtype, operands: [left, right] } => {
            shape.batch * shape.rows * shape.columns == kernel.len
                && load_is_sound(kernel, left, *dtype, &[shape.batch, shape.rows, shape.depth])
                && load_is_sound(kernel, right, *dtype, &[shape.batch, shape.columns, shape.depth])
        }
    };
    let sound = work_is_sound
        && is_sound(kernel, &kernel.body, &[kernel.len], &kernel.result_dtypes())
        && kernel.outputs.iter().any(|output| output.written)
        && kernel.outputs.iter().all(|output| output.value < kernel.body.len());
    sound.then_some(()).ok_or_else(|| error!(Internal, "the planner made a bad kernel: {kernel:?}"))
}

fn is_sound(kernel: &Kernel, program: &Program, extents: &[usize], results: &[DType]) -> bool {
    program.iter().enumerate().all(|(id, value)| match &value.expr {
        Expr::Load(load) => load_is_sound(kernel, load, value.dtype, extents),
        Expr::Scalar(_) => true,
        Expr::Result(result) => results.get(*result) == Some(&value.dtype),
        Expr::Apply(op, operands) => {
            let dtypes: Option<Vec<DType>> =
                operands.iter().map(|&operand| Some(program[..id].get(operand)?.dtype)).collect();
            dtypes.is_some_and(|dtypes| op.is_well_typed(&dtypes, value.dtype))
        }
    })
}

/// Whether a load covers exactly the reader's indices, and stays inside its buffer.
fn load_is_sound(kernel: &Kernel, load: &Load, dtype: DType, extents: &[usize]) -> bool {
    let (stored, len) = kernel.inputs[load.input];
    let covers = |(&extent, index): (&usize, u8)| {
        load.access.axes_of(index).iter().map(|axis| axis.extent).product::<usize>() == extent
    };
    stored == dtype && load.access.stays_within(len) && extents.iter().zip(0..).all(covers)
}
