//! Reductions over any axes.

use super::Array;
use crate::error::{Result, bail};
use crate::graph::{Contiguous, DType, Dims, Layout, Primitive, ReduceOp, ReduceShape};
use std::ops::RangeFull;

/// More terms than this are reduced one axis at a time, so that a GPU can index them in 32 bits.
const MAX_TERMS: usize = 1 << 30;

/// The axes to reduce: `..` for all, one number, or an array or slice of numbers. They are left
/// out of the result; [`Array::insert_axis`] puts one back.
#[derive(Clone, Debug)]
pub struct Axes(Option<Dims>);

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self(None)
    }
}

impl From<usize> for Axes {
    fn from(axis: usize) -> Self {
        [axis].into()
    }
}

impl From<&[usize]> for Axes {
    fn from(axes: &[usize]) -> Self {
        Self(Some(Dims::from_slice(axes)))
    }
}

impl<const N: usize> From<[usize; N]> for Axes {
    fn from(axes: [usize; N]) -> Self {
        axes.as_slice().into()
    }
}

impl Array {
    /// The sum. Floats are added pairwise, in a fixed order. Bools are counted in i32, which wraps.
    pub fn sum(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = self.checked_axes("sum", axes.into())?;
        self.cast(self.dtype().promote(DType::I32))?.reduce(ReduceOp::Sum, &axes)
    }

    /// The mean, which is NaN over no elements. Integers and bools give f32.
    pub fn mean(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = self.checked_axes("mean", axes.into())?;
        let total = self.cast(self.dtype().promote(DType::F32))?.reduce(ReduceOp::Sum, &axes)?;
        total.div(self.extent_of(&axes) as f64)
    }

    /// The least element, or NaN if there is one. Over no elements it is an error.
    pub fn min(&self, axes: impl Into<Axes>) -> Result<Self> {
        self.extreme(ReduceOp::Min, axes.into())
    }

    /// The greatest element, or NaN if there is one. Over no elements it is an error.
    pub fn max(&self, axes: impl Into<Axes>) -> Result<Self> {
        self.extreme(ReduceOp::Max, axes.into())
    }

    fn extreme(&self, op: ReduceOp, axes: Axes) -> Result<Self> {
        let axes = self.checked_axes(op.name(), axes)?;
        if self.extent_of(&axes) == 0 {
            bail!(
                Shape,
                "{}: axes {axes:?} of shape {:?} have no elements",
                op.name(),
                self.shape()
            );
        }
        self.cast(self.dtype().promote(DType::I32))?.reduce(op, &axes)?.cast(self.dtype())
    }

    fn checked_axes(&self, op: &str, axes: Axes) -> Result<Dims> {
        let axes = axes.0.unwrap_or_else(|| (0..self.rank()).collect());
        for (position, &axis) in axes.iter().enumerate() {
            self.check_axis(op, axis)?;
            if axes[..position].contains(&axis) {
                bail!(Shape, "{op}: axis {axis} is listed twice");
            }
        }
        Ok(axes)
    }

    fn extent_of(&self, axes: &[usize]) -> usize {
        axes.iter().map(|&axis| self.shape()[axis]).product()
    }

    fn reduce(&self, op: ReduceOp, axes: &[usize]) -> Result<Self> {
        let order = self.layout.memory_order();
        let (reduced, kept): (Dims, Dims) =
            order.iter().copied().partition(|axis| axes.contains(axis));
        // Where an axis ends up once some others are gone.
        let without =
            |gone: &[usize], axis: usize| axis - gone.iter().filter(|&&g| g < axis).count();
        let shape: Dims = (0..self.rank())
            .filter(|axis| kept.contains(axis))
            .map(|axis| self.shape()[axis])
            .collect();

        match self.extent_of(axes) {
            0 => Ok(Self::constant(op.identity(self.dtype()), self.dtype(), &shape, self.device())),
            // Adding 0 turns -0 into 0, as any longer sum does.
            1 if op == ReduceOp::Sum => self.reshape(&shape)?.add(0),
            1 => self.reshape(&shape),
            terms if terms > MAX_TERMS && axes.len() > 1 => {
                let longest =
                    *reduced.iter().max_by_key(|&&axis| self.shape()[axis]).expect("several");
                let rest = reduced.iter().filter(|&&axis| axis != longest);
                let rest: Dims = rest.map(|&axis| without(&[longest], axis)).collect();
                self.reduce(op, &[longest])?.reduce(op, &rest)
            }
            terms => {
                let innermost_is_kept = order.last() == kept.last();
                let primitive = Primitive::Reduce(
                    op,
                    ReduceShape {
                        kept: self.extent_of(&kept),
                        reduced: terms,
                        contiguous: if innermost_is_kept {
                            Contiguous::Kept
                        } else {
                            Contiguous::Reduced
                        },
                    },
                );
                let layout = Layout::in_order(&shape, kept.iter().map(|&axis| without(axes, axis)));
                let input = [(self, self.layout.access(&[&kept, &reduced]))];
                Self::pending(primitive, input, self.dtype(), layout, self.device())
            }
        }
    }
}
