//! Kernels on arrays that are larger than one binding.
//!
//! Such a kernel runs in pieces, each for a range of its outputs. A load whose piece stays inside
//! one page binds that page. Any other is first copied into scratch memory, densely. So the fused
//! expression never knows of pages, and every view works.

use super::copy::{self, End};
use super::launch::{Launch, Slot};
use crate::graph::{Access, Axis, Contiguous, DType};
use crate::plan::{Expr, Kernel, Load, Work};
use std::borrow::Cow;
use std::ops::Range;

/// A kernel all of whose bindings are single buffers.
#[derive(Clone)]
pub struct Piece<'a> {
    pub kernel: Cow<'a, Kernel>,
    /// Its inputs and then its outputs.
    pub slots: Vec<Slot>,
    /// `None` if it computes all the outputs.
    pub within: Option<Within>,
}

#[derive(Clone)]
pub struct Within {
    /// What its loads add to index 0.
    pub first: usize,
    /// Where it starts in the page of each output.
    pub outputs: Vec<usize>,
}

/// Scratch buffer 0 is for partial totals.
pub const FIRST_STAGING: usize = 1;

pub fn for_each_piece(kernel: &Kernel, launch: &mut Launch, emit: impl Fn(&Piece, &mut Launch)) {
    let capabilities = launch.capabilities;
    let is_paged = |(dtype, len): (DType, usize)| len > capabilities.page_len(dtype);
    let piece_len = capabilities.page_len(DType::F64);
    if kernel.len <= piece_len && !kernel.inputs.iter().copied().any(is_paged) {
        let slots = (0..kernel.inputs.len() + kernel.outputs.len()).map(Slot::whole).collect();
        return emit(&Piece { kernel: Cow::Borrowed(kernel), slots, within: None }, launch);
    }

    // What a piece of a reduction reads must fit scratch memory too.
    let reads_pages =
        |load: &Load| load.access.moves_with(1) && is_paged(kernel.inputs[load.input]);
    let step = match &kernel.work {
        Work::Reduce { shape, .. } if kernel.loads().any(reads_pages) => {
            1 << (piece_len / shape.reduced).ilog2()
        }
        _ => piece_len,
    };
    for first in (0..kernel.len).step_by(step) {
        emit(&piece(kernel, first..kernel.len.min(first + step), launch), launch);
    }
}

fn piece<'a>(whole: &Kernel, range: Range<usize>, launch: &mut Launch) -> Piece<'a> {
    let capabilities = launch.capabilities;
    let mut kernel = Kernel { len: range.len(), inputs: Vec::new(), ..whole.clone() };
    let mut slots = Vec::new();
    let mut renumbered = Vec::new();
    for (number, &(dtype, len)) in whole.inputs.iter().enumerate() {
        let fits = len <= capabilities.page_len(dtype);
        renumbered.push(fits.then_some(slots.len()));
        if fits {
            kernel.inputs.push((dtype, len));
            slots.push(Slot::whole(number));
        }
    }

    let small = |input: usize| renumbered[input].expect("the array fits a binding");
    let contiguous = match &mut kernel.work {
        Work::Reduce { shape, .. } => shape.contiguous,
        Work::Matmul { operands, .. } => {
            operands.iter_mut().for_each(|load| load.input = small(load.input));
            Contiguous::Kept
        }
        _ => Contiguous::Kept,
    };
    let mut staged = Vec::new();
    kernel.for_each_value_mut(|value| match &mut value.expr {
        Expr::Load(load) if renumbered[load.input].is_none() => {
            let staging = FIRST_STAGING + slots.len();
            let (slot, access) = bind(load, value.dtype, &range, contiguous, staging, launch);
            *load = Load { input: slots.len(), access };
            staged.push((value.dtype, capabilities.page_len(value.dtype)));
            slots.push(slot);
        }
        Expr::Load(Load { input, .. }) | Expr::Gather { input, .. } => *input = small(*input),
        _ => {}
    });
    kernel.inputs.extend(staged);

    let mut outputs = Vec::new();
    for (output, number) in whole.outputs.iter().zip(whole.inputs.len()..) {
        let page_len = capabilities.page_len(whole.body[output.value].dtype);
        let page = if output.written { range.start / page_len } else { 0 };
        slots.push(Slot::Operand { number, page });
        outputs.push(range.start % page_len);
    }
    let within = (range.len() < whole.len).then_some(Within { first: range.start, outputs });
    Piece { kernel: Cow::Owned(kernel), slots, within }
}

/// One buffer that has all that a load of a paged input reads in a piece, and how to read it there.
fn bind(
    Load { input, access }: &Load,
    dtype: DType,
    range: &Range<usize>,
    contiguous: Contiguous,
    staging: usize,
    launch: &mut Launch,
) -> (Slot, Access) {
    let (reach, page_len) = (access.reach(range.clone()), launch.capabilities.page_len(dtype));
    let page = reach.start() / page_len;
    if reach.end() / page_len == page {
        let offset = access.offset.wrapping_sub(page * page_len);
        return (Slot::Operand { number: *input, page }, Access { offset, ..access.clone() });
    }

    let counts = [(0, range.len()), (1, access.extent(1))]
        .map(|(index, count)| if access.moves_with(index) { count } else { 1 });
    let strides = match contiguous {
        Contiguous::Kept => [1, counts[0]],
        Contiguous::Reduced => [counts[1], 1],
    };
    let axes = [0, 1].map(|index: u8| {
        let stride = strides[usize::from(index)] * usize::from(access.moves_with(index));
        Axis { index, extent: access.extent(index), stride: stride as isize }
    });
    let staged = Access::new((range.start * axes[0].stride as usize).wrapping_neg(), axes);
    let slot = launch.scratch(staging, counts[0] * counts[1] * dtype.width());
    let ends = [(End::Operand(*input), access), (End::Whole(slot), &staged)];
    copy::emit(dtype, ends, range.start, counts, contiguous, launch);
    (slot, staged)
}
