//! The public [`Array`], whose ops are composed from the graph's few primitives.

#[cfg(not(target_family = "wasm"))]
mod calibrate;
mod create;
mod elementwise;
mod matmul;
mod operand;
mod operators;
mod read;
mod reduce;
mod views;

pub use operand::Operand;
pub use read::{eval_async, explain};
pub use reduce::Axes;
#[cfg(not(target_family = "wasm"))]
pub use {calibrate::fastest_device, read::eval};

use crate::device::Device;
use crate::error::{Result, bail};
use crate::exec::{Edge, Node, backlog};
use crate::graph::{Access, DType, Layout, Primitive};
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;

/// An immutable n-dimensional array on a [`Device`]. Cheap to clone.
///
/// Arrays are row-major and broadcast as in NumPy. An op checks its shapes and dtypes at once and
/// computes nothing. The work is fused and run when a value is read, or on [`eval_async`].
#[derive(Clone)]
pub struct Array {
    node: Arc<Node>,
    layout: Layout,
}

impl Array {
    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether some axis has extent 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.node.dtype
    }

    /// Where the array lives.
    pub fn device(&self) -> Device {
        self.node.device
    }

    /// A new node of `layout.len()` elements, seen through `layout`.
    fn pending<'a>(
        primitive: Primitive,
        inputs: impl IntoIterator<Item = (&'a Self, Access)>,
        dtype: DType,
        layout: Layout,
        device: Device,
    ) -> Result<Self> {
        if layout.len() == 0 {
            return Self::full(&layout.shape, 0, dtype, device);
        }
        let mut edges = SmallVec::new();
        for (input, access) in inputs {
            backlog::settle(&input.node)?;
            edges.push(Edge { node: input.node.clone(), access });
        }
        let node = Node::pending(primitive, edges, dtype, layout.len(), device);
        if let Primitive::Reduce(..) = primitive {
            backlog::watch_reduction(&node);
        }
        Ok(Self { node, layout })
    }

    fn viewed(&self, layout: Layout) -> Self {
        Self { node: self.node.clone(), layout }
    }

    fn check_axis(&self, op: &str, axis: usize) -> Result<()> {
        if axis >= self.rank() {
            bail!(Shape, "{op}: shape {:?} has no axis {axis}", self.shape());
        }
        Ok(())
    }

    fn check_same_device(&self, op: &str, other: &Self) -> Result<()> {
        let (a, b) = (self.device(), other.device());
        if a != b {
            bail!(
                Device,
                "{op}: the arrays are on two devices, {a} and {b}; move one to the other"
            );
        }
        Ok(())
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({} {:?} on {})", self.dtype(), self.shape(), self.device().name())
    }
}
