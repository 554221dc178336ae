//! Derivatives, `vmap`, `jit` and control flow.

mod catalogue;
mod control;
mod derivatives;
mod jit;
mod rules;

use crate::check::assert_near;
use crate::oracle::Host;
use anygpu::{Array, DType, Device, ErrorKind, Result};

fn doubles(values: &[f64], shape: &[usize], device: Device) -> Array {
    Array::from_slice(values, shape, device).unwrap()
}

fn vector(values: &[f64], device: Device) -> Array {
    doubles(values, &[values.len()], device)
}

fn scalar(value: f64, device: Device) -> Array {
    doubles(&[value], &[], device)
}

fn values(x: &Array) -> Vec<f64> {
    Host::read(x).values
}

/// Distinct values between 0.3 and 1.7, with no two close together.
fn spread(shape: &[usize], seed: u64, device: Device) -> Array {
    let len: usize = shape.iter().product();
    let mut random = fastrand::Rng::with_seed(seed);
    let place = |n: usize| 0.3 + 1.4 * (n as f64 + 0.25 + 0.5 * random.f64()) / len as f64;
    let mut values: Vec<f64> = (0..len).map(place).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut values);
    doubles(&values, shape, device)
}

/// Within `tolerance` times 1 plus the largest size.
#[track_caller]
fn assert_close(what: &str, actual: &Array, expected: &Array, tolerance: f64) {
    let expected = Host::read(expected);
    let largest = expected.values.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    assert!(largest.is_finite(), "{what}: {:?}", expected.values);
    let scale = Host { values: vec![1.0 + largest; expected.values.len()], ..expected.clone() };
    let epsilon = crate::check::epsilon(expected.dtype).max(crate::check::epsilon(DType::F64));
    assert_near(what, actual, &expected, &scale, tolerance / epsilon);
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, text: &str) {
    let error = outcome.err().expect("it should fail");
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}
