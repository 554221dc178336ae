//! The fused expression: a program of the scalar IR as a WGSL function.

use super::launch::Param;
use super::source::{comma_separated, push_line};
use super::types::{self, from_loaded, loaded_type, value_type};
use super::writer::{INDEX_NAMES, Lanes, Writer};
use crate::graph::{DType, ScalarOp};
use crate::plan::{Expr, Fold, Program, Value, ValueId};

pub struct Function<'a> {
    pub name: &'a str,
    pub program: &'a Program,
    /// The struct that it returns, whose members `r0`, `r1`, ... hold these values.
    pub returns: (&'a str, Vec<ValueId>),
    pub indices: usize,
    pub lanes: Lanes,
    /// Whether it takes the results of the kernel's work, as `totals`.
    pub takes_totals: bool,
}

impl Writer<'_> {
    pub fn declare_struct(&mut self, name: &str, dtypes: impl Iterator<Item = DType>) {
        let members = comma_separated(
            dtypes.enumerate().map(|(n, dtype)| format!("r{n}: {}", value_type(dtype))),
        );
        push_line!(self.source.text, "struct {name} {{ {members} }}\n");
    }

    /// Declares a function of the indices. With several lanes it returns an array, a struct a lane.
    pub fn declare_function(&mut self, function: &Function) {
        let Function { name, program, indices, lanes, .. } = *function;
        let loads =
            program.iter().flat_map(Value::with_folded).filter_map(|value| match &value.expr {
                Expr::Load(load) => Some(load),
                _ => None,
            });
        self.bind_vectors(loads, lanes);

        let names = &INDEX_NAMES[..indices];
        let (mut body, mut reads) = (String::new(), Vec::new());
        for (id, value) in program.iter().enumerate() {
            let read = format!("{name}_v{id}");
            match &value.expr {
                Expr::Load(load) => {
                    self.declare_read(&read, (Some(load.input), &load.access), indices, lanes)
                }
                Expr::Position(access) => self.declare_read(&read, (None, access), indices, lanes),
                Expr::Fold(fold) => self.declare_fold(&read, fold, value.dtype, lanes),
                _ => continue,
            }
            push_line!(body, "    let v{id} = {read}({});", names.join(", "));
            reads.push(id);
        }
        self.declare_formula(function, &reads);
        let totals = function.takes_totals.then_some("totals");
        let call = |lane: String| {
            let arguments =
                reads.iter().map(|id| from_loaded(program[*id].dtype, format!("v{id}{lane}")));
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
            self.source.text,
            "fn {name}({parameters}) -> {returned} {{\n{body}    return {result};\n}}\n"
        );
    }

    /// Declares a function `name` of two indices, which gives the fold's total for each lane.
    fn declare_fold(&mut self, name: &str, fold: &Fold, dtype: DType, lanes: Lanes) {
        let (terms, returned) = (format!("{name}_terms"), format!("{name}_Term"));
        self.declare_struct(&returned, [dtype].into_iter());
        self.declare_function(&Function {
            name: &terms,
            program: &fold.terms,
            returns: (&returned, vec![fold.total.term]),
            indices: 3,
            lanes,
            takes_totals: false,
        });
        let (op, count) = (fold.total.op, self.source.word(&format!("{name}_count"), fold.count));
        let combined = (0..lanes.count).map(|lane| {
            let lane = if lanes.count == 1 { String::new() } else { format!("[{lane}]") };
            format!("{}_{dtype}(total{lane}, term{lane}.r0)", op.combiner().name())
        });
        self.source.text += &anygpu_shaders::FOLD.fill(&[
            ("NAME", &name),
            ("TOTAL", &loaded_type(dtype, lanes.count)),
            ("NOTHING", &types::constant(op.identity(dtype), dtype)),
            ("COUNT", &count),
            ("COMBINED", &comma_separated(combined)),
        ]);
    }

    /// The arithmetic for one element, with its reads as parameters.
    fn declare_formula(&mut self, function: &Function, reads: &[ValueId]) {
        let Function { name, program, returns: (returned, ref results), .. } = *function;
        let mut body = String::new();
        for (id, value) in program.iter().enumerate() {
            let expression = match &value.expr {
                Expr::Load(_) | Expr::Position(_) | Expr::Fold(_) => continue,
                Expr::Gather { input, position } => {
                    let last = self
                        .source
                        .word(&format!("in{input}_last"), self.kernel.inputs[*input].1 - 1);
                    push_line!(body, "    let at{id} = min(bitcast<u32>(v{position}), {last});");
                    from_loaded(value.dtype, self.element(*input, &format!("at{id}")))
                }
                Expr::Scalar(index) => self.scalar(*index, value.dtype),
                Expr::Result(index) => format!("totals.r{index}"),
                Expr::Apply(op, operands) => call(*op, program, operands, value.dtype),
            };
            push_line!(body, "    let v{id} = {expression};");
        }
        let parameters =
            reads.iter().map(|id| format!("v{id}: {}", value_type(program[*id].dtype)));
        let totals = function.takes_totals.then(|| "totals: Totals".to_owned());
        let parameters = comma_separated(parameters.chain(totals));
        let results = comma_separated(results.iter().map(|id| format!("v{id}")));
        push_line!(self.source.text, "fn {name}_formula({parameters}) -> {returned} {{");
        push_line!(self.source.text, "{body}    return {returned}({results});\n}}\n");
    }

    fn scalar(&mut self, index: usize, dtype: DType) -> String {
        let mut word = |suffix, high| {
            self.source.param(&format!("scalar{index}{suffix}"), Param::Scalar { index, high })
        };
        types::from_words(dtype, word("", false), || word("_high", true))
    }
}

fn are_different_loads(program: &Program, operands: &[ValueId]) -> bool {
    operands[0] != operands[1]
        && operands.iter().all(|&id| matches!(program[id].expr, Expr::Load(_)))
}

fn call(op: ScalarOp, program: &Program, operands: &[ValueId], result: DType) -> String {
    let dtypes: Vec<DType> = operands.iter().map(|&id| program[id].dtype).collect();
    let dtype = op.working_dtype(&dtypes, result);
    let is_plain_integer = |dtype: DType| !dtype.is_narrow() && !dtype.is_float();
    let function = match op {
        ScalarOp::Select => {
            return format!("select(v{}, v{}, v{})", operands[2], operands[1], operands[0]);
        }
        // naga would extend by the sign of the result's type.
        ScalarOp::Cast if matches!((dtype, result), (DType::I32, DType::U64)) => {
            return format!("u64(i64(v{}))", operands[0]);
        }
        ScalarOp::Cast if matches!((dtype, result), (DType::U32, DType::I64)) => {
            return format!("i64(u64(v{}))", operands[0]);
        }
        // Mesa 22 miscompiles a comparison of a constant with what it can see was a narrower integer.
        ScalarOp::Cast if matches!((dtype, result), (DType::I32, DType::I64)) => {
            return format!("(i64(v{}) ^ i64(opaque_zero))", operands[0]);
        }
        ScalarOp::Cast
            if is_plain_integer(dtype) && is_plain_integer(result) && result != DType::Bool =>
        {
            result.name().to_owned()
        }
        ScalarOp::Sub if dtype.is_float() && are_different_loads(program, operands) => {
            format!("sub_unrelated_{dtype}")
        }
        ScalarOp::Div
            if dtype == DType::F64 && matches!(program[operands[1]].expr, Expr::Scalar(_)) =>
        {
            "div_by_scalar_f64".to_owned()
        }
        ScalarOp::Cast => format!("{dtype}_to_{result}"),
        ScalarOp::Bitcast => format!("bitcast<{}>", value_type(result)),
        ScalarOp::Call(_) if !dtype.is_float() => op.name().to_owned(),
        _ => format!("{}_{dtype}", op.name()),
    };
    format!("{function}({})", comma_separated(operands.iter().map(|id| format!("v{id}"))))
}
