//! Matrix products, by faer.

use super::memory::Slices;
use crate::graph::{DType, MatmulShape};
use crate::plan::Load;
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use faer::traits::ComplexField;
use faer::traits::math_utils::{add, one};
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

/// Multiply-adds that are worth handing to another thread.
const TASK: usize = 1 << 20;
/// A product with no more elements than this has too few tiles to share among threads.
const SMALL_PRODUCT: usize = 256 * 256;
/// So its sums are cut into pieces, by its shape alone, which keeps the bits the same everywhere.
const MOST_PIECES: usize = 64;
const LEAST_DEPTH: usize = 4096;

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
    let pieces = (depth / LEAST_DEPTH).min(work / TASK).min(MOST_PIECES / shape.batch);
    let is_tall = rows * columns <= SMALL_PRODUCT && pieces > 1;
    let matrices = product.par_chunks_mut(rows * columns).with_min_len(TASK.div_ceil(work));
    matrices.enumerate().for_each(|(batch, out)| {
        let left = matrix(&operands[0], batch, rows);
        let right = matrix(&operands[1], batch, columns).transpose();
        if is_tall {
            multiply_in_pieces(out, left, right, pieces);
        } else if shape.batch == 1 && work > TASK {
            multiply_into(out, left, right, faer::get_global_parallelism());
        } else {
            multiply_into(out, left, right, Par::Seq);
        }
    });
}

fn multiply_into<T: ComplexField>(out: &mut [T], left: MatRef<T>, right: MatRef<T>, threads: Par) {
    let out = MatMut::from_row_major_slice_mut(out, left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(out, Accum::Replace, left, right, one::<T>(), threads);
}

fn multiply_in_pieces<T: ComplexField + Pod>(
    out: &mut [T],
    left: MatRef<T>,
    right: MatRef<T>,
    pieces: usize,
) {
    let mut partials = vec![T::zeroed(); pieces * out.len()];
    partials.par_chunks_mut(out.len()).enumerate().for_each(|(piece, partial)| {
        let [start, end] = [piece, piece + 1].map(|edge| edge * left.ncols() / pieces);
        multiply_into(partial, left.get(.., start..end), right.get(start..end, ..), Par::Seq);
    });
    out.fill(T::zeroed());
    for partial in partials.chunks(out.len()) {
        out.iter_mut().zip(partial).for_each(|(total, term)| *total = add(total, term));
    }
}
