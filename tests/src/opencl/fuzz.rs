//! Damaged programs. The translator must refuse each, or else give WGSL that naga validates.

use super::{CHECK, CONTROL, GROUPS, MATHS, POINTERS, TYPES, generator, with_scratch};
use anygpu::Kernel;
use anygpu_opencl::{Launch, Program};
use fastrand::Rng;

/// A word is mostly replaced by another of its row, so that the damage gets past the parser.
const KIN: [&str; 6] = [
    "bool char uchar short int uint long ulong half float double void size_t",
    "+ - * / % & | ^ < > = , << >> && || == != <= += /= %= <<=",
    "0 1 2 3 4 8 32 64 -1 0.0 1e39f 1e-45f 1.5h 4294967295u 65536 INT_MIN LONG_MIN NAN true NULL",
    "global local constant private const volatile static",
    "min max abs clz rotate fabs pow pown isnan select sincos as_float as_half as_long convert_half \
     convert_long_sat_rte atomic_add atomic_inc get_local_size get_global_id barrier sizeof",
    "break continue return",
];
const STRAYS: &str =
    "( ) [ ] { } ; ? : # ## ' \" \\ /* // é \n#if \n#define \n#else ++ ! ~ do case";

/// Runs of letters and digits, runs of operator characters, and single other characters.
fn pieces(source: &str) -> Vec<String> {
    let class = |c: &char| match c {
        _ if c.is_alphanumeric() || "_.".contains(*c) => 1,
        _ if "+-*/%&|^<>=!".contains(*c) => 2,
        _ => 0,
    };
    let characters: Vec<char> = source.chars().collect();
    characters
        .chunk_by(|a, b| class(a) == class(b) && class(a) > 0)
        .map(String::from_iter)
        .collect()
}

fn damage(pieces: &mut [String], rng: &mut Rng) {
    let word = |row: &str, rng: &mut Rng| {
        rng.choice(row.split(' ').collect::<Vec<_>>()).unwrap().to_owned()
    };
    let is_name = |piece: &str| piece.starts_with(char::is_lowercase);
    loop {
        let at = rng.usize(..pieces.len());
        let near = pieces[(at + rng.usize(..60)).saturating_sub(40) % pieces.len()].clone();
        let row = KIN.iter().find(|row| row.split(' ').any(|word| word == pieces[at]));
        pieces[at] = match (row, rng.u8(..40)) {
            (_, 0) => word(STRAYS, rng),
            (_, 1) => String::new(),
            (Some(row), _) => word(row, rng),
            (None, 2..10) if is_name(&pieces[at]) => word(KIN[2], rng),
            (None, _) if is_name(&pieces[at]) && is_name(&near) => near,
            _ => continue,
        };
        return;
    }
}

#[test]
fn whatever_is_accepted_is_valid_wgsl() {
    let rounds = std::env::var("ANYGPU_TEST_SOURCES").map_or(1500, |n| n.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let (generated, _) = generator::program(&mut rng, 2);
        let corpus =
            [CONTROL, GROUPS, GROUPS, POINTERS, POINTERS, TYPES, MATHS, &generated, &generated];
        let original = rng.choice(corpus).unwrap();
        // Few of the checks, so that a round is quick.
        let lines = original.lines().filter(|line| {
            !["    CHECK(", "    NEAR("].iter().any(|start| line.starts_with(start))
                || rng.u8(..4) == 0
        });
        let mut pieces = pieces(&lines.collect::<Vec<_>>().join("\n"));
        (0..rng.u8(1..4)).for_each(|_| damage(&mut pieces, &mut rng));
        let source = pieces.concat();

        let (zero, real) =
            (["0", "argument"][rng.usize(..2)], ["half", "float", "double"][rng.usize(..3)]);
        let launch = if original == GROUPS { with_scratch() } else { Launch::default() };
        let translated = Program::parse(&source, &format!("{CHECK} -DZERO={zero} -DREAL={real}"))
            .and_then(|program| program.translate(program.kernel(None)?, &launch));
        match translated.map(|wgsl| Kernel::new(&wgsl)) {
            Ok(Ok(_)) => accepted += 1,
            Ok(Err(fault)) => panic!("seed {seed}: {fault}\n{source}"),
            Err(fault) => assert!(fault.report("source", &source).starts_with("source:")),
        }
    }
    assert!(accepted > rounds / 10, "only {accepted} were accepted");
}
