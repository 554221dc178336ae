//! Kernels on arrays that are larger than one binding.
//!
//! Such a kernel runs in pieces, each for a range of its outputs. A piece binds all the pages of an
//! input that it reaches. If the input has too many for that it is staged: a load that leaves one page
//! is first copied into scratch memory, densely. So the fused expression never knows of pages, and
//! every view works.

use super::capabilities::Capabilities;
use super::copy::{self, End};
use super::launch::{Launch, Slot};
use crate::graph::{Access, Axis, Contiguous, DType};
use crate::plan::{Expr, Kernel, Load, Work};
use std::borrow::Cow;
use std::ops::Range;

/// A kernel that can bind all that it reads and writes.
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
    let mut operands = kernel.inputs.iter().copied().chain(kernel.output_sizes());
    if kernel.len <= piece_len && !operands.any(is_paged) {
        let slots = (0..kernel.inputs.len() + kernel.outputs.len()).map(Slot::whole).collect();
        return emit(&Piece { kernel: Cow::Borrowed(kernel), slots, within: None }, launch);
    }

    let step = match &kernel.work {
        Work::Reduce { shape, .. } => {
            // Shorter pieces let a staged copy fit scratch memory. They may have too few workgroups to fill a GPU.
            let is_cut = |Load { input, access }: &Load| {
                access.moves_with(1) && is_staged(kernel.inputs[*input], &capabilities)
            };
            if kernel.loads().any(is_cut) {
                1 << (piece_len / shape.reduced).ilog2()
            } else {
                piece_len
            }
        }
        _ => piece_len,
    };
    for first in (0..kernel.len).step_by(step) {
        emit(&piece(kernel, first..kernel.len.min(first + step), launch), launch);
    }
}

fn is_staged((dtype, len): (DType, usize), capabilities: &Capabilities) -> bool {
    len.div_ceil(capabilities.page_len(dtype)) > capabilities.max_pages
}

/// The pages of an input that a piece reads.
fn pages_reached(
    kernel: &Kernel,
    input: usize,
    range: &Range<usize>,
    page_len: usize,
) -> Range<usize> {
    let is_product = matches!(kernel.work, Work::Matmul { .. });
    let reach = |Load { access, .. }: &Load| {
        // The first index of a product's operand is not that of its outputs.
        access.reach(if is_product { 0..access.extent(0) } else { range.clone() })
    };
    let reaches = kernel.loads().filter(|load| load.input == input).map(reach);
    let pages = reaches.map(|reach| reach.start() / page_len..reach.end() / page_len + 1);
    // With no load it is gathered from, and so has one page.
    pages.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..1)
}

fn piece<'a>(whole: &Kernel, range: Range<usize>, launch: &mut Launch) -> Piece<'a> {
    let capabilities = launch.capabilities;
    let mut kernel = Kernel { len: range.len(), inputs: Vec::new(), ..whole.clone() };
    let mut slots = Vec::new();
    // Unless an input is staged: its new number, and the position at which its binding starts.
    let mut bound = Vec::new();
    for (number, &(dtype, len)) in whole.inputs.iter().enumerate() {
        if is_staged((dtype, len), &capabilities) {
            bound.push(None);
            continue;
        }
        let page_len = capabilities.page_len(dtype);
        let pages = pages_reached(whole, number, &range, page_len);
        bound.push(Some((slots.len(), pages.start * page_len)));
        kernel.inputs.push((dtype, len.min(pages.end * page_len) - pages.start * page_len));
        slots.push(Slot::pages(number, pages));
    }

    let rebind = |load: &mut Load| {
        let (input, start) = bound[load.input].expect("it is not staged");
        (load.input, load.access.offset) = (input, load.access.offset.wrapping_sub(start));
    };
    let contiguous = match &mut kernel.work {
        Work::Reduce { shape, .. } => shape.contiguous,
        Work::Matmul { operands, .. } => {
            operands.iter_mut().for_each(rebind);
            Contiguous::Kept
        }
        _ => Contiguous::Kept,
    };
    let mut staged = Vec::new();
    kernel.for_each_value_mut(|value| match &mut value.expr {
        Expr::Load(load) if bound[load.input].is_none() => {
            let staging = FIRST_STAGING + slots.len();
            let (slot, access) = bind(load, value.dtype, &range, contiguous, staging, launch);
            *load = Load { input: slots.len(), access };
            staged.push((value.dtype, capabilities.page_len(value.dtype)));
            slots.push(slot);
        }
        Expr::Load(load) => rebind(load),
        Expr::Gather { input, .. } => *input = bound[*input].expect("it has one page").0,
        _ => {}
    });
    kernel.inputs.extend(staged);

    let mut outputs = Vec::new();
    for ((dtype, len), number) in whole.output_sizes().zip(whole.inputs.len()..) {
        let page_len = capabilities.page_len(dtype);
        let page = if len > 0 { range.start / page_len } else { 0 };
        // A kernel on lines is one piece.
        let count = if len > whole.len { len.div_ceil(page_len) } else { 1 };
        slots.push(Slot::pages(number, page..page + count));
        outputs.push(range.start % page_len);
    }
    let within = (range.len() < whole.len).then_some(Within { first: range.start, outputs });
    Piece { kernel: Cow::Owned(kernel), slots, within }
}

/// One buffer that has all that a load of a staged input reads in a piece, and how to read it there.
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
