//! Matrices on the host, of the kinds that are hard to factor, and residuals by plain loops.

use crate::check::epsilon;
use crate::oracle::Host;
use anygpu::{Array, DType, Device};
use fastrand::Rng;
use std::ops::Index;

/// Row-major.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
}

impl Index<[usize; 2]> for Matrix {
    type Output = f64;

    fn index(&self, [row, column]: [usize; 2]) -> &f64 {
        &self.values[row * self.columns + column]
    }
}

impl Matrix {
    pub fn new(rows: usize, columns: usize, mut element: impl FnMut(usize, usize) -> f64) -> Self {
        let values = (0..rows * columns).map(|n| element(n / columns, n % columns)).collect();
        Self { rows, columns, values }
    }

    pub fn random(rows: usize, columns: usize, rng: &mut Rng) -> Self {
        Self::new(rows, columns, |_, _| 2.0 * rng.f64() - 1.0)
    }

    pub fn diagonal(rows: usize, columns: usize, value: impl Fn(usize) -> f64) -> Self {
        Self::new(rows, columns, |row, column| if row == column { value(row) } else { 0.0 })
    }

    /// Times three random reflections, on the left.
    pub fn reflected(mut self, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        for _ in 0..3 {
            let v = Self::random(self.rows, 1, rng);
            let (weights, half) = (v.transposed().times(&self), v.norm().powi(2) / 2.0);
            self = self.map(|x, row, column| x - v.values[row] * weights.values[column] / half);
        }
        self
    }

    /// A symmetric matrix with these eigenvalues.
    pub fn with_spectrum(size: usize, value: impl Fn(usize) -> f64) -> Self {
        Self::diagonal(size, size, value).reflected(1).transposed().reflected(1).mirrored()
    }

    pub fn mirrored(&self) -> Self {
        self.map(|_, row, column| self[[row.max(column), row.min(column)]])
    }

    pub fn map(&self, mut f: impl FnMut(f64, usize, usize) -> f64) -> Self {
        Self::new(self.rows, self.columns, |row, column| f(self[[row, column]], row, column))
    }

    pub fn scaled(&self, factor: f64) -> Self {
        self.map(|x, _, _| x * factor)
    }

    pub fn transposed(&self) -> Self {
        Self::new(self.columns, self.rows, |row, column| self[[column, row]])
    }

    pub fn times(&self, other: &Self) -> Self {
        assert_eq!(self.columns, other.rows);
        let mut values = Vec::new();
        for row in 0..self.rows {
            // Kahan's sums, since a plain one of many equal terms loses more than the engine does.
            let mut sums = vec![(0.0, 0.0); other.columns];
            for k in 0..self.columns {
                let (left, right) = (self[[row, k]], &other.values[k * other.columns..]);
                for ((sum, lost), right) in sums.iter_mut().zip(right) {
                    let term = left * right - *lost;
                    let next = *sum + term;
                    (*sum, *lost) = (next, (next - *sum) - term);
                }
            }
            values.extend(sums.iter().map(|(sum, _)| sum));
        }
        Self { rows: self.rows, columns: other.columns, values }
    }

    pub fn minus(&self, other: &Self) -> Self {
        assert_eq!([self.rows, self.columns], [other.rows, other.columns]);
        self.map(|x, row, column| x - other[[row, column]])
    }

    /// Frobenius's.
    pub fn norm(&self) -> f64 {
        self.values.iter().fold(0.0, |norm, &x| norm.hypot(x))
    }

    pub fn is_upper_triangular(&self) -> bool {
        *self == self.map(|x, row, column| if row > column { 0.0 } else { x })
    }
}

/// A dtype on a device.
#[derive(Clone, Copy)]
pub struct Trial {
    pub dtype: DType,
    pub device: Device,
}

impl Trial {
    pub fn epsilon(self) -> f64 {
        epsilon(self.dtype)
    }

    /// A number whose square overflows.
    pub fn huge(self) -> f64 {
        if self.dtype == DType::F32 { 1e25 } else { 1e200 }
    }

    /// As a batch. The matrices are left as the dtype rounds them.
    pub fn upload(self, matrices: &mut [Matrix]) -> Array {
        let all = matrices.iter_mut().flat_map(|matrix| &mut matrix.values);
        let values = all.map(|x| {
            *x = if self.dtype == DType::F32 { f64::from(*x as f32) } else { *x };
            *x
        });
        let values = values.collect();
        let shape = vec![matrices.len(), matrices[0].rows, matrices[0].columns];
        Host { shape, dtype: self.dtype, values }.on(self.device)
    }

    /// A batch of matrices, or of vectors as columns.
    pub fn read(self, array: &Array) -> Vec<Matrix> {
        assert_eq!((array.dtype(), array.device()), (self.dtype, self.device));
        let Host { shape, values, .. } = Host::read(array);
        let [rows, columns] = [1, 2].map(|axis| shape.get(axis).copied().unwrap_or(1));
        let matrix = |n| Matrix::new(rows, columns, |i, j| values[(n * rows + i) * columns + j]);
        (0..shape[0]).map(matrix).collect()
    }

    /// Asserts that a residual is within `4 n epsilon` of `scale`, where `n` is its lesser extent
    /// and 4 more.
    #[track_caller]
    pub fn assert_small(self, what: &str, residual: &Matrix, scale: f64) {
        let size = (residual.rows.min(residual.columns) + 4) as f64;
        assert!(
            residual.norm() <= 4.0 * size * self.epsilon() * scale,
            "{what}, {} by {} in {}: the residual is {:.1} n epsilon",
            residual.rows,
            residual.columns,
            self.dtype,
            residual.norm() / (size * self.epsilon() * scale)
        );
    }

    #[track_caller]
    pub fn assert_orthonormal(self, what: &str, columns: &Matrix) {
        let identity = Matrix::diagonal(columns.columns, columns.columns, |_| 1.0);
        // Long columns have long sums.
        let scale = (columns.rows as f64 / (columns.columns + 4) as f64).sqrt().max(1.0);
        let what = format!("{what}: orthogonality");
        self.assert_small(&what, &columns.transposed().times(columns).minus(&identity), scale);
    }

    /// Random, ill-conditioned, of low rank in three ways, zero, graded, huge and tiny.
    pub fn hard_matrices(self, rows: usize, columns: usize) -> Vec<Matrix> {
        let rng = &mut Rng::with_seed(1);
        let (random, size) = (Matrix::random(rows, columns, rng), rows.min(columns));
        let decay = |n: usize| self.epsilon().powf(1.5 * n as f64 / size as f64);
        vec![
            random.clone(),
            Matrix::diagonal(columns, rows, decay).reflected(2).transposed().reflected(3),
            Matrix::random(rows, size / 2, rng).times(&Matrix::random(size / 2, columns, rng)),
            random.map(|x, _, column| if column % 3 == 1 { 0.0 } else { x }),
            random.map(|_, _, _| 1.0),
            random.scaled(0.0),
            random.map(|x, row, _| x * decay(row % size)),
            random.scaled(self.huge()),
            random.scaled(1.0 / self.huge()),
        ]
    }
}
