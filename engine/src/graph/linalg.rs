//! The routines of dense linear algebra.

use smallvec::{SmallVec, smallvec};

/// A method, on each of a batch of matrices. Every input, and the output, has all that belongs to one
/// matrix and then all that belongs to the next. Matrices are column-major.
///
/// No method fails on bad input: `array` checks before or after. The CPU takes only f64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Linalg {
    pub method: Method,
    pub batch: usize,
    pub rows: usize,
    pub columns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// The lower triangle becomes its factor. A pivot that is not positive and finite becomes 0.
    Cholesky,
    /// Gives both factors in one matrix, the row that each of theirs came from, and the number of swaps.
    Lu,
    /// Solves for the columns of a second input. `upper` is said of the matrix before it is transposed.
    Substitute { sides: usize, upper: bool, unit: bool, transposed: bool },
    /// Gives R, with the tail of each reflector `v` below it, and then the head `h` of each. A
    /// reflection is `I - v v' / h`, and `v` is 0 for none. Columns must be scaled to about 1.
    Qr,
    /// Multiplies a third input by Q, given as the matrix and the heads of [`Method::Qr`].
    Reflect { sides: usize, transposed: bool },
    /// For a symmetric matrix that is scaled to about 1, gives Q as [`Method::Qr`] does, and then the
    /// diagonal of `Q' A Q` and the one below, which is as long. Only on a GPU.
    Tridiagonalize,
    /// [`Method::Eigen`], from those two diagonals as the columns of a matrix. Only on the CPU.
    TridiagonalEigen { vectors: bool },
    /// For a symmetric matrix that is scaled to about 1, gives the values, ascending, and any vectors.
    Eigen { vectors: bool },
    /// For a square matrix, gives the values, descending, and any U and V. Only on the CPU.
    Svd { vectors: bool },
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cholesky => "cholesky",
            Self::Lu => "lu",
            Self::Substitute { .. } => "solve_triangular",
            Self::Qr => "qr",
            Self::Reflect { .. } => "apply_q",
            Self::Tridiagonalize => "tridiagonalize",
            Self::TridiagonalEigen { .. } => "tridiagonal_eigen",
            Self::Eigen { .. } => "symmetric_eigen",
            Self::Svd { .. } => "svd",
        }
    }
}

impl Linalg {
    /// The elements that each input has for one matrix.
    pub fn input_lens(&self) -> SmallVec<[usize; 3]> {
        let Self { rows, columns, .. } = *self;
        match self.method {
            Method::Substitute { sides, .. } => smallvec![rows * columns, rows * sides],
            Method::Reflect { sides, .. } => smallvec![rows * columns, columns, rows * sides],
            _ => smallvec![rows * columns],
        }
    }

    /// The elements that the output has for one matrix.
    pub fn output_len(&self) -> usize {
        let Self { rows, columns, .. } = *self;
        match self.method {
            Method::Cholesky => rows * columns,
            Method::Lu => rows * columns + rows + 1,
            Method::Substitute { sides, .. } | Method::Reflect { sides, .. } => rows * sides,
            Method::Qr => rows * columns + rows.min(columns),
            Method::Tridiagonalize => rows * (rows + 3),
            Method::TridiagonalEigen { vectors } | Method::Eigen { vectors } => {
                rows + usize::from(vectors) * rows * rows
            }
            Method::Svd { vectors } => rows + usize::from(vectors) * 2 * rows * rows,
        }
    }

    /// Roughly the multiply-adds in all.
    pub fn terms(&self) -> f64 {
        let (rows, columns) = (self.rows as f64, self.columns as f64);
        let passes = match self.method {
            Method::Cholesky => rows / 6.0,
            Method::Lu => rows.min(columns) / 2.0,
            Method::Substitute { sides, .. } => sides as f64 / 2.0,
            Method::Reflect { sides, .. } => 2.0 * sides as f64,
            Method::Qr | Method::Tridiagonalize => rows.min(columns),
            Method::TridiagonalEigen { .. } | Method::Eigen { .. } | Method::Svd { .. } => {
                8.0 * rows
            }
        };
        self.batch as f64 * rows * columns * passes
    }
}
