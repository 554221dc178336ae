//! The parts of naga's IR, for a pass that copies a function into a new arena.

use super::places::Value;
use crate::error::{Result, bail};
use naga::{Block, Expression, Statement};

pub fn operands(expression: &mut Expression) -> Result<Vec<&mut Value>> {
    use Expression as E;
    Ok(match expression {
        E::Literal(_) | E::Constant(_) | E::ZeroValue(_) | E::FunctionArgument(_) => Vec::new(),
        E::GlobalVariable(_) | E::LocalVariable(_) | E::CallResult(_) => Vec::new(),
        E::AtomicResult { .. } | E::WorkGroupUniformLoadResult { .. } => Vec::new(),
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: a, .. }
        | E::Splat { value: a, .. }
        | E::Swizzle { vector: a, .. }
        | E::Load { pointer: a }
        | E::Unary { expr: a, .. }
        | E::Relational { argument: a, .. }
        | E::As { expr: a, .. }
        | E::Bitcast { expr: a, .. } => vec![a],
        E::Access { base: a, index: b } | E::Binary { left: a, right: b, .. } => vec![a, b],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => {
            [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect()
        }
        other => bail!(Unsupported, "a kernel cannot use {other:?}"),
    })
}

#[derive(Default)]
pub struct Parts<'a> {
    /// The values that it reads or gives before its blocks run.
    pub values: Vec<&'a mut Value>,
    pub blocks: Vec<&'a mut Block>,
    pub after_blocks: Option<&'a mut Value>,
}

/// For any statement but an `Emit`.
pub fn parts(statement: &mut Statement) -> Result<Parts<'_>> {
    use Statement as S;
    let mut parts = Parts::default();
    match statement {
        S::Break | S::Continue | S::ControlBarrier(_) | S::MemoryBarrier(_) => {}
        S::Block(block) => parts.blocks.push(block),
        S::If { condition, accept, reject } => {
            (parts.values, parts.blocks) = (vec![condition], vec![accept, reject]);
        }
        S::Switch { selector, cases } => {
            parts.values.push(selector);
            parts.blocks.extend(cases.iter_mut().map(|case| &mut case.body));
        }
        S::Loop { body, continuing, break_if } => {
            (parts.blocks, parts.after_blocks) = (vec![body, continuing], break_if.as_mut());
        }
        S::Return { value } => parts.values.extend(value),
        S::Store { pointer: a, value: b } | S::WorkGroupUniformLoad { pointer: a, result: b } => {
            parts.values.extend([a, b]);
        }
        S::Call { arguments, result, .. } => {
            parts.values.extend(arguments.iter_mut().chain(result))
        }
        S::Atomic { pointer, fun, value, result } => {
            if let naga::AtomicFunction::Exchange { compare } = fun {
                parts.values.extend(compare);
            }
            parts.values.extend([pointer, value].into_iter().chain(result));
        }
        other => bail!(Unsupported, "a kernel cannot use {other:?}"),
    }
    Ok(parts)
}
