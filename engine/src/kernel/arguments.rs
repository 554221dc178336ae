//! Matching what a caller gives to what a kernel declares.

use super::definition::Definition;
use super::interface::{Declared, Parameter, Role};
use super::parse::Types;
use crate::array::{Array, Operand};
use crate::device::Device;
use crate::error::{Result, bail, error};
use crate::graph::{Class, DType, Number};

#[derive(Clone, Debug)]
pub enum Argument<'a> {
    Value(Operand<'a>),
    Zeros(Vec<usize>, DType),
}

impl Argument<'_> {
    pub fn array(&self) -> Option<&Array> {
        if let Self::Value(value) = self { value.array() } else { None }
    }

    /// `None` for a literal.
    fn dtype(&self) -> Option<DType> {
        if let Self::Zeros(_, dtype) = self { Some(*dtype) } else { self.array().map(Array::dtype) }
    }
}

/// One for each parameter.
pub fn in_order<'a>(
    Definition { entry, parameters, .. }: &Definition,
    given: &'a [(String, Argument<'a>)],
) -> Result<Vec<&'a Argument<'a>>> {
    let all = || parameters.iter().map(|known| &*known.name).collect::<Vec<_>>().join(", ");
    for (number, (name, _)) in given.iter().enumerate() {
        if !parameters.iter().any(|parameter| parameter.name == *name) {
            bail!(Value, "{entry}: there is no argument `{name}`; it takes {}", all());
        } else if given[..number].iter().any(|(earlier, _)| earlier == name) {
            bail!(Value, "{entry}: `{name}` is given twice");
        }
    }
    let find = |Parameter { name, .. }: &Parameter| {
        let found = given.iter().find(|(given, _)| given == name).map(|(_, argument)| argument);
        found.ok_or_else(|| error!(Value, "{entry}: `{name}` is missing; it takes {}", all()))
    };
    parameters.iter().map(find).collect()
}

/// The dtype of each placeholder, and of each parameter.
pub fn types(definition: &Definition, arguments: &[&Argument]) -> Result<(Types, Vec<DType>)> {
    let Definition { entry, parameters, .. } = definition;
    let (mut types, mut dtypes) = (definition.types.clone(), Vec::new());
    for (Parameter { name, dtype: declared, .. }, argument) in parameters.iter().zip(arguments) {
        let (dtype, wanted) = match declared {
            Declared::Fixed(dtype) => (*dtype, format!("the kernel declares {dtype}")),
            Declared::Placeholder(placeholder) => {
                let sharing =
                    parameters.iter().zip(arguments).filter(|(p, _)| p.dtype == *declared);
                let (dtype, decider) = placeholder_dtype(sharing.collect());
                types.insert(placeholder.clone(), dtype);
                (dtype, format!("`{decider}` makes {placeholder} {dtype}"))
            }
        };
        match argument.dtype() {
            Some(given) if given.is_complex() => {
                bail!(DType, "{entry}: `{name}` is complex; pass its two parts as two arrays")
            }
            Some(DType::Bool) if matches!(dtype, DType::I32 | DType::U32) => {}
            Some(given) if given.widened() != dtype => {
                bail!(DType, "{entry}: `{name}` is {given}, but {wanted}; cast it first")
            }
            _ => {}
        }
        dtypes.push(dtype);
    }
    Ok((types, dtypes))
}

/// From the first array that has a dtype of numbers, or else from the literals. With who decided.
fn placeholder_dtype<'a>(sharing: Vec<(&'a Parameter, &&Argument)>) -> (DType, &'a str) {
    let typed = sharing.iter().filter_map(|(parameter, argument)| {
        Some((argument.dtype().filter(|&dtype| dtype != DType::Bool)?.widened(), &*parameter.name))
    });
    let fractional = sharing.iter().filter(|(_, argument)| {
        matches!(argument, Argument::Value(value)
            if value.literal().is_some_and(|number| number.class() >= Class::Float))
    });
    let fractional = fractional.map(|(parameter, _)| (DType::F32, &*parameter.name));
    typed.chain(fractional).next().unwrap_or((DType::I32, &sharing[0].0.name))
}

/// An array that has its own dtype still, and a length that suits its parameter.
pub fn as_array(
    entry: &str,
    (parameter, dtype): (&Parameter, DType),
    argument: &Argument,
    device: Device,
) -> Result<Array> {
    let Parameter { name, role, lanes, items, .. } = parameter;
    let subject = format!("{entry}: `{name}`");
    let array = match argument {
        Argument::Zeros(shape, dtype) => Array::full(shape, 0, *dtype, device)?,
        Argument::Value(value) => match value.literal() {
            Some(Number::Complex(..)) => bail!(DType, "{subject} is complex"),
            Some(Number::Float(number)) if dtype.is_integer() && number.fract() != 0.0 => {
                bail!(Value, "{subject} is {number}, which is no {dtype}")
            }
            Some(Number::Float(number)) if dtype.is_integer() => {
                let (least, greatest) = dtype.integer_range();
                if !(least..=greatest).contains(&(number as i128)) {
                    bail!(Value, "{subject}: {number} is outside the range of {dtype}");
                }
                value.to_array(&subject, dtype, device)?
            }
            Some(_) => value.to_array(&subject, dtype, device)?,
            None => value.array().expect("it is no literal").clone(),
        },
    };
    let len = array.len();
    if array.device() != device {
        let other = array.device();
        bail!(Device, "{subject} is on {other}, and the call on {device}; move one to the other");
    }
    match items.map(|items| items * lanes) {
        Some(1) if len != 1 && *role == Role::Scalar => {
            bail!(Shape, "{subject} is a scalar, and was given {len} elements")
        }
        Some(wanted) if len != wanted => {
            bail!(Shape, "{subject} is declared with {wanted} elements, and was given {len}")
        }
        _ if !len.is_multiple_of(*lanes) => {
            bail!(Shape, "{subject} is an array of vec{lanes}, which {len} elements do not fill")
        }
        _ => Ok(array),
    }
}
