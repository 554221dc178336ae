//! Random programs, against the C compiler with which Rust links.

use super::generator::{THREADS, program};
use super::kernel;
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device};
use anygpu_opencl::Launch;
use fastrand::Rng;
use std::process::Command;

cases! { shared on gpu baseline: random_programs_agree_with_a_c_compiler }

const STATEMENTS: usize = 16;
const AS_C: &str = "
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#define kernel
#define global
#define uchar unsigned char
#define ushort unsigned short
#define uint unsigned
#define ulong unsigned long
#undef true
#define true ((bool)1)
ulong thread;
ulong get_global_id(int axis) { return thread; }
ulong as_ulong(double x) { ulong bits; memcpy(&bits, &x, 8); return bits; }
";

fn run_as_c(source: &str, inputs: &[i64]) -> Vec<u64> {
    let inputs: Vec<_> = inputs.iter().map(|x| format!("{x:#x}")).collect();
    let (inputs, count) = (inputs.join(", "), STATEMENTS * THREADS);
    let main = format!(
        "int main() {{
            long in[] = {{{inputs}}};
            ulong out[{count}];
            for (thread = 0; thread < {THREADS}; thread++) generated(in, out);
            fwrite(out, 8, {count}, stdout);
        }}"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.c"), [AS_C, source, &main].concat()).unwrap();
    let flags = ["-w", "-fwrapv", "-fsigned-char", "-ffp-contract=off", "-frounding-math", "a.c"];
    assert!(Command::new("cc").args(flags).current_dir(&folder).status().unwrap().success());
    bytemuck::pod_collect_to_vec(
        &Command::new(folder.path().join("a.out")).output().unwrap().stdout,
    )
}

fn random_programs_agree_with_a_c_compiler(device: Device) -> Outcome {
    let usual = if device.emulates(DType::F64) { 1 } else { 6 };
    let programs = std::env::var("ANYGPU_TEST_PROGRAMS").map_or(usual, |n| n.parse().unwrap());
    for seed in 0..programs {
        let mut rng = Rng::with_seed(seed);
        let (source, statements) = program(&mut rng, STATEMENTS);
        let inputs: Vec<i64> = (0..THREADS).map(|_| rng.i64(..) >> rng.u32(..64)).collect();
        let expected = run_as_c(&source, &inputs);

        let kernel = kernel(&source, "", &Launch::default());
        let call = kernel.call().with("in", Array::from_slice(&inputs, &[THREADS], device)?);
        let call = call.zeros("out", &[STATEMENTS * THREADS], DType::U64).threads(&[THREADS]);
        let actual = call.run()?[0].to_vec::<u64>()?;
        for (n, statement) in statements.iter().enumerate() {
            let run = n * THREADS..(n + 1) * THREADS;
            assert_eq!(actual[run.clone()], expected[run], "seed {seed}: {statement}");
        }
    }
    Ok(())
}
