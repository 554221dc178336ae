//! Shapes, and the strided views that reshape, transpose, slice, flip and broadcast make.

use super::access::{Access, Axis};
use crate::error::{Result, bail};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;

/// One number for each axis.
pub type Dims = SmallVec<[usize; 4]>;

pub const MAX_RANK: usize = 32;
/// Leaves room for byte counts and for strides that step one past an end.
const MAX_LEN: usize = if usize::BITS == 64 { usize::MAX >> 12 } else { usize::MAX >> 3 };

/// The number of elements of a shape, or an error if the shape is past the limits.
pub fn checked_len(op: &str, shape: &[usize]) -> Result<usize> {
    if shape.len() > MAX_RANK {
        bail!(Shape, "{op}: {} axes are more than the limit of {MAX_RANK}", shape.len());
    }
    // Zeros are left out, so that every part of an empty shape is within the limit too.
    match shape.iter().try_fold(1usize, |len, &extent| len.checked_mul(extent.max(1))) {
        Some(..=MAX_LEN) => Ok(shape.iter().product()),
        _ => bail!(Shape, "{op}: shape {shape:?} has more than the limit of {MAX_LEN} elements"),
    }
}

/// The shape that both broadcast to, by NumPy's rule.
pub fn broadcast_shapes(a: &[usize], b: &[usize]) -> Option<Dims> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Dims::from_slice(long);
    for (extent, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            return None;
        }
    }
    Some(shape)
}

/// Where each element of an array lies in a flat node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub shape: Dims,
    strides: SmallVec<[isize; 4]>,
    offset: usize,
}

impl Layout {
    pub fn row_major(shape: &[usize]) -> Self {
        Self::in_order(shape, 0..shape.len())
    }

    /// A dense layout whose axes lie in memory in `order`, outermost first.
    pub fn in_order(shape: &[usize], order: impl DoubleEndedIterator<Item = usize>) -> Self {
        let mut strides = smallvec![0; shape.len()];
        let mut stride = 1;
        for axis in order.rev() {
            strides[axis] = stride;
            stride *= shape[axis] as isize;
        }
        Self { shape: Dims::from_slice(shape), strides, offset: 0 }
    }

    /// What an access reads, in a shape whose axes split its digits no further than they can be.
    pub fn of(access: &Access, shape: &[usize]) -> Option<Self> {
        let axes = access.axes.iter().map(|axis| (axis.extent, axis.stride));
        Self::strided(access.offset, axes).reshape(shape)
    }

    /// From the extent and stride of each axis.
    pub fn strided(offset: usize, axes: impl IntoIterator<Item = (usize, isize)>) -> Self {
        let (shape, strides) = axes.into_iter().unzip();
        Self { shape, strides, offset }
    }

    /// The same view of each of `count` nodes of `len` elements that lie end to end.
    pub fn batched(&self, count: usize, len: usize) -> Self {
        let mut batched = self.clone();
        batched.shape.insert(0, count);
        batched.strides.insert(0, len as isize);
        batched
    }

    /// The position of the first element.
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether several elements share one position.
    pub fn is_broadcast(&self) -> bool {
        self.shape.iter().zip(&self.strides).any(|(&extent, &stride)| extent > 1 && stride == 0)
    }

    /// The axes from the outermost in memory to the innermost. Those that go nowhere come first.
    pub fn memory_order(&self) -> Dims {
        let mut order: Dims = (0..self.shape.len()).collect();
        order.sort_by_key(|&axis| match (self.shape[axis], self.strides[axis]) {
            (1, _) | (_, 0) => Reverse(usize::MAX),
            (_, stride) => Reverse(stride.unsigned_abs()),
        });
        order
    }

    /// How a primitive reads this view when each of its indices runs over one group of axes.
    pub fn access(&self, groups: &[&[usize]]) -> Access {
        let axes = groups.iter().zip(0..).flat_map(|(axes, index)| {
            axes.iter().map(move |&axis| Axis {
                index,
                extent: self.shape[axis],
                stride: self.strides[axis],
            })
        });
        Access::new(self.offset, axes)
    }

    pub fn row_major_access(&self) -> Access {
        self.access(&[&(0..self.shape.len()).collect::<Dims>()])
    }

    pub fn permute(&self, axes: &[usize]) -> Self {
        Self {
            shape: axes.iter().map(|&axis| self.shape[axis]).collect(),
            strides: axes.iter().map(|&axis| self.strides[axis]).collect(),
            offset: self.offset,
        }
    }

    /// Takes `count` elements of an axis, `step` apart, beginning at `first`.
    pub fn slice(&self, axis: usize, first: usize, count: usize, step: isize) -> Self {
        let mut sliced = self.clone();
        sliced.shape[axis] = count;
        if count > 0 {
            sliced.offset = self.offset.wrapping_add_signed(first as isize * self.strides[axis]);
        }
        if count > 1 {
            sliced.strides[axis] *= step;
        }
        sliced
    }

    /// Makes an axis the place of a window, and adds a last axis that runs through the window.
    pub fn windows(&self, axis: usize, count: usize, size: usize, steps: [usize; 2]) -> Self {
        let mut windows = self.slice(axis, 0, count, steps[0] as isize);
        windows.shape.push(size);
        windows.strides.push(if size > 1 { self.strides[axis] * steps[1] as isize } else { 0 });
        windows
    }

    /// Makes `kept` run along the diagonal of two axes that have one extent, and drops the other.
    pub fn diagonal(&self, kept: usize, dropped: usize) -> Self {
        let mut diagonal = self.clone();
        diagonal.strides[kept] += self.strides[dropped];
        diagonal.shape.remove(dropped);
        diagonal.strides.remove(dropped);
        diagonal
    }

    /// Gives a last axis of extent 1 another extent and stride.
    pub fn with_last(&self, extent: usize, stride: isize) -> Self {
        let (mut layout, last) = (self.clone(), self.shape.len() - 1);
        (layout.shape[last], layout.strides[last]) = (extent, stride);
        layout
    }

    pub fn stride(&self, axis: usize) -> isize {
        self.strides[axis]
    }

    /// Whether it reads each of a node's `len` positions once, in some order of its axes.
    pub fn covers(&self, len: usize) -> bool {
        self.access(&[&self.memory_order()]) == Access::identity(len)
    }

    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        let added = shape.len().checked_sub(self.shape.len())?;
        let mut strides = smallvec![0; shape.len()];
        for (axis, &extent) in self.shape.iter().enumerate() {
            if extent == shape[added + axis] {
                strides[added + axis] = self.strides[axis];
            } else if extent != 1 {
                return None;
            }
        }
        Some(Self { shape: Dims::from_slice(shape), strides, offset: self.offset })
    }

    /// The same elements in a shape of the same length, if strides can express that.
    pub fn reshape(&self, shape: &[usize]) -> Option<Self> {
        let mut reshaped = Self::row_major(shape);
        if self.len() == 0 {
            return Some(reshaped);
        }
        reshaped.offset = self.offset;
        let mut runs = self.row_major_access().axes;
        for axis in (0..shape.len()).rev().filter(|&axis| shape[axis] > 1) {
            let run = runs.pop().filter(|run| run.extent % shape[axis] == 0)?;
            reshaped.strides[axis] = run.stride;
            if run.extent > shape[axis] {
                let stride = run.stride * shape[axis] as isize;
                runs.push(Axis { extent: run.extent / shape[axis], stride, ..run });
            }
        }
        Some(reshaped)
    }
}
