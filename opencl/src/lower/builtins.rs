//! Calls to OpenCL's built-in functions.

use super::functions::check_count;
use super::{Lowering, Place};
use crate::error::{Position, Result, bail, refuse};
use crate::library::{self, Builtin, Slot};
use crate::operator::Binary;
use crate::scalar::Scalar::{self, Bool, Double, Float, Half, Int};
use crate::syntax::Expr;
use crate::value::{Number, Value};

/// These depend on the width, and a narrow type is held in a wider one.
const BY_WIDTH: [&str; 4] = ["clz", "mul_hi", "popcount", "rotate"];

impl Lowering<'_> {
    pub fn builtin(&mut self, name: &str, arguments: &[Expr], at: Position) -> Result<Value> {
        if let Some(answer) = self.work_item(name, arguments, at)? {
            return Ok(answer);
        }
        let (prefix, rest) = name.split_once('_').unwrap_or((name, ""));
        let number = match (prefix, rest) {
            ("barrier", "") | ("work", "group_barrier") => {
                return self.barrier(name, arguments, at);
            }
            ("vload" | "vstore", "half") => return self.half_access(name, arguments, at),
            ("atomic" | "atom", _) => self.atomic(name, rest, arguments, at),
            ("as", _) => self.reinterpretation(name, rest, arguments, at),
            ("convert", _) => self.conversion(name, rest, arguments, at),
            ("select", "") => self.selection(arguments, at),
            ("native" | "half", _) => self.maths(name, rest, arguments, at),
            _ => self.maths(name, name, arguments, at),
        };
        number.map(|number| Value::Number(self.named(number)))
    }

    fn numbers(
        &mut self,
        name: &str,
        arguments: &[Expr],
        count: usize,
        at: Position,
    ) -> Result<Vec<Number>> {
        check_count(name, arguments, count, at)?;
        arguments.iter().map(|argument| self.number(argument)).collect()
    }

    /// Arguments of mixed types meet by the usual conversions, and integers become doubles for a
    /// function that has no form for them.
    fn maths(
        &mut self,
        name: &str,
        stem: &str,
        arguments: &[Expr],
        at: Position,
    ) -> Result<Number> {
        let [of_integers, of_floats] = [false, true].map(|floats| library::find(stem, floats));
        let Some(any) = of_floats.as_ref().or(of_integers.as_ref()) else {
            bail!(
                at,
                "the function `{name}` is not declared, or is a built-in that is not supported"
            );
        };
        let stored = library::find(&format!("{stem}_stored"), true);
        let count = any.parameters.len();
        check_count(name, arguments, count + usize::from(stored.is_some()), at)?;
        let numbers = self.numbers(name, &arguments[..count], count, at)?;
        let generic =
            numbers.iter().zip(&any.parameters).filter(|(_, slot)| **slot == Slot::Generic);
        let ty = generic.map(|(number, _)| number.ty());
        let ty = ty.reduce(|a, b| if a == b { a } else { a.common(b) }).unwrap_or(Int);
        let ty = if ty == Bool { Int } else { ty };
        let (builtin, ty) = match (&of_integers, &of_floats) {
            (Some(_), _) if ty < Int && BY_WIDTH.contains(&stem) => {
                refuse!(at, "`{name}` of `{ty}`")
            }
            (Some(builtin), _) if !ty.is_float() => (builtin, ty),
            (_, Some(builtin)) => (builtin, if ty.is_float() { ty } else { Double }),
            _ if stem == "abs" => bail!(at, "`abs` takes an integer; use `fabs` for `{ty}`"),
            _ => bail!(at, "`{name}` takes integers, not `{ty}`"),
        };
        if let Some(stored) = stored {
            let target = Place::Memory(self.pointer(&arguments[count])?);
            let value = Value::Number(self.apply(&stored, ty, &numbers));
            self.write(&target, &value, arguments[count].at)?;
        }
        Ok(self.apply(builtin, ty, &numbers))
    }

    fn apply(&mut self, builtin: &Builtin, ty: Scalar, arguments: &[Number]) -> Number {
        let passed = arguments.iter().zip(&builtin.parameters);
        let passed =
            passed.map(|(x, slot)| x.to(if *slot == Slot::Int { Int } else { ty }).to_string());
        let passed = passed.collect::<Vec<_>>().join(", ");
        let code = format!("{}_{}({passed})", builtin.wgsl_name, ty.register());
        match builtin.result {
            Slot::Generic => self.computed(ty.widened(), code).to(ty),
            Slot::Unsigned => self.computed(ty.unsigned(), code),
            Slot::Int => self.computed(Int, code),
            Slot::Truth => self.computed(Bool, code).to(Int),
        }
    }

    fn apply_named(&mut self, name: &str, arguments: &[Number]) -> Number {
        let ty = arguments[0].ty();
        self.apply(
            &library::find(name, ty.is_float()).expect("it is in the library"),
            ty,
            arguments,
        )
    }

    fn selection(&mut self, arguments: &[Expr], at: Position) -> Result<Number> {
        let numbers = self.numbers("select", arguments, 3, at)?;
        let [no, yes, condition] = [0, 1, 2].map(|n| &numbers[n]);
        let ty = if no.ty() == yes.ty() { no.ty() } else { no.ty().common(yes.ty()) };
        Ok(match condition.to(Bool) {
            Number::Known(known) => (if known.is_true() { yes } else { no }).to(ty),
            condition => {
                self.computed(ty, format!("select({}, {}, {condition})", no.to(ty), yes.to(ty)))
            }
        })
    }

    /// `as_type`.
    fn reinterpretation(
        &mut self,
        name: &str,
        ty: &str,
        arguments: &[Expr],
        at: Position,
    ) -> Result<Number> {
        let Some(ty) = Scalar::named(ty).filter(|&ty| ty != Bool) else {
            refuse!(at, "the function `{name}`")
        };
        let number = self.numbers(name, arguments, 1, at)?.remove(0);
        if number.ty().bytes() != ty.bytes() {
            bail!(at, "`{name}` takes a type of {} bytes, not `{}`", ty.bytes(), number.ty());
        }
        Ok(number.reinterpreted(ty))
    }

    /// `convert_type`, with `_sat` and a rounding mode for integers.
    fn conversion(
        &mut self,
        name: &str,
        rest: &str,
        arguments: &[Expr],
        at: Position,
    ) -> Result<Number> {
        let mut words = rest.split('_').peekable();
        let ty = words.next().and_then(Scalar::named).filter(|&ty| ty != Bool);
        let saturates = words.next_if_eq(&"sat").is_some();
        let (ty, rounding) = match (ty, &words.collect::<Vec<_>>()[..]) {
            (Some(ty), [] | ["rte"]) if ty.is_float() && !saturates => (ty, None),
            (Some(ty), [] | ["rtz"]) if !ty.is_float() => (ty, None),
            (Some(ty), ["rte"]) if !ty.is_float() => (ty, Some("rint")),
            (Some(ty), ["rtp"]) if !ty.is_float() => (ty, Some("ceil")),
            (Some(ty), ["rtn"]) if !ty.is_float() => (ty, Some("floor")),
            _ => refuse!(at, "the conversion `{name}`"),
        };
        let mut number = self.numbers(name, arguments, 1, at)?.remove(0);
        if number.ty().is_float() && !ty.is_float() {
            if let Some(rounding) = rounding {
                number = self.apply_named(rounding, &[number]);
            }
            // This saturates already.
            number = self.named(number.to(ty.promoted()));
        }
        if saturates {
            let from = number.ty().promoted();
            let bounds = [from.range().0.max(ty.range().0), from.range().1.min(ty.range().1)];
            let [low, high] = bounds.map(|bound| Number::integer(from, bound));
            number = self.apply_named("clamp", &[number.to(from), low, high]);
        }
        Ok(number.to(ty))
    }

    /// `vload_half(offset, pointer)` and `vstore_half(value, offset, pointer)`.
    fn half_access(&mut self, name: &str, arguments: &[Expr], at: Position) -> Result<Value> {
        let values = usize::from(name == "vstore_half");
        check_count(name, arguments, values + 2, at)?;
        let value = arguments[..values].first().map(|value| self.value(value)).transpose()?;
        let (offset, pointer) =
            (self.integer(&arguments[values])?, self.pointer(&arguments[values + 1])?);
        if pointer.pointee.scalar != Half {
            bail!(at, "`{name}` takes a pointer to `half`, not `{}`", pointer.pointee);
        }
        let place = Place::Memory(self.moved(&pointer, Binary::Add, &offset));
        if let Some(value) = value {
            return self.write(&place, &value, at).map(|_| Value::Void);
        }
        let loaded = self.read(&place, at);
        Ok(Value::Number(self.as_number(loaded, at)?.to(Float)))
    }
}
