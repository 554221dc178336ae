//! What reductions and matrix products share: totals, a second stage and an epilogue.

use super::expression::Function;
use super::index::Lanes;
use super::writer::{Stage, Writer, comma_separated, push_line, to_storage};
use super::{Capabilities, Shader};
use crate::graph::{DType, ReduceOp};
use crate::plan::Expr;

/// How a first stage divides its work.
pub struct Division {
    pub threads: usize,
    pub groups: usize,
    /// Workgroups that share each output.
    pub splits: usize,
    /// Threads of a workgroup that share each output; a power of two.
    pub team: usize,
}

/// The most bytes that the totals of one output take: see `MAX_TOTALS` in the scheduler.
pub const MAX_TOTALS_BYTES: usize = 64;

/// Completes a shader whose `first_stage` is in `writer`.
pub fn finish(
    mut writer: Writer,
    capabilities: &Capabilities,
    ops: &[ReduceOp],
    division: &Division,
) -> Shader {
    let dtypes = writer.kernel.result_dtypes();
    declare_totals(&mut writer, ops, &dtypes);
    declare_epilogue(&mut writer);
    writer.text += &anygpu_shaders::TOTALS.fill(&[("THREADS", &division.threads)]);

    let Division { threads, groups, splits, team } = *division;
    for (name, value) in [("stage", 0), ("splits", splits), ("team", team)] {
        writer.word(name, value);
    }
    let len = writer.kernel.len;
    let mut stages = vec![Stage { groups, overrides: Vec::new() }];
    let mut partial_bytes = 0;
    if splits > 1 {
        let team = splits.div_ceil(4).next_power_of_two().min(threads);
        let groups = len.div_ceil(threads / team);
        let overrides = vec![("stage", 1), ("team", team)];
        stages.push(Stage { groups, overrides });
        let widest = dtypes.iter().map(|dtype| dtype.width()).fold(0, usize::max);
        partial_bytes = splits * len * widest * dtypes.len();
    }
    writer.finish(capabilities, &stages, Some(partial_bytes))
}

fn declare_totals(writer: &mut Writer, ops: &[ReduceOp], dtypes: &[DType]) {
    writer.declare_struct("Totals", dtypes.iter().copied());
    let totals = || ops.iter().zip(dtypes);
    let nothing = comma_separated(totals().map(|(op, &dtype)| match (op, dtype.is_float()) {
        (ReduceOp::Sum, true) => format!("rounded_{dtype}(0.0)"),
        (ReduceOp::Min, true) => format!("infinity_{dtype}()"),
        (ReduceOp::Max, true) => format!("neg_{dtype}(infinity_{dtype}())"),
        (_, false) => format!("{dtype}({})", op.identity(dtype).to_f64(dtype)),
    }));
    let combined = totals()
        .enumerate()
        .map(|(n, (op, dtype))| format!("{}_{dtype}(a.r{n}, b.r{n})", op.combiner().name()));
    let combined = comma_separated(combined);
    push_line!(writer.text, "fn nothing() -> Totals {{ return Totals({nothing}); }}");
    push_line!(
        writer.text,
        "fn combine(a: Totals, b: Totals) -> Totals {{ return Totals({combined}); }}\n"
    );
}

fn declare_epilogue(writer: &mut Writer) {
    let (body, outputs) = (&writer.kernel.body, &writer.kernel.outputs);
    writer.declare_struct("Outputs", outputs.iter().map(|output| body[output.value].dtype));
    writer.declare_function(&Function {
        name: "epilogue",
        program: body,
        returns: ("Outputs", outputs.iter().map(|output| output.value).collect()),
        indices: 1,
        lanes: Lanes::ONE,
        takes_totals: true,
    });
    writer.text += "fn finish(i: u32, totals: Totals) {\n    let values = epilogue(i, totals);\n";
    for (n, output) in outputs.iter().enumerate() {
        let value = &body[output.value];
        let store = format!("out{n}[i] = {};", to_storage(value.dtype, format!("values.r{n}")));
        if matches!(value.expr, Expr::Result(_)) {
            let written = writer.word(&format!("out{n}_written"), output.written.into());
            push_line!(writer.text, "    if {written} != 0u {{ {store} }}");
        } else {
            push_line!(writer.text, "    {store}");
        }
    }
    writer.text += "}\n\n";
}
