//! Eigenvalues and singular values. Each output has the values, and then any vectors.

use super::{threads_for, tridiagonal, workspace};
use crate::error::{Result, error};
use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::tridiag;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::{Conj, Mat, MatMut, MatRef};

/// The values, and each square matrix after them.
fn unpack(output: &mut [f64], size: usize) -> (&mut [f64], [Option<MatMut<'_, f64>>; 2]) {
    let (values, rest) = output.split_at_mut(size);
    let square = |elements| MatMut::from_column_major_slice_mut(elements, size, size);
    let mut matrices = rest.chunks_mut(size * size).map(square);
    (values, [matrices.next(), matrices.next()])
}

pub fn eigen(matrix: MatRef<f64>, output: &mut [f64]) -> Result<()> {
    let size = matrix.nrows();
    let (block, threads) =
        (recommended_block_size::<f64>(size, size), threads_for([size, size, size / 8]));
    let needs = tridiag::tridiag_in_place_scratch::<f64>(size, threads, Default::default());
    let mut memory = workspace(needs.or(reflect_scratch::<f64>(size - 1, block, size)))?;
    let (mut reduced, mut blocks) = (matrix.to_owned(), Mat::zeros(block, size - 1));
    let stack = MemStack::new(&mut memory);
    tridiag::tridiag_in_place(
        reduced.as_mut(),
        blocks.as_mut(),
        threads,
        stack,
        Default::default(),
    );

    let (values, [mut vectors, _]) = unpack(output, size);
    values.iter_mut().enumerate().for_each(|(n, value)| *value = reduced[(n, n)]);
    let below: Vec<f64> = (1..size).map(|n| reduced[(n, n - 1)]).collect();
    tridiagonal::eigen(values, &below, vectors.as_mut().map(|vectors| vectors.as_mut()));
    if let Some(vectors) = vectors {
        let (tails, sides) = (reduced.get(1.., ..size - 1), vectors.get_mut(1.., ..));
        reflect(tails, blocks.as_ref(), Conj::No, sides, threads, stack);
    }
    Ok(())
}

pub fn tridiagonal_eigen(diagonals: &[f64], output: &mut [f64]) {
    let (main, below) = diagonals.split_at(diagonals.len() / 2);
    let (values, [vectors, _]) = unpack(output, main.len());
    values.copy_from_slice(main);
    tridiagonal::eigen(values, &below[..main.len() - 1], vectors);
}

pub fn svd(matrix: MatRef<f64>, output: &mut [f64]) -> Result<()> {
    let size = matrix.nrows();
    let (values, [mut left, mut right]) = unpack(output, size);
    let wanted = if left.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let threads = threads_for([size, size, size / 8]);
    let needs = svd::svd_scratch::<f64>(size, size, wanted, wanted, threads, Default::default());
    let mut memory = workspace(needs)?;
    let [u, v] = [&mut left, &mut right].map(|side| side.as_mut().map(|side| side.as_mut()));
    let (found, stack) = (DiagMut::from_slice_mut(values), MemStack::new(&mut memory));
    svd::svd(matrix, found, u, v, threads, stack, Default::default())
        .map_err(|_| error!(Value, "svd: the iteration did not converge"))?;
    // faer can leave zeros ahead of other small values.
    for place in 0..size {
        let greatest = (place..size).rev().max_by(|&a, &b| values[a].total_cmp(&values[b]));
        let greatest = greatest.unwrap_or(place);
        values.swap(place, greatest);
        for side in [&mut left, &mut right].into_iter().flatten() {
            faer::perm::swap_cols_idx(side.as_mut(), place, greatest);
        }
    }
    Ok(())
}
