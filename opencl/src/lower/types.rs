//! The types of variables, parameters and results, and assignment to them.

use super::Lowering;
use crate::error::{Position, Result, bail, refuse};
use crate::limits;
use crate::scalar::Scalar;
use crate::syntax::{Declaration, Expr, Space, TypeName};
use crate::value::{Number, Pointee, Pointer, Value};

#[derive(Clone)]
pub enum Type {
    Number(Scalar),
    /// With the node that every pointer assigned to it flows into.
    Pointer(Pointee, usize),
}

impl Type {
    pub fn wgsl(&self) -> &'static str {
        match self {
            Self::Number(ty) => ty.register(),
            Self::Pointer(..) => "vec2<u32>",
        }
    }

    pub fn value(&self, name: &str) -> Value {
        match self {
            Self::Number(ty) => Value::Number(Number::computed(*ty, name)),
            Self::Pointer(pointee, node) => {
                Value::Pointer(Pointer::unpacked(pointee.clone(), *node, name))
            }
        }
    }

    pub fn name(&self) -> String {
        self.value("").type_name()
    }
}

pub fn pointee(name: &TypeName, extents: Vec<u32>, at: Position) -> Result<Pointee> {
    let Some(scalar) = name.scalar else { bail!(at, "only a function's result can be `void`") };
    let is_const = name.is_const || name.space == Some(Space::Constant);
    let len = extents.iter().fold(1u32, |len, &extent| len.saturating_mul(extent));
    if len > limits::ARRAY_ELEMENTS {
        bail!(at, "an array has more than {} elements", limits::ARRAY_ELEMENTS);
    }
    Ok(Pointee { scalar, extents, space: name.space, is_const })
}

/// `value` as a pointer to `wanted`, if C allows that without a cast.
pub fn as_pointer(value: &Value, wanted: &Pointee) -> Option<Pointer> {
    match value {
        Value::Number(zero) if zero.known_integer() == Some(0) => {
            Some(Pointer::start(wanted.clone(), 0))
        }
        Value::Pointer(pointer) => {
            let given = &pointer.pointee;
            let agree = (given.scalar, &given.extents) == (wanted.scalar, &wanted.extents)
                && given.space.zip(wanted.space).is_none_or(|(a, b)| a == b);
            agree.then(|| Pointer { pointee: wanted.clone(), ..pointer.clone() })
        }
        _ => None,
    }
}

impl Lowering<'_> {
    pub fn type_of(&mut self, name: &TypeName, at: Position) -> Result<Type> {
        let pointee = pointee(name, Vec::new(), at)?;
        Ok(match name.is_pointer {
            true => Type::Pointer(pointee, self.lowered.flow.node(at)?),
            false => Type::Number(pointee.scalar),
        })
    }

    /// A parameter that is written as an array is a pointer to its rows.
    pub fn parameter_type(&mut self, parameter: &Declaration) -> Result<Type> {
        let Declaration { at, ty, extents, .. } = parameter;
        let [_, rows @ ..] = &extents[..] else { return self.type_of(ty, *at) };
        let rows = self.extents(rows, *at)?;
        Ok(Type::Pointer(pointee(ty, rows, *at)?, self.lowered.flow.node(*at)?))
    }

    pub fn extents(&mut self, extents: &[Option<Expr>], at: Position) -> Result<Vec<u32>> {
        let extent = |extent: &Option<Expr>| match extent {
            Some(extent) => self.extent(extent),
            None => bail!(at, "only an array's first dimension can be left out"),
        };
        extents.iter().map(extent).collect()
    }

    pub fn extent(&mut self, expr: &Expr) -> Result<u32> {
        match self.integer(expr)?.known_integer() {
            None => refuse!(expr.at, "a size that is not constant (a variable-length array)"),
            Some(size) if size < 1 => bail!(expr.at, "a size must be positive, and this is {size}"),
            Some(size) => Ok(size.try_into().unwrap_or(u32::MAX)),
        }
    }

    /// The conversion of an assignment, an argument or a result.
    pub fn assigned(&mut self, value: &Value, ty: &Type, at: Position) -> Result<Value> {
        match (value, ty) {
            (Value::Number(number), Type::Number(ty)) => {
                return Ok(Value::Number(self.named(number.to(*ty))));
            }
            (Value::Pointer(_), Type::Number(Scalar::Bool)) => {
                return self.truth(value, at).map(Value::Number);
            }
            (_, Type::Pointer(wanted, node)) => {
                if let Some(pointer) = as_pointer(value, wanted) {
                    self.lowered.flow.connect(pointer.node, *node);
                    return Ok(Value::Pointer(pointer));
                }
            }
            _ => {}
        }
        bail!(at, "expected `{}`, but this is `{}`", ty.name(), value.type_name())
    }

    pub fn cast(&mut self, value: &Value, name: &TypeName, at: Position) -> Result<Value> {
        let Some(scalar) = name.scalar else { return Ok(Value::Void) };
        let wanted = pointee(name, Vec::new(), at)?;
        // Rows lie end to end, so a pointer to one can become a pointer to its scalars.
        let mut flat = value.clone();
        if let Value::Pointer(pointer) = &mut flat {
            pointer.pointee.extents.clear();
        }
        let (cast, target) = match name.is_pointer {
            true => (as_pointer(&flat, &wanted).map(Value::Pointer), wanted.to_string()),
            false => (self.assigned(value, &Type::Number(scalar), at).ok(), scalar.to_string()),
        };
        cast.ok_or_else(|| at.refusal(format!("a cast from `{}` to `{target}`", value.type_name())))
    }
}
