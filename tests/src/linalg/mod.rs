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

/// A software adapter is slow to compile and to run, so a GPU gets only some of the cases unless
/// `ANYGPU_TEST_ALL` is set.
fn runs_all(device: Device) -> bool {
    device == Device::cpu() || std::env::var_os("ANYGPU_TEST_ALL").is_some()
}

/// Runs a check in both dtypes, on the `few` sizes, and where all cases run on `more`.
fn for_each<Size: Copy>(
    device: Device,
    [few, more]: [&[Size]; 2],
    check: impl Fn(Trial, Size) -> Outcome,
) -> Outcome {
    let sizes = few.iter().chain(more.iter().filter(|_| runs_all(device)));
    for (dtype, &size) in sizes.flat_map(|size| FLOATS.map(|dtype: DType| (dtype, size))) {
        check(Trial { dtype, device }, size)?;
    }
    Ok(())
}
