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

/// Where doubles are emulated an unrolled pass takes too long to compile, and 4 suits the other.
fn radices(len: usize, unrolls: bool) -> Vec<usize> {
    let twos = len.trailing_zeros();
    let passes = twos.div_ceil(if unrolls { MAX_ROUNDS } else { 2 });
    let mut radices: Vec<usize> = (0..passes).map(|pass| 1 << ((twos + pass) / passes)).collect();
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

pub fn emit(lines: Lines, dtype: DType, [values, roots, output]: [Slot; 3], launch: &mut Launch) {
    let unrolls = dtype == DType::F32 || launch.capabilities.native_64_bit;
    let radices = radices(lines.len, unrolls);
    let bytes = if radices.len() > 1 { 2 * lines.elements() * dtype.width() } else { 0 };
    let targets = [output, launch.scratch(0, bytes)];
    let (mut from, mut done) = (values, 1);
    for (pass, &radix) in radices.iter().enumerate() {
        let rounds = if unrolls && radix.is_power_of_two() { radix.ilog2() as usize } else { 0 };
        let threads = lines.elements() >> rounds;
        let mut source = Source::new(dtype == DType::F64);
        source.read("values", "Complex");
        source.read("roots", "Complex");
        source.write("results", "Complex");
        source.words(&[
            ("threads", threads),
            ("len", lines.len),
            ("inner", lines.inner),
            ("radix", radix),
            ("done", done),
            ("fine_bits", lines.root_table().0.ilog2() as usize),
        ]);
        source.text += &anygpu_shaders::FFT.fill(&[
            ("T", &dtype),
            ("THREADS", &THREADS),
            ("ANY_RADIX", &u8::from(rounds == 0)),
            ("UNROLLED", &u8::from(rounds > 0)),
            ("ROUNDS", &rounds),
            ("RADIX", &(1 << rounds)),
            ("HALF", &((1 << rounds) / 2)),
        ]);
        let terms = if rounds > 0 { rounds } else { radix };
        let work = lines.elements() * terms * WORK * work::weight(dtype, &launch.capabilities);
        let stage = Stage { groups: threads.div_ceil(THREADS), work, overrides: Vec::new() };
        let to = targets[(radices.len() - 1 - pass) % 2];
        source.run(launch, vec![from, roots, to], &[stage]);
        (from, done) = (to, done * radix);
    }
}
