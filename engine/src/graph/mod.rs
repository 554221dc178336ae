//! What a computation is made of, as plain data: dtypes, views, primitives and graphs of them.

mod access;
mod dtype;
mod layout;
mod primitive;

pub use access::{Access, Axis};
pub use dtype::{DType, Element, Scalar};
pub use layout::{Dims, Layout, broadcast_shapes, checked_len};
pub use primitive::{Contiguous, MatmulShape, Primitive, ReduceOp, ReduceShape, ScalarOp};

use smallvec::SmallVec;

/// A position in [`Graph::nodes`].
pub type NodeId = usize;

/// Pending work, with every node after its inputs. It holds no buffers and no scalar values, so
/// it is also the key of the plan cache.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Graph {
    pub nodes: Vec<GraphNode>,
}

/// A flat run of `len` elements. Shapes live on the edges, in how each reader walks it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GraphNode {
    pub source: Source,
    pub inputs: SmallVec<[(NodeId, Access); 2]>,
    pub dtype: DType,
    pub len: usize,
    pub place: Place,
    /// The caller asked for this value.
    pub wanted: bool,
    /// Something outside the graph refers to it: a handle, or other pending work.
    pub held: bool,
    /// How often earlier evaluations computed it and did not keep it.
    pub times_computed: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Stored,
    Constant,
    Computed(Primitive),
}

/// As much of a device as the planner needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub device_id: usize,
    /// The most buffers that one kernel may bind.
    pub max_bindings: usize,
    pub max_array_bytes: usize,
}

impl Place {
    pub fn fits(&self, dtype: DType, len: usize) -> bool {
        len <= self.max_array_bytes / dtype.width()
    }
}
