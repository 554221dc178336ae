//! The fused expression: a program of the scalar IR as a WGSL function.

use super::Param;
use super::index::{INDEX_NAMES, Lanes};
use super::writer::{Writer, comma_separated, push_line};
use crate::graph::{DType, ScalarOp};
use crate::plan::{Expr, Load, Program, ValueId};

pub struct Function<'a> {
    pub name: &'static str,
    pub program: &'a Program,
    /// The struct that it returns, whose members `r0`, `r1`, ... hold these values.
    pub returns: (&'static str, Vec<ValueId>),
    pub indices: usize,
    pub lanes: Lanes,
    /// Whether it takes the results of the kernel's work, as `totals`.
    pub takes_totals: bool,
}

impl Writer<'_> {
    pub fn declare_struct(&mut self, name: &str, dtypes: impl Iterator<Item = DType>) {
        let members =
            comma_separated(dtypes.enumerate().map(|(n, dtype)| format!("r{n}: {dtype}")));
        push_line!(self.text, "struct {name} {{ {members} }}\n");
    }

    /// Declares a function of the indices. With several lanes it returns an array, a struct a lane.
    pub fn declare_function(&mut self, function: &Function) {
        let Function { name, program, indices, lanes, .. } = *function;
        let loads: Vec<(ValueId, &Load)> = (program.iter().enumerate())
            .filter_map(|(id, value)| match &value.expr {
                Expr::Load(load) => Some((id, load)),
                _ => None,
            })
            .collect();
        self.bind_vectors(loads.iter().map(|(_, load)| *load), lanes);
        self.declare_formula(function, &loads);

        let names = &INDEX_NAMES[..indices];
        let mut body = String::new();
        for (id, load) in &loads {
            self.declare_load(&format!("{name}_v{id}"), load, indices, lanes);
            push_line!(body, "    let v{id} = {name}_v{id}({});", names.join(", "));
        }
        let totals = function.takes_totals.then_some("totals");
        let call = |lane: String| {
            let arguments = loads.iter().map(|(id, _)| match program[*id].dtype {
                DType::Bool => format!("v{id}{lane} != 0u"),
                _ => format!("v{id}{lane}"),
            });
            format!("{name}_formula({})", comma_separated(arguments.chain(totals.map(Into::into))))
        };
        let (returned, result) = match (function.returns.0, lanes.count) {
            (item, 1) => (item.to_owned(), call(String::new())),
            (item, count) => {
                let calls =
                    (0..count).map(|lane| format!("\n        {},", call(format!("[{lane}]"))));
                (
                    format!("array<{item}, {count}>"),
                    format!("array({}\n    )", calls.collect::<String>()),
                )
            }
        };
        let parameters = names.iter().map(|name| format!("{name}: u32"));
        let parameters =
            comma_separated(parameters.chain(totals.map(|name| format!("{name}: Totals"))));
        push_line!(
            self.text,
            "fn {name}({parameters}) -> {returned} {{\n{body}    return {result};\n}}\n"
        );
    }

    /// The arithmetic for one element, with its loads as parameters.
    fn declare_formula(&mut self, function: &Function, loads: &[(ValueId, &Load)]) {
        let Function { name, program, returns: (returned, ref results), .. } = *function;
        let mut body = String::new();
        for (id, value) in program.iter().enumerate() {
            let expression = match &value.expr {
                Expr::Load(_) => continue,
                Expr::Scalar(index) => self.scalar(*index, value.dtype),
                Expr::Result(index) => format!("totals.r{index}"),
                Expr::Apply(op, operands) => call(*op, program, operands, value.dtype),
            };
            push_line!(body, "    let v{id} = {expression};");
        }
        let parameters = loads.iter().map(|(id, _)| format!("v{id}: {}", program[*id].dtype));
        let totals = function.takes_totals.then(|| "totals: Totals".to_owned());
        let parameters = comma_separated(parameters.chain(totals));
        let results = comma_separated(results.iter().map(|id| format!("v{id}")));
        push_line!(self.text, "fn {name}_formula({parameters}) -> {returned} {{");
        push_line!(self.text, "{body}    return {returned}({results});\n}}\n");
    }

    fn scalar(&mut self, index: usize, dtype: DType) -> String {
        let low = self.param(&format!("scalar{index}"), Param::Scalar { index, high: false });
        match dtype {
            DType::Bool => format!("{low} != 0u"),
            DType::I32 | DType::F32 => format!("bitcast<{dtype}>({low})"),
            DType::F64 => {
                let high = Param::Scalar { index, high: true };
                format!(
                    "f64_from_words({low}, {})",
                    self.param(&format!("scalar{index}_high"), high)
                )
            }
        }
    }
}

fn call(op: ScalarOp, program: &Program, operands: &[ValueId], result: DType) -> String {
    let dtype = program[operands[0]].dtype;
    let function = match op {
        ScalarOp::Cast => format!("{dtype}_to_{result}"),
        ScalarOp::Select => {
            return format!("select(v{}, v{}, v{})", operands[2], operands[1], operands[0]);
        }
        _ => format!("{}_{dtype}", op.name()),
    };
    format!("{function}({})", comma_separated(operands.iter().map(|id| format!("v{id}"))))
}
