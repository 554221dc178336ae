//! The built-in functions of numbers: the maths library's, and those in `wgsl/`.

use crate::scalar::Scalar;
use std::collections::BTreeSet;

const FLOAT: &str = include_str!("../wgsl/float.wgsl");
const INTEGER: &str = include_str!("../wgsl/integer.wgsl");

/// The maths library has these under OpenCL's names, for one argument and for two.
const SHARED: [&[&str]; 2] = [
    &[
        "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "cospi", "erf",
        "erfc", "exp", "expm1", "floor", "lgamma", "log", "log10", "log1p", "log2", "rsqrt", "sin",
        "sinh", "sinpi", "sqrt", "tan", "tanh", "trunc",
    ],
    &["atan2", "hypot", "pow"],
];

/// A type in a generic signature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Generic,
    Unsigned,
    Int,
    Truth,
}

pub struct Builtin {
    /// Without the type at its end.
    pub wgsl_name: String,
    pub parameters: Vec<Slot>,
    pub result: Slot,
}

pub fn find(name: &str, of_floats: bool) -> Option<Builtin> {
    if let Some(extra) = SHARED.iter().position(|names| of_floats && names.contains(&name)) {
        let parameters = vec![Slot::Generic; 1 + extra];
        return Some(Builtin { wgsl_name: name.to_owned(), parameters, result: Slot::Generic });
    }
    let wgsl_name = format!("cl_{name}");
    let header = declaration(&wgsl_name, of_floats)?.split_once('(')?.1.split_once(" {")?.0;
    let (parameters, result) = header.split_once(") -> ")?;
    // The translator's own helpers have other types, and so are not found.
    let slot = |text: &str| match text.rsplit(' ').next()? {
        "T" => Some(Slot::Generic),
        "U" => Some(Slot::Unsigned),
        "i32" => Some(Slot::Int),
        "bool" => Some(Slot::Truth),
        _ => None,
    };
    let parameters = parameters.split(',').map(slot).collect::<Option<_>>()?;
    Some(Builtin { wgsl_name, parameters, result: slot(result)? })
}

/// From after `fn ` to the closing brace.
fn declaration(wgsl_name: &str, of_floats: bool) -> Option<&'static str> {
    let (file, start) = (if of_floats { FLOAT } else { INTEGER }, format!("{wgsl_name}_T("));
    let text = file.split("\nfn ").find(|text| text.starts_with(&start))?;
    Some(&text[..=text.rfind('}')?])
}

/// The declarations that `wgsl` calls.
pub fn called_by(wgsl: &str) -> String {
    let names = wgsl.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let called: BTreeSet<_> = names.filter(|name| name.starts_with("cl_")).collect();
    let instance = |name: &str| {
        let (generic, ty) = name.rsplit_once('_')?;
        let unsigned = if ty.ends_with("64") { Scalar::ULong } else { Scalar::UInt }.dtype();
        let is_boundary = |c: char| !c.is_ascii_alphanumeric();
        let pieces = declaration(generic, ty.starts_with('f'))?.split_inclusive(is_boundary);
        let filled = pieces.map(|piece| match piece.trim_end_matches(is_boundary) {
            "T" => piece.replace('T', ty),
            "U" => piece.replace('U', unsigned),
            _ => piece.to_owned(),
        });
        Some(format!("\nfn {}\n", filled.collect::<String>()))
    };
    called.into_iter().filter_map(instance).collect()
}
