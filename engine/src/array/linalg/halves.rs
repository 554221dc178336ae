//! A routine works within one binding. A larger problem is halved until its pieces fit, and those are
//! joined by ops that take any size. Each result is what the routine would give.

use super::{Array, Triangle};
use crate::error::Result;
use crate::graph::{DType, Linalg, Method};

/// The columns that the narrowest piece needs room for, with its workspace.
const LEAST_COLUMNS: usize = 4;

#[derive(Clone, Copy)]
enum Axis {
    Rows,
    Columns,
}
use Axis::{Columns, Rows};

impl Array {
    /// [`Array::run_method`] in pieces, if the method has any. The matrices have one dtype.
    pub(super) fn run_in_halves(linalg: &Linalg, x: &[Self]) -> Result<Option<Self>> {
        let &Linalg { method, rows, columns, .. } = linalg;
        if !x[0].device().place().fits(x[0].dtype(), LEAST_COLUMNS * rows) {
            return Ok(None);
        }
        let parts = match method {
            Method::Substitute { sides, upper, unit, transposed } => {
                let matrix = if transposed { x[0].matrix_transpose()? } else { x[0].clone() };
                let triangle = if upper == transposed { Triangle::Lower } else { Triangle::Upper };
                vec![match sides > columns {
                    true => x[1].by_columns(|sides| matrix.substitute(sides, triangle, unit))?,
                    false => matrix.substitute_halves(&x[1], triangle, unit)?,
                }]
            }
            Method::Reflect { sides, transposed } if sides > columns => {
                vec![x[2].by_columns(|sides| sides.reflected([&x[0], &x[1]], transposed))?]
            }
            _ if columns == 1 => return Ok(None),
            Method::Reflect { transposed, .. } => {
                vec![x[2].reflect_halves([&x[0], &x[1]], transposed)?]
            }
            Method::Cholesky => vec![x[0].cholesky_halves()?],
            Method::Lu => x[0].lu_halves()?.into(),
            Method::Qr => x[0].qr_halves()?.into(),
            _ => return Ok(None),
        };
        let flat = |part: &Self| {
            let len = part.extent(Rows) * part.extent(Columns);
            part.matrix_transpose()?.reshape(&[part.batch_shape(), &[len]].concat())
        };
        let parts = parts.iter().map(flat).collect::<Result<Vec<_>>>()?;
        Self::concatenate(&parts.iter().collect::<Vec<_>>(), parts[0].rank() - 1).map(Some)
    }

    fn extent(&self, axis: Axis) -> usize {
        self.shape()[self.matrix_axes()[axis as usize]]
    }

    fn cut(&self, axis: Axis, place: usize) -> Result<[Self; 2]> {
        let axis = self.matrix_axes()[axis as usize];
        Ok([self.slice(axis, ..place)?, self.slice(axis, place..)?])
    }

    /// Top left, bottom left, top right and bottom right.
    fn quarters(&self, place: usize) -> Result<[Self; 4]> {
        let [left, right] = self.cut(Columns, place)?;
        let ([a, b], [c, d]) = (left.cut(Rows, place)?, right.cut(Rows, place)?);
        Ok([a, b, c, d])
    }

    /// The result is column-major, as the routines want it.
    fn joined(&self, axis: Axis, other: &Self) -> Result<Self> {
        let parts = [&self.matrix_transpose()?, &other.matrix_transpose()?];
        Self::concatenate(&parts, self.rank() - 1 - axis as usize)?.matrix_transpose()
    }

    fn by_columns(&self, work: impl Fn(&Self) -> Result<Self>) -> Result<Self> {
        let [left, right] = self.cut(Columns, self.extent(Columns) / 2)?;
        work(&left)?.joined(Columns, &work(&right)?)
    }

    /// A wide matrix is cut where it is square, so that the left part has a whole diagonal.
    fn left_columns(&self) -> usize {
        let (rows, columns) = (self.extent(Rows), self.extent(Columns));
        if columns > rows { rows } else { columns / 2 }
    }

    fn substitute_halves(&self, sides: &Self, triangle: Triangle, unit: bool) -> Result<Self> {
        let half = self.left_columns();
        let ([first, below, above, last], [top, bottom]) =
            (self.quarters(half)?, sides.cut(Rows, half)?);
        if triangle == Triangle::Lower {
            let top = first.substitute(&top, triangle, unit)?;
            top.joined(Rows, &last.substitute(&bottom.sub(below.matmul(&top)?)?, triangle, unit)?)
        } else {
            let bottom = last.substitute(&bottom, triangle, unit)?;
            let top = first.substitute(&top.sub(above.matmul(&bottom)?)?, triangle, unit)?;
            top.joined(Rows, &bottom)
        }
    }

    fn cholesky_halves(&self) -> Result<Self> {
        let factor = |block: &Self| -> Result<Self> {
            let extents = block.matrix_extents("")?;
            let [factor] = Self::run_method(Method::Cholesky, &[block])?.unpack([extents])?;
            Ok(factor)
        };
        let [first, below, above, last] = self.quarters(self.left_columns())?;
        let first = factor(&first)?;
        let beside = first.substitute(&below.matrix_transpose()?, Triangle::Lower, false)?;
        let below = beside.matrix_transpose()?;
        let last = factor(&last.sub(below.matmul(&beside)?)?)?;
        first.joined(Rows, &below)?.joined(Columns, &above.joined(Rows, &last)?)
    }

    fn lu_halves(&self) -> Result<[Self; 3]> {
        let factor = |panel: &Self| {
            let extents @ [rows, _] = panel.matrix_extents("")?;
            Self::run_method(Method::Lu, &[panel])?.unpack([extents, [rows, 1], [1, 1]])
        };
        let half = self.left_columns();
        let [left, right] = self.cut(Columns, half)?;
        let [left, order, swaps] = factor(&left)?;
        let ([first, below], [above, last]) =
            (left.cut(Rows, half)?, right.in_order(&order)?.cut(Rows, half)?);
        let above = first.substitute(&above, Triangle::Lower, true)?;
        let [last, late_order, late_swaps] = factor(&last.sub(below.matmul(&above)?)?)?;
        let left = first.joined(Rows, &below.in_order(&late_order)?)?;
        let [settled, others] = order.cut(Rows, half)?;
        Ok([
            left.joined(Columns, &above.joined(Rows, &last)?)?,
            settled.joined(Rows, &others.in_order(&late_order)?)?,
            swaps.add(late_swaps)?,
        ])
    }

    /// The rows that a column of numbers names. A gather reads from one binding.
    fn in_order(&self, order: &Self) -> Result<Self> {
        if self.extent(Columns) > 1 && !self.device().place().fits(self.dtype(), self.len()) {
            return self.by_columns(|part| part.in_order(order));
        }
        self.gather(&order.cast(DType::I32)?, self.rank() - 2)
    }

    fn qr_halves(&self) -> Result<[Self; 2]> {
        let factor = |panel: &Self| {
            let extents @ [rows, columns] = panel.matrix_extents("")?;
            Self::run_method(Method::Qr, &[panel])?.unpack([extents, [rows.min(columns), 1]])
        };
        let half = self.left_columns();
        let [left, right] = self.cut(Columns, half)?;
        let [left, heads] = factor(&left)?;
        let [above, last] = right.reflected([&left, &heads], true)?.cut(Rows, half)?;
        let [last, late_heads] = factor(&last)?;
        Ok([left.joined(Columns, &above.joined(Rows, &last)?)?, heads.joined(Rows, &late_heads)?])
    }

    /// Q, or its transpose, times these sides.
    pub(super) fn reflected(&self, [tails, heads]: [&Self; 2], transposed: bool) -> Result<Self> {
        let method = Method::Reflect { sides: self.extent(Columns), transposed };
        let extents = self.matrix_extents("")?;
        let [product] = Self::run_method(method, &[tails, heads, self])?.unpack([extents])?;
        Ok(product)
    }

    fn reflect_halves(&self, [tails, heads]: [&Self; 2], transposed: bool) -> Result<Self> {
        let half = tails.left_columns();
        let ([early_tails, _], [.., late_tails]) =
            (tails.cut(Columns, half)?, tails.quarters(half)?);
        let [early_heads, late_heads] = heads.cut(Rows, half)?;
        let early = |sides: &Self| sides.reflected([&early_tails, &early_heads], transposed);
        let late = |sides: &Self| {
            let [top, bottom] = sides.cut(Rows, half)?;
            top.joined(Rows, &bottom.reflected([&late_tails, &late_heads], transposed)?)
        };
        if transposed { late(&early(self)?) } else { early(&late(self)?) }
    }
}
