//! A lost device, killed work, a memory limit and an interrupt are errors, and leave the rest whole.

use crate::errors::assert_fails;
use crate::kernels;
use crate::targets::{self, Outcome, cases};
use anygpu::{Array, DType, Device, ErrorKind, Order, interruptible};
use std::cell::Cell;
use std::rc::Rc;

cases! { alone on paged: a_lost_device_is_opened_again, killed_work_is_never_zeros }
cases! { alone: memory_runs_out_at_a_limit, a_loop_keeps_within_a_limit }
cases! { alone: an_update_in_place_survives_a_later_failure }
cases! { alone on cpu gpu: a_long_kernel_is_interrupted, an_endless_loop_is_interrupted }
cases! { alone on gpu: a_compile_is_interrupted }

const GONE: &str = "The values of its arrays are gone";

fn ramp(len: i32, device: Device) -> anygpu::Result<Array> {
    Array::from_slice(&(0..len).collect::<Vec<_>>(), &[len as usize], device)
}

/// Lifts the limit even if the case fails.
fn limited(device: Device, room: u64) -> impl Drop {
    struct Limited(Device);
    impl Drop for Limited {
        fn drop(&mut self) {
            self.0.set_memory_limit(None);
        }
    }
    device.set_memory_limit(Some((anygpu::stats().bytes_in_use + room) as usize));
    Limited(device)
}

fn a_lost_device_is_opened_again(device: Device) -> Outcome {
    let x = ramp(100, device)?;
    let pending = (&x * 2)?;
    device.set_memory_limit(Some(1 << 40));
    // This leaves a buffer for the next upload to reuse.
    anygpu::eval(&[&x, &ramp(1000, device)?])?;
    device.destroy();
    assert_fails(ramp(1000, device), ErrorKind::Device, GONE);
    assert_fails(x.to_vec::<i32>(), ErrorKind::Device, GONE);
    assert_fails(pending.to_vec::<i32>(), ErrorKind::Device, GONE);
    assert_fails(anygpu::eval(&[&x]), ErrorKind::Device, GONE);
    assert_fails(x.to_device(Device::cpu())?.to_vec::<i32>(), ErrorKind::Device, GONE);
    assert!(device.is_lost() && pollster::block_on(device.lost()).to_string().contains(GONE));
    let report = anygpu::selftest(device)?;
    assert!(!report.passed() && report.to_string().contains("12 of 12 checks failed"), "{report}");

    let again = targets::paged();
    assert_eq!((again.is_lost(), again.memory_limit()), (false, Some(1 << 40)));
    again.set_memory_limit(None);
    let y = ramp(100, again)?;
    assert_eq!((&y * 2)?.sum(..)?.to_scalar::<i32>()?, 9900);
    assert_fails(x.to_vec::<i32>(), ErrorKind::Device, GONE);
    assert_fails(pending.to_vec::<i32>(), ErrorKind::Device, GONE);
    assert_fails(&x + &y, ErrorKind::Device, "lost, and its arrays' values are gone");
    anygpu::finish()
}

fn killed_work_is_never_zeros(_: Device) -> Outcome {
    let killed = "the system killed some of its work";
    // A kernel, with good work after it.
    let device = targets::paged();
    let x = ramp(100, device)?;
    anygpu::eval(&[&x])?;
    let double = anygpu::Jit::new(|x: &[Array]| Ok(vec![(&x[0] * 2)?]));
    assert!(device.kill_next_submit());
    let doubled = double.call(&[x])?.remove(0);
    assert_fails((doubled + 1)?.to_vec::<i32>(), ErrorKind::Device, killed);

    // A read, whose staging buffer still holds the one before it.
    let device = targets::paged();
    let [first, second] = [ramp(100, device)?, ramp(100, device)?];
    first.to_vec::<i32>()?;
    device.kill_next_submit();
    assert_fails(second.to_vec::<i32>(), ErrorKind::Device, killed);

    // Work that is waited for, and not read.
    let device = targets::paged();
    let pending = (ramp(100, device)? * 2)?;
    device.kill_next_submit();
    assert_fails(anygpu::eval(&[&pending]), ErrorKind::Device, killed);
    assert!(device.is_lost());
    Ok(())
}

fn memory_runs_out_at_a_limit(device: Device) -> Outcome {
    let x = ramp(1 << 18, device)?;
    let large = (x.insert_axis(1)? + ramp(64, device)?)?;
    let (small, sorted) = ((&x + 1)?, x.flip(0)?.sort(0, Order::Ascending)?);
    let limit = limited(device, 3 << 19);
    assert_fails(anygpu::eval(&[&small, &large]), ErrorKind::OutOfMemory, "its memory limit is");
    assert_fails(ramp(1 << 24, device), ErrorKind::OutOfMemory, "cannot allocate 64.0 MiB on");
    assert_fails(sorted.to_vec::<i32>(), ErrorKind::OutOfMemory, "cannot allocate");
    assert!(x.to_vec::<i32>()?.into_iter().eq(0..1 << 18));
    assert!(small.to_vec::<i32>()?.into_iter().eq(1..=1 << 18));
    drop(limit);
    assert!(sorted.to_vec::<i32>()?.into_iter().eq(0..1 << 18));
    assert_eq!(large.max(..)?.to_scalar::<i32>()?, (1 << 18) + 62);
    Ok(())
}

fn a_loop_keeps_within_a_limit(device: Device) -> Outcome {
    let _limit = limited(device, 8 << 20);
    let (chunk, mut total) = (vec![1; 1 << 16], Array::full(&[], 0, DType::I32, device)?);
    for _ in 0..100 {
        total = (total + Array::from_slice(&chunk, &[chunk.len()], device)?.sum(..))?;
    }
    assert_eq!(total.to_scalar::<i32>()?, 100 << 16);
    Ok(())
}

/// The old values are gone by the time that memory runs out.
fn an_update_in_place_survives_a_later_failure(device: Device) -> Outcome {
    let updated = ramp(1000, device)?.update(&[10], &ramp(5, device)?)?;
    let large = (updated.insert_axis(1)? + &updated)?;
    let limit = limited(device, 1 << 20);
    assert_fails(anygpu::eval(&[&large]), ErrorKind::OutOfMemory, "its memory limit is");
    drop(limit);
    assert!(updated.to_vec::<i32>()?.into_iter().eq((0..10).chain(0..5).chain(15..1000)));
    Ok(())
}

/// Stops the work at the third time of asking.
fn assert_is_interrupted<T: std::fmt::Debug>(work: impl FnOnce() -> anygpu::Result<T>) {
    let asked = Rc::new(Cell::new(0));
    let count = asked.clone();
    let outcome = interruptible(move || count.replace(count.get() + 1) >= 2, work);
    assert_fails(outcome, ErrorKind::Interrupted, "interrupted");
    assert_eq!(asked.get(), 3);
}

fn a_long_kernel_is_interrupted(device: Device) -> Outcome {
    let x = ramp(1 << 18, device)?.cast(DType::F32)?;
    let endless = (x.insert_axis(1)? - &x)?.sin()?.sum(1)?;
    assert_is_interrupted(|| endless.to_vec::<f32>());
    assert_eq!(x.max(..)?.to_scalar::<f32>()?, 262_143.0);
    Ok(())
}

fn an_endless_loop_is_interrupted(device: Device) -> Outcome {
    let start = [ramp(4, device)?];
    let step = |state: &[Array]| Ok(vec![(&state[0] ^ 1)?]);
    assert_is_interrupted(|| {
        anygpu::while_loop(&start, |state| state[0].max(..)?.ge(0), step)?[0].to_vec::<i32>()
    });
    assert_eq!(start[0].to_vec::<i32>()?, [0, 1, 2, 3]);
    Ok(())
}

/// Its statements come to nothing, and there are more of them until the compiler is slow enough.
fn a_compile_is_interrupted(device: Device) -> Outcome {
    for statements in [2000, 8000, 32_000] {
        let body =
            format!("var v = y[id.x]; {} y[id.x] += 1;", "v = v * v + 3;".repeat(statements));
        let kernel = kernels::kernel("var<storage, read_write> y: array<i32>;", &body);
        let result = kernel.call().with("y", &ramp(3, device)?).run()?.remove(0);
        let launched = anygpu::stats().kernels;
        let outcome = interruptible(|| true, || result.to_vec::<i32>());
        if anygpu::stats().kernels == launched {
            assert_fails(outcome, ErrorKind::Interrupted, "interrupted");
            anygpu::finish()?;
            let compiles = anygpu::stats().compiles;
            assert_eq!(result.to_vec::<i32>()?, [1, 2, 3]);
            assert_eq!(anygpu::stats().compiles, compiles, "what was left to finish is kept");
            return Ok(());
        }
    }
    panic!("every kernel was launched");
}
