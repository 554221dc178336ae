//! Dense linear algebra, by its residuals.

mod factors;
mod failures;
mod matrix;
mod solvers;
mod spectral;
mod transforms;

use crate::targets::{FLOATS, Outcome};
use anygpu::{DType, Device};
use matrix::Trial;

/// Runs a check in both dtypes. Every shape has kernels of its own around the routine, so a GPU
/// gets only the `few` unless `ANYGPU_TEST_ALL` is set.
fn for_each<Size: Copy>(
    device: Device,
    [few, more]: [&[Size]; 2],
    check: impl Fn(Trial, Size) -> Outcome,
) -> Outcome {
    let runs_all = device == Device::cpu() || std::env::var_os("ANYGPU_TEST_ALL").is_some();
    let sizes = few.iter().chain(more.iter().filter(|_| runs_all));
    for (dtype, &size) in sizes.flat_map(|size| FLOATS.map(|dtype: DType| (dtype, size))) {
        check(Trial { dtype, device }, size)?;
    }
    Ok(())
}
