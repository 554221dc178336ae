//! Users' kernels. The expected values are worked out here, by hand or in plain loops.

mod bounds;
mod launches;
mod refusals;
mod transforms;
mod types;

use anygpu::{Array, Device, Element, Kernel};

const SAXPY: &str = "
@group(0) @binding(0) var<storage, read> x: array<T>;
@group(0) @binding(1) var<storage, read_write> y: array<T>;
@group(0) @binding(2) var<uniform> a: T;

@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3<u32>) {
    y[id.x] += a * x[id.x];
}";

fn saxpy() -> Kernel {
    Kernel::new(SAXPY).unwrap()
}

/// With the body of its entry point on line 3, where `id` is the thread.
fn source(declarations: &str, body: &str) -> String {
    let head = "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>)";
    format!("{declarations}\n{head} {{\n{body}\n}}")
}

pub fn kernel(declarations: &str, body: &str) -> Kernel {
    Kernel::new(&source(declarations, body)).unwrap_or_else(|fault| panic!("{fault}"))
}

fn vector<T: Element>(values: &[T], device: Device) -> Array {
    Array::from_slice(values, &[values.len()], device).unwrap()
}

#[track_caller]
fn assert_fails<T>(outcome: anygpu::Result<T>, part: &str) {
    let Err(fault) = outcome else { panic!("no error, where one should say: {part}") };
    assert!(fault.to_string().contains(part), "{fault}\ndoes not say: {part}");
}
