//! Typed values as WGSL expressions, and C's conversions between them.
//!
//! A value's code has no effects and reads no variable, so it may be used later, and more than once.

use crate::constant::Constant;
use crate::scalar::Scalar::{self, Bool, Double, Float, Half, Int, UInt};
use crate::syntax::Space;
use std::fmt;

#[derive(Clone)]
pub enum Value {
    Void,
    Number(Number),
    Pointer(Pointer),
}

#[derive(Clone)]
pub enum Number {
    Known(Constant),
    /// `code` has the type `held`, all of whose values `ty` has too. So the `int` of a comparison
    /// stays a bool, and the `size_t` of a thread stays a word, until more is needed.
    Computed {
        ty: Scalar,
        held: Scalar,
        code: String,
    },
}

/// What a pointer points at: a scalar, or a row of an array.
#[derive(Clone, PartialEq, Eq)]
pub struct Pointee {
    pub scalar: Scalar,
    pub extents: Vec<u32>,
    /// `None` if it may be any, as in OpenCL 2.
    pub space: Option<Space>,
    pub is_const: bool,
}

/// WGSL cannot store or pass a pointer to a buffer, so one is two `uint`s.
#[derive(Clone)]
pub struct Pointer {
    pub pointee: Pointee,
    /// Its node in the flow graph, which knows the arrays that it may point into.
    pub node: usize,
    /// The node of the array that it does point into, or 0 for a null pointer.
    pub array: Number,
    /// In scalars.
    pub offset: Number,
}

impl Number {
    pub fn computed(ty: Scalar, code: impl Into<String>) -> Self {
        Self::Computed { ty, held: ty, code: code.into() }
    }

    pub fn integer(ty: Scalar, value: impl Into<i128>) -> Self {
        Self::Known(Constant::integer(ty, value.into()))
    }

    pub fn ty(&self) -> Scalar {
        match self {
            Self::Known(value) => value.ty(),
            Self::Computed { ty, .. } => *ty,
        }
    }

    pub fn known_integer(&self) -> Option<i128> {
        match self {
            Self::Known(Constant::Integer(_, value)) => Some(*value),
            _ => None,
        }
    }

    /// Whether it is an integer that a `uint` is known to hold.
    pub fn is_word(&self) -> bool {
        match self {
            Self::Known(_) => {
                self.known_integer().is_some_and(|value| u32::try_from(value).is_ok())
            }
            Self::Computed { held, .. } => is_within(*held, UInt),
        }
    }

    pub fn to(&self, ty: Scalar) -> Self {
        match self {
            Self::Known(value) => Self::Known(value.to(ty)),
            Self::Computed { held, code, .. } if is_within(*held, ty) => {
                Self::Computed { ty, held: *held, code: code.clone() }
            }
            Self::Computed { held, code, .. } => Self::computed(ty, converted(code, *held, ty)),
        }
    }

    /// The same bits as another type of the same size.
    pub fn reinterpreted(&self, ty: Scalar) -> Self {
        let unsigned = ty.unsigned();
        let bits = match self.ty() {
            Half => format!("f32_to_f16({self})"),
            Float | Double => format!("bits_{}({self})", self.ty().dtype()),
            _ if !ty.is_float() => return self.to(ty),
            _ => self.to(unsigned).to_string(),
        };
        match ty {
            Half => Self::computed(ty, format!("f16_to_f32({bits})")),
            Float | Double => Self::computed(ty, format!("cl_from_bits_{}({bits})", ty.dtype())),
            _ => Self::computed(unsigned, bits).to(ty),
        }
    }
}

fn is_within(narrow: Scalar, wide: Scalar) -> bool {
    let are_integers = !narrow.is_float() && !wide.is_float();
    narrow == wide
        || (are_integers
            && wide.range().0 <= narrow.range().0
            && narrow.range().1 <= wide.range().1)
}

fn converted(code: &str, from: Scalar, to: Scalar) -> String {
    let (source, target) = (from.register(), to.register());
    let in_target = match source {
        _ if source == target => code.to_owned(),
        "f64" if to == Half => format!("cl_odd_single_f64({code})"),
        _ if from.is_float() || to.is_float() || to == Bool => {
            format!("{source}_to_{target}({code})")
        }
        // Drivers differ on whose sign counts if the sign and the width change at once.
        "i32" if target == "u64" => format!("u64(i64({code}))"),
        // Mesa 22 miscompiles a comparison of a constant with what it can see was a narrower integer.
        "i32" if target == "i64" => format!("(i64({code}) ^ i64(opaque_zero))"),
        "u32" if target == "i64" => format!("i64(u64({code}))"),
        _ => format!("{target}({code})"),
    };
    let spare = 32 - to.bits().min(32);
    match to {
        _ if is_within(from, to) || to == Bool || to.bytes() >= 4 => in_target,
        Half => format!("f16_to_f32(f32_to_f16({in_target}))"),
        // A negative float would saturate at 0, where every compiler wraps it.
        _ if from.is_float() => converted(&converted(code, from, Int), Int, to),
        _ => format!("(({in_target} << {spare}u) >> {spare}u)"),
    }
}

/// Its WGSL, in the register of its type.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let register = self.ty().register();
        let suffix = match register {
            "i32" => "i",
            "u32" => "u",
            "f32" => "f",
            "i64" => "li",
            "u64" => "lu",
            _ => "lf",
        };
        match *self {
            Self::Computed { ty, held, ref code } if ty == held => f.write_str(code),
            Self::Computed { ty, held, ref code } => f.write_str(&converted(code, held, ty)),
            Self::Known(Constant::Integer(Bool, value)) => write!(f, "{}", value != 0),
            // The least integer has no positive counterpart to negate.
            Self::Known(Constant::Integer(ty, value)) if value < 0 && value == ty.range().0 => {
                write!(f, "{register}({} - 1)", value + 1)
            }
            Self::Known(Constant::Integer(_, value)) => write!(f, "{value}{suffix}"),
            Self::Known(Constant::Float(_, value)) if value.is_nan() => {
                write!(f, "nan_{register}()")
            }
            // Each form hides the value from the driver, which would take `0 * x` for 0.
            Self::Known(Constant::Float(_, value)) => {
                let size = match register {
                    _ if value.is_infinite() => format!("infinity_{register}()"),
                    // naga would write it in decimal, as a little more than a browser accepts.
                    "f32" if value.abs() == f32::MAX.into() => {
                        "cl_from_bits_f32(0x7f7fffffu)".into()
                    }
                    "f32" => format!("{:?}{suffix}", value.abs() as f32),
                    _ => format!("{:?}{suffix}", value.abs()),
                };
                match value.is_sign_negative() {
                    true => write!(f, "neg_{register}({size})"),
                    false => write!(f, "rounded_{register}({size})"),
                }
            }
        }
    }
}

impl Pointee {
    /// In scalars.
    pub fn len(&self) -> u32 {
        self.extents.iter().product()
    }
}

impl Pointer {
    /// From the name of a `vec2<u32>`.
    pub fn unpacked(pointee: Pointee, node: usize, name: &str) -> Self {
        let [array, offset] =
            ["x", "y"].map(|part| Number::computed(UInt, format!("{name}.{part}")));
        Self { pointee, node, array, offset }
    }

    /// To the start of the array that has this node.
    pub fn start(pointee: Pointee, node: usize) -> Self {
        let (array, offset) = (Number::integer(UInt, node as u32), Number::integer(UInt, 0));
        Self { pointee, node, array, offset }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vec2<u32>({}, {})", self.array, self.offset)
    }
}

/// As C writes a pointer to it.
impl fmt::Display for Pointee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = self.space.map(|space| format!("{space:?} ").to_lowercase());
        let rows: String = self.extents.iter().map(|extent| format!("[{extent}]")).collect();
        let star = if rows.is_empty() { "*" } else { " (*)" };
        write!(f, "{}{}{star}{rows}", space.unwrap_or_default(), self.scalar)
    }
}

impl Value {
    /// For messages.
    pub fn type_name(&self) -> String {
        match self {
            Self::Void => "void".to_owned(),
            Self::Number(number) => number.ty().to_string(),
            Self::Pointer(pointer) => pointer.pointee.to_string(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => Ok(()),
            Self::Number(number) => number.fmt(f),
            Self::Pointer(pointer) => pointer.fmt(f),
        }
    }
}
