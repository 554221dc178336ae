//! Derivatives of the factorisations and their solves. Those of eigenvalues and singular values are
//! in `array::linalg::slopes`, since several routines make up each of them.

use crate::array::{Array, Order, Triangle, inner, outer};
use crate::error::{Result, bail};
use crate::graph::{DType, Linalg, Method};

/// A cotangent for each of the vectors `x`, from `g`, that of the output `y`.
pub fn pullback(linalg: &Linalg, x: &[Array], y: &Array, g: &Array) -> Result<Vec<Option<Array>>> {
    let &Linalg { method, batch, rows, columns } = linalg;
    let input = |n: usize, extents| Ok(matrices(&x[n], batch, [extents])?[0].clone());
    let (whole, count) = ([rows, columns], rows.min(columns));
    let found = match method {
        Method::Cholesky => {
            let ([factor], [g]) = (matrices(y, batch, [whole])?, matrices(g, batch, [whole])?);
            vec![cholesky(&factor.lower_triangle(0)?, &g)?]
        }
        Method::Lu => {
            let [factors, order] = matrices(y, batch, [whole, [rows, 1]])?;
            let [g] = matrices(g, batch, [whole])?;
            let back = order.cast(DType::I32)?.argsort(1, Order::Ascending)?;
            vec![lu(&factors, &g, count)?.gather(&back, 1)?]
        }
        Method::Substitute { sides, upper, unit, transposed } => {
            let turned = |x: Array| if transposed { x.matrix_transpose() } else { Ok(x) };
            let [solution] = matrices(y, batch, [[rows, sides]])?;
            let [g] = matrices(g, batch, [[rows, sides]])?;
            let matrix = turned(input(0, whole)?)?;
            let [by_matrix, by_sides] =
                substitute(&matrix, &solution, &g, upper != transposed, unit)?;
            vec![turned(by_matrix)?, by_sides]
        }
        Method::Qr => {
            let parts = [whole, [count, 1]];
            vec![qr(&input(0, whole)?, matrices(y, batch, parts)?, matrices(g, batch, parts)?)?]
        }
        Method::Reflect { sides, transposed } => {
            let reflections = Reflections::new(&input(0, whole)?, &input(1, [columns, 1])?)?;
            let [g] = matrices(g, batch, [[rows, sides]])?;
            reflections.pullback(&input(2, [rows, sides])?, &g, transposed)?
        }
        Method::Tridiagonalize
        | Method::TridiagonalEigen { .. }
        | Method::Eigen { .. }
        | Method::Svd { .. } => {
            bail!(Internal, "gradient: {} is only run under a rule", method.name())
        }
    };
    found.iter().map(|x| x.matrix_transpose()?.flatten().map(Some)).collect()
}

fn matrices<const N: usize>(
    vector: &Array,
    batch: usize,
    extents: [[usize; 2]; N],
) -> Result<[Array; N]> {
    vector.reshape(&[batch, vector.len() / batch])?.unpack(extents)
}

/// `inverse(T)' b`, for that triangle `T` of the matrix.
fn divide_left(matrix: &Array, b: &Array, triangle: Triangle, unit: bool) -> Result<Array> {
    let opposite = if triangle == Triangle::Upper { Triangle::Lower } else { Triangle::Upper };
    matrix.matrix_transpose()?.substitute(b, opposite, unit)
}

/// `b inverse(T)'`.
fn divide_right(b: &Array, matrix: &Array, triangle: Triangle, unit: bool) -> Result<Array> {
    matrix.substitute(&b.matrix_transpose()?, triangle, unit)?.matrix_transpose()
}

/// Only the lower triangle is read, so each element below the diagonal counts for its mirror too.
fn cholesky(factor: &Array, g: &Array) -> Result<Array> {
    let halved = |x: Array| x.lower_triangle(0)?.add(x.lower_triangle(-1)?)?.mul(0.5);
    let middle = halved(inner(factor, &g.lower_triangle(0)?)?)?;
    let left = divide_left(factor, &middle, Triangle::Lower, false)?;
    let both = divide_left(factor, &left.matrix_transpose()?, Triangle::Lower, false)?;
    halved(both.add(both.matrix_transpose()?)?)
}

fn substitute(
    matrix: &Array,
    solution: &Array,
    g: &Array,
    upper: bool,
    unit: bool,
) -> Result<[Array; 2]> {
    let triangle = if upper { Triangle::Upper } else { Triangle::Lower };
    let by_sides = divide_left(matrix, g, triangle, unit)?;
    let full = outer(&by_sides, solution)?.neg()?;
    let offset = isize::from(unit);
    Ok([if upper { full.upper_triangle(offset) } else { full.lower_triangle(-offset) }?, by_sides])
}

/// By the permuted matrix. What lies right of the leading square, or below it, is a solve with that.
fn lu(factors: &Array, g: &Array, count: usize) -> Result<Array> {
    let leading = |x: &Array| x.slice(1, ..count)?.slice(2, ..count);
    let (square, g_square) = (leading(factors)?, leading(g)?);
    let (mut by_lower, mut by_upper, mut rest) = (g_square.clone(), g_square, None);
    if factors.shape()[2] > count {
        let right = divide_left(&square, &g.slice(2, count..)?, Triangle::Lower, true)?;
        by_lower = by_lower.sub(outer(&right, &factors.slice(2, count..)?)?)?;
        rest = Some((right, 2));
    } else if factors.shape()[1] > count {
        let below = divide_right(&g.slice(1, count..)?, &square, Triangle::Upper, false)?;
        by_upper = by_upper.sub(inner(&factors.slice(1, count..)?, &below)?)?;
        rest = Some((below, 1));
    }
    let lower = square.lower_triangle(-1)?.add(Array::eye(count, count, g.dtype(), g.device())?)?;
    let of_lower = inner(&lower, &by_lower)?.lower_triangle(-1)?;
    let of_upper = outer(&by_upper, &square.upper_triangle(0)?)?.upper_triangle(0)?;
    let halfway = divide_left(&square, &of_lower.add(of_upper)?, Triangle::Lower, true)?;
    let found = divide_right(&halfway, &square, Triangle::Upper, false)?;
    match rest {
        Some((rest, axis)) => Array::concatenate(&[&found, &rest], axis),
        None => Ok(found),
    }
}

/// `Q = I - V inverse(S) V'`.
struct Reflections {
    /// `V`, whose column is 0 where there is no reflection.
    vectors: Array,
    /// `S`: the upper triangle of `V' V`, with the heads for its diagonal, or 1 for none.
    overlaps: Array,
    /// A matrix of one row.
    is_reflection: Array,
}

impl Reflections {
    fn new(tails: &Array, heads: &Array) -> Result<Self> {
        let (vectors, heads) = (Self::joined(tails, heads)?, heads.matrix_transpose()?);
        let is_reflection = heads.ne(0)?;
        let diagonal = is_reflection.select(&heads, 1)?.at(1, 0)?.diagonal_matrix()?;
        let overlaps = inner(&vectors, &vectors)?.upper_triangle(1)?.add(diagonal)?;
        Ok(Self { vectors, overlaps, is_reflection })
    }

    fn joined(tails: &Array, heads: &Array) -> Result<Array> {
        let (rows, count) = (tails.shape()[1], heads.shape()[1]);
        let is_diagonal = Array::eye(rows, count, DType::Bool, tails.device())?;
        is_diagonal.select(heads.matrix_transpose()?, tails.slice(2, ..count)?.lower_triangle(-1)?)
    }

    /// By the tails, the heads and the sides, of `Q` or its transpose times the sides.
    fn pullback(&self, sides: &Array, g: &Array, transposed: bool) -> Result<Vec<Array>> {
        let weights_of = |x: &Array, transposed: bool| {
            let products = inner(&self.vectors, x)?;
            match transposed {
                true => divide_left(&self.overlaps, &products, Triangle::Upper, false),
                false => self.overlaps.substitute(&products, Triangle::Upper, false),
            }
        };
        let (forward, back) = (weights_of(sides, transposed)?, weights_of(g, !transposed)?);
        let by_overlaps = if transposed { outer(&forward, &back) } else { outer(&back, &forward) }?;
        let above = by_overlaps.upper_triangle(1)?;
        let by_vectors = self.vectors.matmul(&above.add(above.matrix_transpose()?)?)?;
        let by_vectors = by_vectors.sub(outer(g, &forward)?)?.sub(outer(sides, &back)?)?;
        Ok(vec![
            by_vectors.lower_triangle(-1)?,
            by_vectors.diagonal(0)?.add(by_overlaps.diagonal(0)?)?.insert_axis(2)?,
            g.sub(self.vectors.matmul(&back)?)?,
        ])
    }

    /// The thin `Q`, and its cotangent from that of `V`. With `E` the leading columns of the identity,
    /// `E - Q = V T` for a unit upper triangular `T`, which makes `V` a factor of an LU.
    fn thin_q(&self, by_vectors: &Array) -> Result<[Array; 2]> {
        let (vectors, &[_, rows, count]) = (&self.vectors, self.vectors.shape()) else {
            unreachable!("it is a batch of matrices")
        };
        let identity = |rows| Array::eye(rows, count, vectors.dtype(), vectors.device());
        let top = vectors.slice(1, ..count)?;
        let t = self.overlaps.substitute(&top.matrix_transpose()?, Triangle::Upper, false)?;
        let q = identity(rows)?.sub(vectors.matmul(&t)?)?;

        let by_vectors = self.is_reflection.select(by_vectors, 0)?;
        let top = self.is_reflection.select(top, identity(count)?)?;
        let above = inner(vectors, &by_vectors)?.upper_triangle(1)?;
        let of_top = divide_left(&top, &above, Triangle::Lower, false)?;
        let of_all = of_top.pad(&[[0, 0], [0, rows - count], [0, 0]], 0)?.sub(by_vectors)?;
        Ok([q, divide_right(&of_all, &t, Triangle::Upper, true)?])
    }
}

/// Columns of `R` past the leading square are `Q'` times those of the matrix.
fn qr(matrix: &Array, [factors, heads]: [Array; 2], [g, g_heads]: [Array; 2]) -> Result<Array> {
    let count = heads.shape()[1];
    let [q, mut by_q] =
        Reflections::new(&factors, &heads)?.thin_q(&Reflections::joined(&g, &g_heads)?)?;
    let triangle = |x: &Array| x.slice(1, ..count)?.slice(2, ..count)?.upper_triangle(0);
    let mut right = None;
    if matrix.shape()[2] > count {
        let by_right = g.slice(2, count..)?;
        by_q = by_q.add(outer(&matrix.slice(2, count..)?, &by_right)?)?;
        right = Some(q.matmul(&by_right)?);
    }
    let r = triangle(&factors)?;
    let middle = outer(&r, &triangle(&g)?)?.sub(inner(&by_q, &q)?)?.mirrored()?;
    let found = divide_right(&by_q.add(q.matmul(&middle)?)?, &r, Triangle::Upper, false)?;
    match right {
        Some(right) => Array::concatenate(&[&found, &right], 2),
        None => Ok(found),
    }
}
