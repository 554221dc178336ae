//! Products of f16 on cooperative matrices, which are NVIDIA's tensor cores.

use super::launch::{Launch, Slot};
use super::matmul::split_depth;
use super::paging::{FIRST_STAGING, Piece};
use super::source::{Source, Stage};
use super::totals::{self, Division};
use super::types;
use super::writer::Writer;
use crate::graph::{DType, MatmulShape, ReduceOp};
use crate::plan::Load;

/// A workgroup's subgroups, and a subgroup's fragments of the product. Pairs are (rows, columns).
const SUBGROUPS: [usize; 2] = [2, 2];
const FRAGMENTS: [usize; 2] = [4, 4];
const PACKING_THREADS: usize = 256;
const PACKING_WORK: usize = 32;

/// What an adapter offers.
#[derive(Clone, Copy, Debug)]
pub struct Cooperative {
    /// A fragment's rows, and its columns.
    pub size: usize,
    pub subgroup: usize,
}

impl Cooperative {
    /// The workgroup memory that is enough for the kernel.
    pub const WORKGROUP_BYTES: u32 = 32 << 10;
}

pub fn emit(piece: &Piece, shape: &MatmulShape, operands: &[Load; 2], launch: &mut Launch) {
    let Cooperative { size, subgroup } =
        launch.capabilities.cooperative.expect("halves are widened for any other adapter");
    let (lines, steps) = ([shape.rows, shape.columns], shape.depth.div_ceil(size));
    let bands = [0, 1].map(|side| SUBGROUPS[side] * FRAGMENTS[side]);
    let [row_tiles, column_tiles] = [0, 1].map(|side| lines[side].div_ceil(bands[side] * size));
    let packed = [0, 1].map(|side| {
        let counts = [shape.batch, [row_tiles, column_tiles][side] * bands[side], steps];
        pack(piece, &operands[side], counts, size, FIRST_STAGING + side, launch)
    });

    let (tiles, threads) =
        (shape.batch * row_tiles * column_tiles, SUBGROUPS[0] * SUBGROUPS[1] * subgroup);
    let split_steps =
        split_depth(shape, DType::F32, tiles * threads, &launch.capabilities).div_ceil(size);
    let splits = steps.div_ceil(split_steps);

    let piece = Piece { slots: [&packed[..], &piece.slots].concat(), ..piece.clone() };
    let mut writer = Writer::new(&piece);
    writer.source.extensions = &["f16", "wgpu_cooperative_matrix"];
    writer.source.read("left", "f16");
    writer.source.read("right", "f16");
    writer.source.words(&[
        ("rows", shape.rows),
        ("columns", shape.columns),
        ("steps", steps),
        ("tiles", tiles),
        ("row_tiles", row_tiles),
        ("column_tiles", column_tiles),
        ("split_steps", split_steps),
    ]);
    writer.source.text += &anygpu_shaders::COOPERATIVE.fill(&[
        ("SIZE", &size),
        ("SUBGROUP", &subgroup),
        ("SUBGROUP_ROWS", &SUBGROUPS[0]),
        ("SUBGROUP_COLUMNS", &SUBGROUPS[1]),
        ("ROWS", &FRAGMENTS[0]),
        ("COLUMNS", &FRAGMENTS[1]),
    ]);
    writer.source.text += "\n";
    let division = Division { threads, groups: tiles * splits, splits, team: 1 };
    totals::finish(writer, &[ReduceOp::Sum], &division, launch);
}

/// Copies an operand into scratch memory as whole fragments: so many batches, bands and steps.
fn pack(
    piece: &Piece,
    Load { input, access }: &Load,
    [batch, bands, steps]: [usize; 3],
    size: usize,
    scratch: usize,
    launch: &mut Launch,
) -> Slot {
    let words = batch * bands * steps * size * size / 2;
    let mut source = Source::new(false);
    source.read("operand", "u32");
    source.write("fragments", "u32");
    source.words(&[
        ("len", words),
        ("bands", bands),
        ("steps", steps),
        ("lines", access.extent(1)),
        ("depth", access.extent(2)),
        ("line_stride", access.displacement(1, 1) as usize),
        ("k_stride", access.displacement(2, 1) as usize),
    ]);
    let start = source.position("operand", access, &["batch"]);
    source.text += &anygpu_shaders::FRAGMENTS.fill(&[
        ("THREADS", &PACKING_THREADS),
        ("SIZE", &size),
        ("START", &start),
        ("ELEMENT", &types::load(DType::F16, "operand", 1, "at")),
    ]);
    let slot = launch.scratch(scratch, 4 * words);
    let (groups, work) = (words.div_ceil(PACKING_THREADS), PACKING_WORK * words);
    let stage = Stage { groups, work, overrides: Vec::new() };
    source.run(launch, vec![piece.slots[*input], slot], &[stage]);
    slot
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::emit::Capabilities;
    use crate::gpu::translate::{Language, Module};
    use crate::graph::Layout;
    use crate::plan::{Expr, Kernel, Output, Value, Work};

    /// Few adapters have them, so no other test may have met this shader.
    #[test]
    fn the_kernel_translates_for_vulkan_alone() {
        let shape = MatmulShape { batch: 1, rows: 70, columns: 70, depth: 70 };
        let access = Layout::row_major(&[70, 70]).access(&[&[], &[0], &[1]]);
        let operands = [0, 1].map(|input| Load { input, access: access.clone() });
        let kernel = Kernel {
            work: Work::Matmul { shape, dtype: DType::F32, operands },
            body: vec![Value { dtype: DType::F32, expr: Expr::Result(0) }],
            len: 4900,
            inputs: vec![(DType::F16, 4900); 2],
            outputs: vec![Output { value: 0, written: true }],
        };
        for (size, subgroup) in [(16, 32), (8, 8)] {
            let cooperative = Some(Cooperative { size, subgroup });
            let launch =
                super::super::emit(&kernel, Capabilities { cooperative, ..Capabilities::PORTABLE });
            let product = Module::new(launch.shaders.last().unwrap()).unwrap();
            product.translate(Language::Spirv).unwrap();
            assert!(product.translate(Language::Hlsl).is_err());
        }
    }
}
