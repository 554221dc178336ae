//! What the lowering pass keeps: memory layout, and the meaning of WGSL around the 64-bit values.

use super::harness::{Kernel, lower, lowered_wgsl};

const LAYOUT: &str = include_str!("layout.wgsl");
const DOUBLES: usize = 52;

fn expected_world() -> Vec<u64> {
    let mut world = [0.0f64; DOUBLES];
    let parts: [(usize, &[f64]); 10] = [
        (0, &[40.5 * 0.5 + 21.5 * 23.5]),
        (4, &[37.0, 17.5, 16.5, 19.5, 0.0, 0.0, 22.5 + 2.5, 23.5 + 3.5, 24.5]),
        (16, &[6.5, 11.0, 4.5, 7.5, 0.0, 0.0, 10.5 + 2.5, 11.5 + 3.5, 12.5]),
        (28, &[1.0, 33.5, 34.5]),
        (32, &[28.5, 3.0, 30.5]),
        (36, &[7.5 - 18.5, 10.5 - 14.5]),
        (38, &[37.5 + 8.0]),
        (40, &[2.0 + 24.5 * 27.5]),
        (45, &[47.5]),
        (48, &[51.5]),
    ];
    for (offset, values) in parts {
        world[offset..][..values.len()].copy_from_slice(values);
    }
    world.map(f64::to_bits).to_vec()
}

#[test]
fn baseline_keeps_memory_layout() {
    let input: Vec<u64> = (0..DOUBLES).map(|n| (n as f64 + 0.5).to_bits()).collect();
    assert_eq!(Kernel::new(LAYOUT).run(&input, DOUBLES, 1), expected_world());

    // The same case, for tests/browser to run.
    if let Some(folder) = std::env::var_os("ANYGPU_DUMP_SHADERS") {
        let path = std::path::Path::new(&folder).join("layout.wgsl");
        let [input, output] =
            [input, expected_world()].map(|words| bytemuck::pod_collect_to_vec::<_, u32>(&words));
        let header = format!("// run: {{\"input\": {input:?}, \"output\": {output:?}}}\n");
        std::fs::write(path, header + &lowered_wgsl(LAYOUT)).unwrap();
    }
}

#[test]
fn lowered_layouts_translate_to_metal_and_dx12() {
    use naga::back::{hlsl, msl};
    let (module, info) = lower(LAYOUT).unwrap();
    let (metal, _) =
        msl::write_string(&module, &info, &Default::default(), &Default::default()).unwrap();
    let (mut dx12, options, pipeline) = <(String, _, _)>::default();
    hlsl::Writer::new(&mut dx12, &options, &pipeline).write(&module, &info, None).unwrap();
    for text in [metal, dx12] {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        assert!(
            text.contains("f64_add")
                && !words.any(|word| ["double", "long", "ulong", "int64_t"].contains(&word))
        );
    }
}

#[test]
fn baseline_keeps_control_flow() {
    let kernel = Kernel::new(
        "@group(0) @binding(0) var<storage, read> input: array<f64>;
        @group(0) @binding(1) var<storage, read_write> output: array<f64>;
        var<workgroup> arrivals: atomic<u32>;
        var<workgroup> common_limit: f64;
        @compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
            if atomicAdd(&arrivals, 1u) == 0u { common_limit = input[3]; }
            let limit = workgroupUniformLoad(&common_limit);
            var x = input[i];
            var steps = 0li;
            loop {
                switch i {
                    case 0u: { x *= 1.5; }
                    case 1u: { if x % 2.0 == 1.0 { x += 0.25; continue; } x += 10.0; }
                    default: { x = -fract(x) + sign(x) * clamp(x * x, 0.0, 50.0); }
                }
                continuing { steps++; break if x > limit; }
            }
            output[i] = x + 1000.0 * f64(steps);
        }",
    );
    let output = kernel.run(&[4.0, 3.0, 2.5, 20.0].map(f64::to_bits), 3, 1);
    assert_eq!(output, [4020.25, 3023.25, 2032.3125].map(f64::to_bits));
}

#[test]
fn what_cannot_be_lowered_is_named() {
    let bodies = [
        ("x = (mat2x2<f64>(x, x, x, x) * vec2(x)).x;", "a matrix of f64 cannot run where"),
        ("x = length(vec2(x, x));", "`length` of f64 cannot run where"),
    ];
    for (body, message) in bodies {
        let source =
            format!("var<private> x: f64; @compute @workgroup_size(1) fn main() {{ {body} }}");
        let error = lower(&source).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
