//! Matrix products: the choice of tile, and the split along k.

use super::Capabilities;
use super::launch::Launch;
use super::paging::Piece;
use super::source::push_line;
use super::totals::{self, Division};
use super::writer::Writer;
use crate::graph::{DType, MatmulShape, ReduceOp};
use crate::plan::Load;

/// With fewer threads than this, k is split among more.
const FULL_THREADS: usize = 1 << 16;
/// A split is never shorter than this, and never longer than that, which bounds rounding error.
const MIN_SPLIT_DEPTH: usize = 256;
const MAX_SPLIT_DEPTH: usize = 16384;
/// The largest tile pays only if there are this many of them.
const MIN_LARGE_TILES: usize = 128;

/// See `matmul.wgsl`. Pairs are (rows, columns).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tile {
    pub threads: [usize; 2],
    pub vectors: [usize; 2],
    pub width: usize,
    pub depth: usize,
}

const LARGE_F32: Tile = Tile { threads: [8, 16], vectors: [4, 2], width: 4, depth: 8 };
const LARGE_F64: Tile = Tile { threads: [16, 16], vectors: [4, 4], width: 2, depth: 8 };
const MEDIUM_F32: Tile = Tile { threads: [8, 16], vectors: [2, 1], width: 4, depth: 8 };
const MEDIUM_F64: Tile = Tile { threads: [8, 16], vectors: [4, 2], width: 2, depth: 8 };
const WIDE: Tile = Tile { threads: [4, 16], vectors: [2, 2], width: 2, depth: 8 };
const TALL: Tile = Tile { threads: [16, 4], ..WIDE };
const SMALL: Tile = Tile { threads: [8, 8], vectors: [1, 1], width: 2, depth: 16 };

impl Tile {
    pub(super) fn thread_count(&self) -> usize {
        self.threads[0] * self.threads[1]
    }

    /// Vectors across one operand's slab.
    fn span(&self, side: usize) -> usize {
        self.threads[side] * self.vectors[side]
    }

    /// How many of these cover the product's rows and its columns.
    pub(super) fn counts(&self, shape: &MatmulShape) -> [usize; 2] {
        [0, 1].map(|side| [shape.rows, shape.columns][side].div_ceil(self.span(side) * self.width))
    }

    /// The template, for operands in the bindings of these names.
    pub(super) fn text(&self, dtype: DType, [left, right]: [&str; 2]) -> String {
        let threads = self.thread_count();
        anygpu_shaders::MATMUL.fill(&[
            ("GUARDED", &(dtype == DType::F64)),
            ("T", &dtype),
            ("LEFT", &left),
            ("RIGHT", &right),
            ("WIDTH", &self.width),
            ("DEPTH", &self.depth),
            ("THREAD_ROWS", &self.threads[0]),
            ("THREAD_COLUMNS", &self.threads[1]),
            ("RUN", &self.threads[1].min(8)),
            ("ROW_VECTORS", &self.vectors[0]),
            ("COLUMN_VECTORS", &self.vectors[1]),
            ("LEFT_COPIES", &(self.span(0) * self.depth / threads)),
            ("RIGHT_COPIES", &(self.span(1) * self.depth / threads)),
        ])
    }

    fn workgroup_bytes(&self, dtype: DType) -> usize {
        let slabs = 2 * self.depth * (self.span(0) + self.span(1) + 2) * self.width;
        (slabs + self.thread_count()) * dtype.width()
    }

    pub(super) fn choose(shape: &MatmulShape, dtype: DType, capabilities: &Capabilities) -> Self {
        let (large, medium) =
            if dtype == DType::F64 { (LARGE_F64, MEDIUM_F64) } else { (LARGE_F32, MEDIUM_F32) };
        let [rows, columns] = large.counts(shape);
        let narrow_side = shape.rows.min(shape.columns);
        let suited = [
            (large, narrow_side > 64 && shape.batch * rows * columns >= MIN_LARGE_TILES),
            (medium, narrow_side > 32),
            (WIDE, shape.columns > 32 && shape.columns >= shape.rows),
            (TALL, shape.rows > 32),
        ];
        let fits = |tile: &Self| tile.workgroup_bytes(dtype) <= capabilities.workgroup_bytes;
        suited.iter().find(|(tile, suits)| *suits && fits(tile)).map_or(SMALL, |(tile, _)| *tile)
    }
}

/// How much of k one workgroup takes, given the threads that there would be with no split.
pub fn split_depth(
    shape: &MatmulShape,
    dtype: DType,
    threads: usize,
    capabilities: &Capabilities,
) -> usize {
    let len = shape.batch * shape.rows * shape.columns;
    let splits = (FULL_THREADS / threads)
        .min(shape.depth / MIN_SPLIT_DEPTH)
        .max(shape.depth.div_ceil(MAX_SPLIT_DEPTH))
        .min(capabilities.max_binding_bytes / dtype.width() / len);
    shape.depth.div_ceil(splits.max(1))
}

pub fn emit(
    piece: &Piece,
    shape: &MatmulShape,
    dtype: DType,
    operands: &[Load; 2],
    launch: &mut Launch,
) {
    let capabilities = &launch.capabilities;
    let tile = Tile::choose(shape, dtype, capabilities);
    let [row_tiles, column_tiles] = tile.counts(shape);
    let tiles = shape.batch * row_tiles * column_tiles;
    let split_depth = split_depth(shape, dtype, tiles * tile.thread_count(), capabilities)
        .next_multiple_of(tile.depth);
    let splits = shape.depth.div_ceil(split_depth);

    let mut writer = Writer::new(piece);
    writer.source.words(&[
        ("rows", shape.rows),
        ("columns", shape.columns),
        ("depth", shape.depth),
        ("tiles", tiles),
        ("row_tiles", row_tiles),
        ("column_tiles", column_tiles),
        ("split_depth", split_depth),
    ]);
    for (side, Load { access, .. }) in ["left", "right"].into_iter().zip(operands) {
        for (index, name) in [(1, "line"), (2, "k")] {
            writer
                .source
                .word(&format!("{side}_{name}_stride"), access.displacement(index, 1) as usize);
        }
        let start = writer.source.position(side, access, &["i"]);
        push_line!(writer.source.text, "fn {side}_start(i: u32) -> u32 {{ return {start}; }}\n");
    }
    let [left, right] = operands.each_ref().map(|load| format!("in{}", load.input));
    writer.source.text += &tile.text(dtype, [&left, &right]);
    writer.source.text += "\n";
    let division =
        Division { threads: tile.thread_count(), groups: tiles * splits, splits, team: 1 };
    totals::finish(writer, &[ReduceOp::Sum], &division, launch);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threads_of_every_tile_share_its_copies_evenly() {
        for tile in [LARGE_F32, LARGE_F64, MEDIUM_F32, MEDIUM_F64, WIDE, TALL, SMALL] {
            for side in 0..2 {
                assert_eq!(tile.span(side) * tile.depth % tile.thread_count(), 0, "{tile:?}");
            }
        }
    }
}
