//! Views: ops that move no data.

use super::Array;
use crate::error::{Result, bail, error};
use crate::graph::{Dims, Layout, checked_len};
use std::ops::{Bound, RangeBounds};

impl Array {
    /// The same elements, in row-major order, in another shape.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        if shape == self.shape() {
            return Ok(self.clone());
        }
        if checked_len("reshape", shape)? != self.len() {
            bail!(Shape, "reshape: shapes {:?} and {shape:?} differ in length", self.shape());
        }
        match self.layout.reshape(shape) {
            Some(layout) => Ok(self.viewed(layout)),
            // The planner can usually still read through this copy.
            None => Ok(self.copy()?.viewed(Layout::row_major(shape))),
        }
    }

    /// Axis `i` of the result is axis `axes[i]` of this array.
    pub fn permute(&self, axes: &[usize]) -> Result<Self> {
        if axes.len() != self.rank() || !(0..self.rank()).all(|axis| axes.contains(&axis)) {
            bail!(
                Shape,
                "permute: {axes:?} does not list each axis of shape {:?} once",
                self.shape()
            );
        }
        Ok(self.viewed(self.layout.permute(axes)))
    }

    /// Reverses the order of the axes.
    pub fn transpose(&self) -> Self {
        self.viewed(self.layout.permute(&(0..self.rank()).rev().collect::<Dims>()))
    }

    /// A range of one axis.
    pub fn slice(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        self.slice_step(axis, range, 1)
    }

    /// Every `step`th element of a range of one axis.
    pub fn slice_step(
        &self,
        axis: usize,
        range: impl RangeBounds<usize>,
        step: usize,
    ) -> Result<Self> {
        self.check_axis("slice", axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.shape()[axis],
        };
        if start > end || end > self.shape()[axis] {
            bail!(
                Shape,
                "slice: {start}..{end} is not within axis {axis} of shape {:?}",
                self.shape()
            );
        }
        if step == 0 {
            bail!(Shape, "slice: the step must be at least 1");
        }
        Ok(self.viewed(self.layout.slice(axis, start, (end - start).div_ceil(step), step as isize)))
    }

    /// Reverses one axis.
    pub fn flip(&self, axis: usize) -> Result<Self> {
        self.check_axis("flip", axis)?;
        let extent = self.shape()[axis];
        Ok(self.viewed(self.layout.slice(axis, extent.saturating_sub(1), extent, -1)))
    }

    /// Repeats the array along new leading axes, and along axes of extent 1.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        checked_len("broadcast_to", shape)?;
        let fault = || {
            error!(Shape, "broadcast_to: shape {:?} does not broadcast to {shape:?}", self.shape())
        };
        Ok(self.viewed(self.layout.broadcast(shape).ok_or_else(fault)?))
    }

    /// Adds an axis of extent 1, which becomes axis `axis`.
    pub fn insert_axis(&self, axis: usize) -> Result<Self> {
        if axis > self.rank() {
            bail!(Shape, "insert_axis: shape {:?} has no place for an axis {axis}", self.shape());
        }
        let mut shape = self.layout.shape.clone();
        shape.insert(axis, 1);
        self.reshape(&shape)
    }
}
