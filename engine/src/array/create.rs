//! Making arrays, and moving them between devices.

use super::Array;
use crate::device::Device;
use crate::error::{Result, bail};
use crate::exec::{Node, State, backlog};
use crate::graph::{Access, DType, Element, Layout, Primitive, Scalar, checked_len};
use std::sync::Arc;

impl Array {
    /// Copies `values`, in row-major order, to a device.
    pub fn from_slice<T: Element>(values: &[T], shape: &[usize], device: Device) -> Result<Self> {
        if checked_len("from_slice", shape)? != values.len() {
            bail!(Shape, "from_slice: {} values do not fill shape {shape:?}", values.len());
        }
        match *values {
            [] => Ok(Self::constant(Scalar::default(), T::DTYPE, shape, device)),
            [value] => Ok(Self::constant(Scalar::of(value), T::DTYPE, shape, device)),
            _ => {
                backlog::settle_reductions(device, values.len() * T::DTYPE.width());
                let stored = State::Stored(Arc::new(device.upload(&T::to_device(values))?));
                let node = Node::new(T::DTYPE, values.len(), device, stored);
                Ok(Self { node, layout: Layout::row_major(shape) })
            }
        }
    }

    /// An array whose every element is `value`, converted as [`Array::cast`] would. It takes no memory.
    pub fn full(
        shape: &[usize],
        value: impl Into<f64>,
        dtype: DType,
        device: Device,
    ) -> Result<Self> {
        checked_len("full", shape)?;
        Ok(Self::constant(Scalar::from_f64(value.into(), dtype), dtype, shape, device))
    }

    /// The same values on another device. The copy is made when they are needed.
    pub fn to_device(&self, device: Device) -> Result<Self> {
        if device == self.device() {
            return Ok(self.clone());
        }
        if let Some(value) = self.constant_value() {
            return Ok(Self::constant(value, self.dtype(), self.shape(), device));
        }
        // A slice travels alone. Any other view travels as the node beneath it.
        let source = if self.len() < self.node.len { self.copy()? } else { self.clone() };
        let len = source.node.len;
        let input = [(&source, Access::identity(len))];
        let moved = Self::pending(
            Primitive::Transfer,
            input,
            self.dtype(),
            Layout::row_major(&[len]),
            device,
        )?;
        Ok(moved.viewed(source.layout))
    }

    /// Moves two arrays. If they view one node, as in `x' x`, it travels once.
    pub(super) fn moved_together(a: &Self, b: &Self, device: Device) -> Result<[Self; 2]> {
        let moved = a.to_device(device)?;
        let travels_whole = Arc::ptr_eq(&a.node, &b.node) && a.len() >= a.node.len;
        let other =
            if travels_whole { moved.viewed(b.layout.clone()) } else { b.to_device(device)? };
        Ok([moved, other])
    }

    pub(super) fn constant(value: Scalar, dtype: DType, shape: &[usize], device: Device) -> Self {
        let layout = Layout::row_major(&[]).broadcast(shape).expect("one value fits any shape");
        Self { node: Node::new(dtype, 1, device, State::Constant(value)), layout }
    }

    pub(super) fn constant_value(&self) -> Option<Scalar> {
        match *self.node.state() {
            State::Constant(value) => Some(value),
            _ => None,
        }
    }
}
