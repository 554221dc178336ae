//! Eigenvalues and singular values. Each output has the values, and then any vectors.

use super::{threads_for, workspace};
use crate::error::{Error, Result, error};
use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::{MatMut, MatRef, Par};

/// The values, and each square matrix after them.
fn unpack(output: &mut [f64], size: usize) -> (DiagMut<'_, f64>, [Option<MatMut<'_, f64>>; 2]) {
    let (values, rest) = output.split_at_mut(size);
    let square = |elements| MatMut::from_column_major_slice_mut(elements, size, size);
    let mut matrices = rest.chunks_mut(size * size).map(square);
    (DiagMut::from_slice_mut(values), [matrices.next(), matrices.next()])
}

fn no_convergence(op: &str) -> Error {
    error!(Value, "{op}: the iteration did not converge")
}

fn eigen_workspace(size: usize, has_vectors: bool) -> Result<(MemBuffer, Par)> {
    let wanted = if has_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let threads = threads_for([size, size, size / 8]);
    let needs = evd::self_adjoint_evd_scratch::<f64>(size, wanted, threads, Default::default());
    Ok((workspace(needs)?, threads))
}

pub fn eigen(matrix: MatRef<f64>, output: &mut [f64]) -> Result<()> {
    let (values, [vectors, _]) = unpack(output, matrix.nrows());
    let (mut memory, threads) = eigen_workspace(matrix.nrows(), vectors.is_some())?;
    let stack = MemStack::new(&mut memory);
    evd::self_adjoint_evd(matrix, values, vectors, threads, stack, Default::default())
        .map_err(|_| no_convergence("symmetric_eigen"))
}

pub fn tridiagonal_eigen(diagonals: MatRef<f64>, output: &mut [f64]) -> Result<()> {
    let (values, [vectors, _]) = unpack(output, diagonals.nrows());
    let (mut memory, threads) = eigen_workspace(diagonals.nrows(), vectors.is_some())?;
    let [main, below] = [0, 1].map(|column| diagonals.col(column).as_diagonal());
    let (stack, usual) = (MemStack::new(&mut memory), Default::default());
    evd::tridiagonal_self_adjoint_evd(main, below, values, vectors, threads, stack, usual)
        .map_err(|_| no_convergence("symmetric_eigen"))
}

pub fn svd(matrix: MatRef<f64>, output: &mut [f64]) -> Result<()> {
    let size = matrix.nrows();
    let (values, [left, right]) = unpack(output, size);
    let wanted = if left.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let threads = threads_for([size, size, size / 8]);
    let needs = svd::svd_scratch::<f64>(size, size, wanted, wanted, threads, Default::default());
    let mut memory = workspace(needs)?;
    svd::svd(matrix, values, left, right, threads, MemStack::new(&mut memory), Default::default())
        .map_err(|_| no_convergence("svd"))
}
