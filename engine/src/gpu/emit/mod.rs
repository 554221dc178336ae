//! From a kernel to WGSL and the numbers that launch it.
//!
//! Extents, strides, offsets and scalars all go into parameters. The text depends only on the
//! kernel's structure, and it is the key of the pipeline cache.

mod expression;
mod index;
mod map;
mod matmul;
mod reduce;
mod totals;
mod work;
mod writer;

pub use work::EMULATED_OP;

use crate::error::{Result, bail};
use crate::graph::{DType, Scalar};
use crate::plan::{Kernel, Work};

/// Indices are `u32`, with room to step past an end.
pub const MAX_INDEX: usize = 1 << 31;

/// What emission needs to know about a device.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub native_f64: bool,
    /// The simple instructions that one dispatch, or one submit, may hold.
    pub max_work: usize,
    pub workgroup_bytes: usize,
    /// Parameters up to this size travel in the command stream and need no buffer.
    pub immediate_bytes: usize,
    pub max_binding_bytes: usize,
}

impl Capabilities {
    /// Any GPU with doubles: for showing the shaders of arrays that are on the CPU.
    pub const PORTABLE: Self = Self {
        native_f64: true,
        max_work: usize::MAX,
        workgroup_bytes: 16 << 10,
        immediate_bytes: 0,
        max_binding_bytes: 128 << 20,
    };

    pub fn emulates(&self, kernel: &Kernel) -> bool {
        !self.native_f64 && uses_f64(kernel)
    }
}

pub struct Shader {
    pub source: String,
    pub launch: Launch,
}

/// Bindings are numbered in this order: inputs, outputs, partial totals, parameters.
pub struct Launch {
    pub dispatches: Vec<Dispatch>,
    /// For a kernel that totals, the bytes that its first stage hands to its second.
    pub partial_bytes: Option<usize>,
    pub immediate_params: bool,
}

pub struct Dispatch {
    pub groups: usize,
    /// Towards [`Capabilities::max_work`].
    pub work: usize,
    pub params: Vec<Param>,
}

/// One 32-bit word of a shader's parameters.
#[derive(Clone, Copy, Debug)]
pub enum Param {
    Word(u32),
    Scalar { index: usize, high: bool },
}

impl Param {
    pub fn word(self, scalars: &[Scalar]) -> u32 {
        match self {
            Self::Word(word) => word,
            Self::Scalar { index, high } => (scalars[index].0 >> (32 * u32::from(high))) as u32,
        }
    }
}

pub fn emit(kernel: &Kernel, capabilities: &Capabilities) -> Result<Shader> {
    match &kernel.work {
        Work::Map => Ok(map::emit(kernel, capabilities)),
        Work::Reduce { shape, .. } if shape.reduced > MAX_INDEX => bail!(
            Unsupported,
            "a GPU reduces at most {MAX_INDEX} elements along one axis, not {}",
            shape.reduced
        ),
        Work::Reduce { shape, terms, totals } => {
            Ok(reduce::emit(kernel, capabilities, shape, terms, totals))
        }
        Work::Matmul { shape, .. } if shape.depth > MAX_INDEX => bail!(
            Unsupported,
            "a GPU multiplies over an inner extent of at most {MAX_INDEX}, not {}",
            shape.depth
        ),
        Work::Matmul { shape, dtype, operands } => {
            Ok(matmul::emit(kernel, capabilities, shape, *dtype, operands))
        }
    }
}

fn uses_f64(kernel: &Kernel) -> bool {
    kernel.values().any(|value| value.dtype == DType::F64)
}
