//! Finds which device is faster on this machine, by trying them.

use super::{Array, eval};
use crate::device::Device;
use crate::error::{Result, error};
use crate::graph::DType;
use std::time::{Duration, Instant};

const LEN: usize = 1 << 20;
const TRIES: usize = 3;
/// A device that has taken this long is not tried again.
const PATIENCE: Duration = Duration::from_millis(200);

/// The device that runs a typical fused kernel in this dtype soonest. It takes a moment for each,
/// and may compile a shader. Where two are close, the answer can differ between runs.
pub fn fastest_device(dtype: DType, devices: &[Device]) -> Result<Device> {
    let mut timed = Vec::new();
    for &device in devices {
        timed.push((best_time(dtype, device)?, device));
    }
    let fastest = timed.into_iter().min_by_key(|(time, _)| *time);
    fastest
        .map(|(_, device)| device)
        .ok_or_else(|| error!(Device, "fastest_device: no device was given"))
}

fn best_time(dtype: DType, device: Device) -> Result<Duration> {
    let values: Vec<f32> = (0..LEN).map(|n| n as f32 / LEN as f32).collect();
    let x = Array::from_slice(&values, &[LEN], device)?.cast(dtype)?;
    eval(&[&x])?;
    let time = |x: &Array| {
        let start = Instant::now();
        eval(&[&x.mul(x)?.neg()?.exp()?.div(x.add(1)?)?.sum(..)?])?;
        Ok(start.elapsed())
    };
    time(&x.slice(0, ..4)?)?;
    let (mut best, mut spent) = (Duration::MAX, Duration::ZERO);
    for _ in 0..TRIES {
        let taken = time(&x)?;
        (best, spent) = (best.min(taken), spent + taken);
        if spent > PATIENCE {
            break;
        }
    }
    Ok(best)
}
