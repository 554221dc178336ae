//! What needs no device. The conformance suite runs the translations, and fuzzes the translator.

mod errors;
mod limits;
mod preprocessor;

use crate::error::Result;
use crate::{Launch, Program};

fn translated(source: &str, options: &str) -> Result<String> {
    let program = Program::parse(source, options)?;
    program.translate(program.kernel(None)?, &Launch::default())
}

fn in_kernel(body: &str) -> String {
    format!("kernel void k(global int* a, global const float* x, int n) {{\n{body}\n}}")
}

#[test]
fn only_buffers_that_a_write_can_reach_are_outputs() {
    let source = "
        float first(global float* p) { return *p; }
        void put(global float* p, float v) { *p = v; }
        void never_called(global float* p) { put(p, 1); }
        kernel void k(global float* a, global float* b, global float* c, global int* d, uchar n) {
            put(n ? b : c, first(a) + first(b));
            atomic_inc(d + 1);
        }";
    let wgsl = translated(source, "").unwrap();
    let declared: Vec<_> = wgsl.lines().filter(|line| line.starts_with("var<")).collect();
    let expected = [
        "var<storage, read> arg_a: array<f32>;",
        "var<storage, read_write> arg_b: array<f32>;",
        "var<storage, read_write> arg_c: array<f32>;",
        "var<storage, read_write> arg_d: array<atomic<i32>>;",
        "var<uniform> arg_n: u32;",
    ];
    assert_eq!(declared, expected);
    assert!(!wgsl.contains("never_called"));
}

#[test]
fn a_kernel_of_floats_needs_no_64_bit_type() {
    let source = "kernel void k(global float* y) { size_t i = get_global_id(0); y[i] *= 0.1; }";
    assert!(translated(source, "").unwrap().contains("f64"));
    let single = translated(source, "-cl-single-precision-constant").unwrap();
    assert!(["f64", "u64", "i64"].iter().all(|ty| !single.contains(ty)), "{single}");
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = "#define TWICE(x) \\\n  (2 * (x)) // µ\nkernel void k(global int* a) {\n*a = TWICE(3);\n}\n";
    let clean = translated(source, "").unwrap();
    for ending in ["\r\n", "\r", " \r\n"] {
        let saved = format!("\u{feff}{}", source.replace('\n', ending));
        assert_eq!(translated(&saved, "").unwrap(), clean);
    }
}
