//! Norms of matrices, and Kronecker products.

use super::Array;
use crate::error::{Result, error};
use crate::graph::{broadcast_shapes, checked_len};

/// A measure of a matrix's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// The greatest sum of absolute values in a column.
    One,
    /// The greatest in a row.
    Infinity,
    /// The root of the sum of squares.
    Frobenius,
    /// The greatest absolute value.
    Max,
    /// The greatest singular value.
    Spectral,
    /// The sum of the singular values.
    Nuclear,
}

impl Array {
    /// A norm of each matrix, which is 0 for an empty one. Those that need singular values have the
    /// errors of [`Array::svd`].
    pub fn norm(&self, norm: Norm) -> Result<Self> {
        let (matrix, _) = self.to_factor("norm")?;
        let [rows, columns] = self.matrix_axes();
        match norm {
            Norm::One => matrix.abs()?.sum(rows)?.greatest(&[rows]),
            Norm::Infinity => matrix.abs()?.sum(columns)?.greatest(&[rows]),
            Norm::Frobenius => matrix.length(&[rows, columns]),
            Norm::Max => matrix.abs()?.greatest(&[rows, columns]),
            Norm::Spectral => matrix.singular_values()?.greatest(&[rows]),
            Norm::Nuclear => matrix.singular_values()?.sum(rows),
        }
    }

    /// The root of the sum of squares over neighbouring axes, even where those would be out of range.
    pub(super) fn length(&self, axes: &[usize]) -> Result<Self> {
        let largest = self.abs()?.greatest(axes)?;
        let scale = largest.is_finite()?.select(largest.binade()?, 1)?;
        let scaled =
            self.div(axes.iter().try_fold(scale.clone(), |scale, &axis| scale.insert_axis(axis))?)?;
        scaled.mul(&scaled)?.sum(axes)?.sqrt()?.mul(scale)
    }

    /// The matrix whose block `(i, j)` is `other` times element `(i, j)` of this one. Batches broadcast.
    /// It is elementwise, so it fuses.
    pub fn kronecker(&self, other: &Self) -> Result<Self> {
        self.check_same_device("kronecker", other)?;
        let (outer, inner) =
            (self.matrix_extents("kronecker")?, other.matrix_extents("kronecker")?);
        let mut shape =
            broadcast_shapes(self.batch_shape(), other.batch_shape()).ok_or_else(|| {
                let (left, right) = (self.shape(), other.shape());
                error!(
                    Shape,
                    "kronecker: shapes {left:?} and {right:?} have batches that do not broadcast"
                )
            })?;
        shape.extend([0, 1].map(|axis| outer[axis].saturating_mul(inner[axis])));
        checked_len("kronecker", &shape)?;
        let blocks = self.reshape(&[self.batch_shape(), &[outer[0], 1, outer[1], 1]].concat())?;
        let within = other.reshape(&[other.batch_shape(), &[1, inner[0], 1, inner[1]]].concat())?;
        blocks.mul(within)?.reshape(&shape)
    }
}
