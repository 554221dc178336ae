//! Matrix products, by faer.

use super::memory::Slices;
use crate::graph::{DType, MatmulShape};
use crate::plan::Load;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::traits::ComplexField;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

/// Multiply-adds that are worth handing to another thread.
const TASK: usize = 1 << 20;

pub fn run(
    shape: &MatmulShape,
    dtype: DType,
    operands: &[Load; 2],
    inputs: &[&[u8]],
    mut results: Slices,
) {
    let (product, _) = results.iter_mut().next().expect("a product is its kernel's one result");
    match dtype {
        DType::F32 => multiply::<f32>(shape, operands, inputs, cast_slice_mut(product)),
        _ => multiply::<f64>(shape, operands, inputs, cast_slice_mut(product)),
    }
}

fn multiply<T: ComplexField + Pod>(
    shape: &MatmulShape,
    operands: &[Load; 2],
    inputs: &[&[u8]],
    product: &mut [T],
) {
    let MatmulShape { rows, columns, depth, .. } = *shape;
    let matrix = |Load { input, access }: &Load, batch: usize, lines: usize| {
        let start = access.offset.wrapping_add_signed(access.displacement(0, batch));
        let first = cast_slice::<u8, T>(inputs[*input]).as_ptr().wrapping_add(start);
        let [line_stride, k_stride] = [1, 2].map(|index| access.displacement(index, 1));
        // SAFETY: the IR checker has shown that every position of this access is inside the input,
        // which is borrowed, and so unchanged, for longer than the matrix lives.
        unsafe { MatRef::from_raw_parts(first, lines, depth, line_stride, k_stride) }
    };
    let work = (rows * columns).saturating_mul(depth);
    let matrices = product.par_chunks_mut(rows * columns).with_min_len(TASK.div_ceil(work));
    matrices.enumerate().for_each(|(batch, out)| {
        faer::linalg::matmul::matmul(
            MatMut::from_row_major_slice_mut(out, rows, columns),
            Accum::Replace,
            matrix(&operands[0], batch, rows),
            matrix(&operands[1], batch, columns).transpose(),
            faer::traits::math_utils::one::<T>(),
            if shape.batch == 1 && work > TASK { faer::get_global_parallelism() } else { Par::Seq },
        );
    });
}
