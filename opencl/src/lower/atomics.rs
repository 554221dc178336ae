//! Atomic operations on `int` and `uint`.

use super::Lowering;
use super::functions::check_count;
use crate::error::{Position, Result, bail, refuse};
use crate::memory::{Access, Array};
use crate::scalar::Scalar;
use crate::syntax::Expr;
use crate::value::{Number, Pointer};

impl Lowering<'_> {
    /// `operation` is `name` without its prefix. Gives the value from before.
    pub fn atomic(
        &mut self,
        name: &str,
        operation: &str,
        arguments: &[Expr],
        at: Position,
    ) -> Result<Number> {
        let (function, operands) = match operation {
            "inc" => ("atomicAdd", 0),
            "dec" => ("atomicSub", 0),
            "add" => ("atomicAdd", 1),
            "sub" => ("atomicSub", 1),
            "min" => ("atomicMin", 1),
            "max" => ("atomicMax", 1),
            "and" => ("atomicAnd", 1),
            "or" => ("atomicOr", 1),
            "xor" => ("atomicXor", 1),
            "xchg" => ("atomicExchange", 1),
            "cmpxchg" => ("atomicCompareExchangeWeak", 2),
            _ => refuse!(at, "the atomic operation `{name}`"),
        };
        check_count(name, arguments, 1 + operands, at)?;
        let pointer = self.pointer(&arguments[0])?;
        let ty = pointer.pointee.scalar;
        if !matches!(ty, Scalar::Int | Scalar::UInt) || !pointer.pointee.extents.is_empty() {
            refuse!(at, "`{name}` on `{}`", pointer.pointee);
        } else if pointer.pointee.is_const {
            bail!(at, "`{name}` cannot change something that is constant");
        }
        let operand = |expr| Ok(self.number(expr)?.to(ty));
        let operands = arguments[1..].iter().map(operand).collect::<Result<Vec<_>>>()?;
        if let [expected, new] = &operands[..] {
            return Ok(self.compare_exchange(function, &pointer, [expected, new], at));
        }
        let operand = operands.first().cloned().unwrap_or(Number::integer(ty, 1));
        let code =
            |array: &Array| format!("{function}(&{}, {operand})", array.element(&pointer.offset));
        Ok(self.fetch(&pointer, Access::Atomic, at, code))
    }

    /// WGSL's may fail for no reason, and OpenCL's may not.
    fn compare_exchange(
        &mut self,
        function: &str,
        pointer: &Pointer,
        [expected, new]: [&Number; 2],
        at: Position,
    ) -> Number {
        let (ty, offset) = (pointer.pointee.scalar, &pointer.offset);
        let old = self.new_variable("old", ty.register());
        self.line(format!("{old} = 0;"));
        self.in_its_array(pointer, Access::Atomic, at, |array| {
            // Outside a buffer it would fail for ever.
            let is_inside = match array.len {
                None => format!("{offset} < arrayLength(&{})", array.wgsl_name),
                Some(_) => "true".to_owned(),
            };
            format!(
                "while {is_inside} {{ let tried = {function}(&{}, {expected}, {new}); \
                 {old} = tried.old_value; if tried.exchanged || {old} != {expected} {{ break; }} }}",
                array.element(offset)
            )
        });
        self.computed(ty, old)
    }
}
