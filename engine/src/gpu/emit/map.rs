//! Elementwise kernels: one vector of each output a thread.

use super::expression::Function;
use super::index::Lanes;
use super::writer::{Stage, Writer, comma_separated, push_line, storage_type, to_storage};
use super::{Capabilities, Shader};
use crate::plan::Kernel;

const THREADS: usize = 128;
/// The widest load that GPUs make in one instruction.
const VECTOR_BYTES: usize = 16;

pub fn emit(kernel: &Kernel, capabilities: &Capabilities) -> Shader {
    let dtypes = || kernel.outputs.iter().map(|output| kernel.body[output.value].dtype);
    let moved = dtypes().chain(kernel.inputs.iter().map(|(dtype, _)| *dtype));
    let widest = moved.map(|dtype| dtype.width()).fold(4, usize::max);
    // An emulated kernel is bound by arithmetic, and each lane would be one more copy to compile.
    let lanes = if capabilities.emulates(kernel) { 1 } else { VECTOR_BYTES / widest };

    let mut writer = Writer::new(kernel);
    writer.output_lanes = lanes;
    writer.declare_struct("Outputs", dtypes());
    writer.declare_function(&Function {
        name: "elements",
        program: &kernel.body,
        returns: ("Outputs", kernel.outputs.iter().map(|output| output.value).collect()),
        indices: 1,
        lanes: Lanes { count: lanes, index: 0, extent: "len" },
        takes_totals: false,
    });

    let parameter =
        if lanes == 1 { "Outputs".to_owned() } else { format!("array<Outputs, {lanes}>") };
    let lane = |lane| if lanes == 1 { "values".to_owned() } else { format!("values[{lane}]") };
    push_line!(writer.text, "fn store(i: u32, values: {parameter}) {{");
    for (n, dtype) in dtypes().enumerate() {
        let values = (0..lanes).map(|k| to_storage(dtype, format!("{}.r{n}", lane(k))));
        let (vector, values) = (storage_type(dtype, lanes), comma_separated(values));
        push_line!(writer.text, "    out{n}[i / {lanes}u] = {vector}({values});");
    }
    writer.text += "}\n\n";
    writer.text += &anygpu_shaders::MAP.fill(&[("THREADS", &THREADS), ("LANES", &lanes)]);

    let stage = Stage { groups: kernel.len.div_ceil(THREADS * lanes), overrides: Vec::new() };
    writer.finish(capabilities, &[stage], None)
}
