//! Long loops cost work in proportion to their length, and bounded memory.

use crate::targets::{Outcome, cases, counted};
use anygpu::{Array, DType, Device};

cases! { alone:
    a_loop_that_never_reads, a_loop_that_reads_every_step, a_loop_that_reads_only_a_summary,
    a_loop_over_uploads_lets_go_of_them,
}
cases! { shared: a_chain_too_large_to_store_is_planned_and_dropped_without_recursion }

const START: [f32; 3] = [0.0, 1.0, -5.0];

fn long() -> u64 {
    std::env::var("ANYGPU_TEST_STEPS").map_or(100_000, |steps| steps.parse().unwrap())
}

/// Runs `x = x * a + b`. `each_step` sees the array and its expected values.
fn iterate(
    device: Device,
    steps: u64,
    mut each_step: impl FnMut(&Array, [f32; 3]) -> Outcome,
) -> Outcome {
    let (mut x, mut expected) = (Array::from_slice(&START, &[3], device)?, START);
    let (in_use, compiles) = (anygpu::stats().bytes_in_use, anygpu::stats().compiles);
    for step in 0..steps {
        let (a, b) = (0.999, (step % 7) as f32);
        x = ((x * a)? + b)?;
        expected = expected.map(|x| x * a + b);
        if step % 997 == 0 {
            let pending: usize = x.explain()?.steps.iter().map(|step| step.ops.len()).sum();
            assert!(pending <= 128, "{pending} ops are pending at step {step}");
            assert!(anygpu::stats().bytes_in_use <= in_use + 4096);
        }
        each_step(&x, expected)?;
    }
    assert_eq!(x.to_vec::<f32>()?, expected);
    assert!(anygpu::stats().compiles - compiles <= 30);
    Ok(())
}

fn a_loop_that_never_reads(device: Device) -> Outcome {
    let kernels = counted(|stats| stats.kernels, || iterate(device, long(), |_, _| Ok(())));
    assert!(kernels <= long() / 50, "{kernels} kernels");
    Ok(())
}

fn a_loop_that_reads_every_step(device: Device) -> Outcome {
    let read = |x: &Array, expected| x.to_vec::<f32>().map(|values| assert_eq!(values, expected));
    assert_eq!(counted(|stats| stats.kernels, || iterate(device, long(), read)), long());
    Ok(())
}

fn a_loop_that_reads_only_a_summary(device: Device) -> Outcome {
    let read = |x: &Array, expected: [f32; 3]| {
        let greatest = x.max(..)?;
        let ops: usize = greatest.explain()?.steps.iter().map(|step| step.ops.len()).sum();
        assert!(ops <= 24, "{ops} ops for one step");
        assert_eq!(greatest.to_scalar::<f32>()?, expected.into_iter().fold(f32::MIN, f32::max));
        Ok(())
    };
    iterate(device, 2000, read)
}

fn a_loop_over_uploads_lets_go_of_them(device: Device) -> Outcome {
    let chunk = vec![1; 16 << 20];
    let before = anygpu::stats().bytes_in_use;
    let summary = || {
        assert!(anygpu::stats().bytes_in_use <= before + (5 << 28));
        Array::from_slice(&chunk, &[chunk.len()], device)?.max(..)
    };
    let total = (1..24).try_fold(summary()?, |total, _| total + summary())?;
    assert_eq!(total.to_scalar::<i32>()?, 24);

    // Nothing is built on these, and they are read only at the end.
    for result in (0..24).map(|_| summary()).collect::<Result<Vec<_>, _>>()? {
        assert_eq!(result.to_scalar::<i32>()?, 1);
    }
    Ok(())
}

fn a_chain_too_large_to_store_is_planned_and_dropped_without_recursion(device: Device) -> Outcome {
    let mut x = Array::full(&[1 << 24, 1 << 24], 0, DType::I32, device)?;
    for _ in 0..100_000 {
        x = (x + 1)?;
    }
    assert!(x.explain()?.steps.len() > 100);
    Ok(())
}
