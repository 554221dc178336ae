//! Fourier transforms by Stockham's method: one pass for each factor of the length.

use super::launch::{Launch, Slot};
use super::source::{Source, Stage};
use super::work;
use crate::graph::{DType, Lines};

const THREADS: usize = 128;
/// A thread does this many rounds of butterflies in its registers.
const MAX_ROUNDS: u32 = 4;
/// For each element in each term or round.
const WORK: usize = 12;
/// The points that a workgroup's joins have side by side in memory, in a double pass.
const RUN_BYTES: usize = 128;
/// With fewer joins side by side than this, a double pass would waste most of each load.
const MIN_RUN: usize = 4;

/// A pass joins transforms in one step of this radix, or in two.
#[derive(Clone, Copy)]
struct Pass {
    radix: usize,
    steps: u32,
}

/// Where doubles are emulated an unrolled pass takes too long to compile, and 4 suits the other.
/// The largest come first, since a first pass of one step scatters its stores.
fn radices(len: usize, unrolls: bool) -> Vec<usize> {
    let twos = len.trailing_zeros();
    let passes = twos.div_ceil(if unrolls { MAX_ROUNDS } else { 2 });
    let mut radices: Vec<usize> =
        (0..passes).rev().map(|pass| 1 << ((twos + pass) / passes)).collect();
    let (mut rest, mut factor) = (len >> twos, 3);
    while rest > 1 {
        if rest.is_multiple_of(factor) {
            radices.push(factor);
            rest /= factor;
        } else {
            factor += 2;
        }
    }
    radices
}

/// Two equal steps of 8 or 16 share one trip through memory.
fn passes(lines: Lines, unrolls: bool) -> Vec<Pass> {
    let mut passes: Vec<Pass> = Vec::new();
    for radix in radices(lines.len, unrolls) {
        let doubles = matches!(radix, 8 | 16) && lines.len * lines.inner >= MIN_RUN * radix * radix;
        match passes.last_mut() {
            Some(last) if doubles && (last.radix, last.steps) == (radix, 1) => last.steps = 2,
            _ => passes.push(Pass { radix, steps: 1 }),
        }
    }
    passes
}

pub fn emit(lines: Lines, dtype: DType, [values, roots, output]: [Slot; 3], launch: &mut Launch) {
    let unrolls = dtype == DType::F32 || launch.capabilities.native_64_bit;
    let passes = passes(lines, unrolls);
    let bytes = if passes.len() > 1 { 2 * lines.elements() * dtype.width() } else { 0 };
    let targets = [output, launch.scratch(0, bytes)];
    let (mut from, mut done) = (values, 1);
    for (pass, &Pass { radix, steps }) in passes.iter().enumerate() {
        let rounds = if unrolls && radix.is_power_of_two() { radix.ilog2() as usize } else { 0 };
        let joins = lines.elements() >> (rounds * steps as usize);
        let (group_joins, threads) = match RUN_BYTES / (2 * dtype.width()) {
            run if steps == 2 => (run, run * radix),
            _ => (THREADS, THREADS),
        };
        let mut source = Source::new(dtype == DType::F64);
        source.read("values", "Complex");
        source.read("roots", "Complex");
        source.write("results", "Complex");
        source.words(&[
            ("joins", joins),
            ("len", lines.len),
            ("inner", lines.inner),
            ("radix", radix),
            ("done", done),
            ("fine_bits", lines.root_table().0.ilog2() as usize),
        ]);
        source.text += &anygpu_shaders::FFT.fill(&[
            ("T", &dtype),
            ("THREADS", &threads),
            ("ANY_RADIX", &u8::from(rounds == 0)),
            ("UNROLLED", &u8::from(rounds > 0)),
            ("SINGLE", &u8::from(rounds > 0 && steps == 1)),
            ("DOUBLE", &u8::from(steps == 2)),
            ("TWO", &2),
            ("ROUNDS", &rounds),
            ("RADIX", &(1 << rounds)),
            ("HALF", &((1 << rounds) / 2)),
        ]);
        let terms = if rounds > 0 { rounds * steps as usize } else { radix };
        let work = lines.elements() as u64
            * (terms * WORK * work::weight(dtype, &launch.capabilities)) as u64;
        let stage = Stage::new(joins.div_ceil(group_joins), work);
        let to = targets[(passes.len() - 1 - pass) % 2];
        source.run(launch, vec![from, roots, to], &[stage]);
        (from, done) = (to, done * radix.pow(steps));
    }
}
