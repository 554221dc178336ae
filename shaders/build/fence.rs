//! Wraps each float operation in `rounded_T`, which no compiler can reassociate or contract across.
//! A fenced file can then be written in plain arithmetic, and means what IEEE 754 says.

use naga::valid::ModuleInfo;
use naga::{Expression, MathFunction, Module, Scalar};
use std::ops::Range;

/// `text`, which `module` was parsed from, with the operations inside `ranges` fenced.
pub fn fenced(text: &str, ranges: &[Range<usize>], module: &Module, info: &ModuleInfo) -> String {
    let mut insertions = Vec::new();
    for (handle, function) in module.functions.iter() {
        for (id, expression) in function.expressions.iter() {
            let rounds = matches!(
                expression,
                Expression::Binary { .. }
                    | Expression::Math { fun: MathFunction::Fma | MathFunction::Sqrt, .. }
            );
            let opening = match info[handle][id].ty.inner_with(&module.types).scalar() {
                Some(Scalar::F32) if rounds => "rounded_f32(",
                Some(Scalar::F64) if rounds => "rounded_f64(",
                _ => continue,
            };
            let mut span = function.expressions.get_span(id).to_range().expect("parsed from text");
            if ranges.iter().any(|range| range.contains(&span.start)) {
                if let Expression::Math { .. } = expression {
                    span.end += arguments_len(&text[span.end..]);
                }
                let source = &text[span.clone()];
                let assigns = ["+=", "-=", "*=", "/="].iter().any(|op| source.contains(op));
                assert!(!assigns, "`{source}` cannot be fenced; write it as `x = x + y`");
                insertions.extend([(span.start, opening), (span.end, ")")]);
            }
        }
    }
    insertions.sort_unstable();
    let (mut result, mut copied) = (String::new(), 0);
    for (position, insertion) in insertions {
        result.extend([&text[copied..position], insertion]);
        copied = position;
    }
    result + &text[copied..]
}

/// The span of a call is only its name. This is the length of the brackets that begin `text`.
fn arguments_len(text: &str) -> usize {
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    text.find(closes).expect("brackets balance") + 1
}
