//! What emission produces: shaders, and the passes that run them on buffers.

use super::capabilities::Capabilities;
use crate::graph::Scalar;
use std::ops::Range;

/// All that one kernel runs.
pub struct Launch {
    pub capabilities: Capabilities,
    pub shaders: Vec<Shader>,
    pub passes: Vec<Pass>,
    /// The bytes of each buffer that lives only as long as the launch.
    pub scratch: Vec<usize>,
    /// The leading passes that copy an input to the output, which are left out when it is there.
    pub base_passes: usize,
}

/// Its bindings are numbered in this order: those that it reads, those that it writes, parameters.
#[derive(Clone, PartialEq)]
pub struct Shader {
    /// Not yet linked with the library.
    pub source: String,
    /// Whether its 64-bit types have to be lowered.
    pub emulated: bool,
    pub reads: usize,
    pub writes: usize,
    /// 0 if its parameters are in a uniform buffer.
    pub immediate_bytes: usize,
}

pub struct Pass {
    pub shader: usize,
    pub slots: Vec<Slot>,
    pub dispatches: Vec<Dispatch>,
}

/// What goes into a binding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    /// The kernel's inputs are numbered first, and then its outputs.
    Operand {
        number: usize,
        page: usize,
    },
    /// Neighbouring pages, which a shader takes for one array. A pass has a slot for each instead.
    Pages {
        number: usize,
        first: usize,
        count: usize,
    },
    Scratch(usize),
}

impl Slot {
    /// An operand that is a single page.
    pub fn whole(number: usize) -> Self {
        Self::Operand { number, page: 0 }
    }

    pub fn pages(number: usize, pages: Range<usize>) -> Self {
        match pages.len() {
            0 | 1 => Self::Operand { number, page: pages.start },
            count => Self::Pages { number, first: pages.start, count },
        }
    }

    /// The slots of its bindings.
    pub fn bindings(self) -> impl ExactSizeIterator<Item = Self> {
        let count = if let Self::Pages { count, .. } = self { count } else { 1 };
        (0..count).map(move |n| match self {
            Self::Pages { number, first, .. } => Self::Operand { number, page: first + n },
            single => single,
        })
    }
}

pub struct Dispatch {
    pub groups: usize,
    /// Towards [`Capabilities::max_work`].
    pub work: u64,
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

impl Launch {
    pub fn new(capabilities: Capabilities) -> Self {
        let (shaders, passes, scratch) = Default::default();
        Self { capabilities, shaders, passes, scratch, base_passes: 0 }
    }

    /// Scratch buffer `number`, made at least this large.
    pub fn scratch(&mut self, number: usize, bytes: usize) -> Slot {
        self.scratch.resize(self.scratch.len().max(number + 1), 0);
        self.scratch[number] = self.scratch[number].max(bytes);
        Slot::Scratch(number)
    }

    /// Leaves out any that is compiled only for the sake of other extents.
    pub fn dispatched_shaders(&self) -> impl Iterator<Item = &Shader> {
        let runs = move |number: usize| {
            self.passes.iter().any(|pass| pass.shader == number && !pass.dispatches.is_empty())
        };
        (0..self.shaders.len()).filter(move |&n| runs(n)).map(move |n| &self.shaders[n])
    }

    pub fn push(&mut self, shader: Shader, slots: Vec<Slot>, dispatches: Vec<Dispatch>) {
        let known = self.shaders.iter().position(|known| *known == shader);
        self.passes.push(Pass { shader: known.unwrap_or(self.shaders.len()), slots, dispatches });
        self.shaders.extend(known.is_none().then_some(shader));
    }
}
