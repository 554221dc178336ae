//! Where the elements of a block are in memory.

use crate::graph::{Access, Axis, FOLD_INDEX};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use smallvec::SmallVec;
use std::ops::Range;

/// The indices of a block. It runs along one index, and has a row for each value of the other.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub first: usize,
    pub len: usize,
    pub first_row: usize,
    pub rows: usize,
    /// The index of a fold.
    pub round: usize,
}

impl Span {
    pub fn row(first: usize, len: usize) -> Self {
        Self { first, len, rows: 1, ..Self::default() }
    }

    /// The first element of each row, as a row along the other index.
    pub fn column(self) -> Self {
        Self { first: self.first_row, len: self.rows, first_row: self.first, rows: 1, ..self }
    }
}

/// An access, for blocks that run along one of its indices.
pub struct Walk {
    offset: usize,
    /// Those of the block's own index, of its rows', and of a fold's.
    digits: [SmallVec<[Axis; 2]>; 3],
}

impl Walk {
    pub fn new(access: &Access, along: u8) -> Self {
        let digits = [along, 1 - along, FOLD_INDEX].map(|index| access.axes_of(index).into());
        Self { offset: access.offset, digits }
    }

    /// Where index 0 of a row would be.
    #[inline(always)]
    fn row_start(&self, row: usize, round: usize) -> usize {
        let [_, across, folded] = &self.digits;
        let moved = Axis::displacement(across, row) + Axis::displacement(folded, round);
        self.offset.wrapping_add_signed(moved)
    }

    /// The position of a block's first element, if all the others follow it.
    #[inline(always)]
    pub fn side_by_side(&self, span: Span) -> Option<usize> {
        let is_even = |digits: &[Axis], first: usize, count: usize, stride: usize| match digits {
            _ if count == 1 => true,
            [] => false,
            [only] => only.stride == stride as isize,
            [.., inner] => {
                inner.stride == stride as isize && first % inner.extent + count <= inner.extent
            }
        };
        let [along, across, _] = &self.digits;
        let is_one_run = is_even(along, span.first, span.len, 1)
            && is_even(across, span.first_row, span.rows, span.len);
        is_one_run.then(|| {
            let start = self.row_start(span.first_row, span.round);
            start.wrapping_add_signed(Axis::displacement(along, span.first))
        })
    }

    /// Cuts a block into runs of the innermost axis. Each is visited with its range in the block, its
    /// first position and its stride.
    #[inline(always)]
    pub fn runs(&self, span: Span, mut visit: impl FnMut(Range<usize>, usize, isize)) {
        let (extent, stride, outer) = match self.digits[0].split_last() {
            Some((inner, outer)) => (inner.extent, inner.stride, outer),
            None => (1, 0, &[][..]),
        };
        for row in 0..span.rows {
            let start = self.row_start(span.first_row + row, span.round);
            let (mut lap, mut step) = (span.first / extent, span.first % extent);
            let (mut done, end) = (row * span.len, (row + 1) * span.len);
            while done < end {
                let count = (extent - step).min(end - done);
                let moved = Axis::displacement(outer, lap) + step as isize * stride;
                visit(done..done + count, start.wrapping_add_signed(moved), stride);
                (done, lap, step) = (done + count, lap + 1, 0);
            }
        }
    }

    /// The positions that [`Walk::read`] would read, as i32.
    pub fn positions(&self, span: Span, block: &mut [u8]) {
        let block = cast_slice_mut::<u8, i32>(block);
        self.runs(span, |run, at, stride| {
            for (position, step) in block[run].iter_mut().zip(0..) {
                *position = (at as i32).wrapping_add(step * stride as i32);
            }
        });
    }

    pub fn read<T: Pod>(&self, source: &[u8], span: Span, block: &mut [u8]) {
        let (source, block) = (cast_slice::<u8, T>(source), cast_slice_mut::<u8, T>(block));
        self.runs(span, |run, at, stride| match (&mut block[run], stride) {
            (run, 0) => run.fill(source[at]),
            (run, 1) => run.copy_from_slice(&source[at..at + run.len()]),
            (run, _) => {
                for (element, step) in run.iter_mut().zip(0..) {
                    *element = source[at.wrapping_add_signed(step * stride)];
                }
            }
        });
    }
}

pub fn gather<T: Pod>(source: &[u8], positions: &[u32], block: &mut [u8]) {
    let (source, block) = (cast_slice::<u8, T>(source), cast_slice_mut::<u8, T>(block));
    // A choice of whole lines of a matrix reads them in runs.
    let (positions, first) = (&positions[..block.len()], positions[0] as usize);
    if let Some(run) = source.get(first..).and_then(|rest| rest.get(..positions.len()))
        && positions[run.len() - 1] as usize == first + run.len() - 1
        && (positions.iter().zip(&positions[1..]))
            .fold(true, |is_run, (at, &next)| is_run & (at.wrapping_add(1) == next))
    {
        return block.copy_from_slice(run);
    }
    for (element, &position) in block.iter_mut().zip(positions) {
        *element = source[(position as usize).min(source.len() - 1)];
    }
}
