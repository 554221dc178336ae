//! From a user's text to a valid naga module, with each fault traced back to that text.

use super::outline::{Edit, Outline};
use super::source::Source;
use super::tokens::{declarations, tokens};
use crate::error::{Error, error};
use crate::graph::DType;
use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::proc::TypeResolution;
use naga::valid::{
    Capabilities, EntryPointError, ExpressionError, FunctionError, ModuleInfo, ValidationError,
    ValidationFlags, Validator,
};
use naga::{AddressSpace, Module, ResourceBinding, Span, TypeInner};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const PRELUDE: &str = "enable wgpu_f64;\n";
/// WGSL promises 15 levels, and naga's writers recurse over them.
const MAX_TYPE_DEPTH: usize = 32;
const WIDE: Capabilities = Capabilities::FLOAT64.union(Capabilities::SHADER_INT64);

/// The dtype of each placeholder.
pub type Types = BTreeMap<String, DType>;

/// A user's text with some edits, followed by the engine's own and by the library's.
pub struct Assembled<'a> {
    source: &'a Source,
    pub text: String,
    /// Where each piece that was copied begins here, and its bytes in the source.
    copies: Vec<(usize, Range<usize>)>,
    /// Where the text that the user did not write begins.
    appendix: usize,
    types: &'a Types,
}

/// With how far naga got, to tell which of several tries went best.
pub struct Failure {
    pub error: Error,
    pub progress: (bool, usize),
}

impl<'a> Assembled<'a> {
    pub fn new(
        (source, outline): (&'a Source, &Outline),
        mut edits: Vec<Edit>,
        types: &'a Types,
        own: &str,
    ) -> Result<Self, Failure> {
        let refusal = |fault| Failure { error: source.error(fault), progress: (false, 0) };
        let mut undeclared = BTreeSet::new();
        for (at, token) in outline.tokens.iter().enumerate() {
            let is_global =
                outline.text(at + 1) == "(" || token.text.starts_with(char::is_uppercase);
            if !token.is_name() || !is_global || outline.declarations.contains_key(token.text) {
                continue;
            }
            if types.contains_key(token.text) && outline.is_being_named(at) {
                let message = format!("`{}` is a type placeholder; rename this", token.text);
                return Err(refusal((token.start, message)));
            }
            // Not by an alias, since naga tells an array of an alias from one of its type.
            let (stem, suffix) = token.text.split_at(token.text.rfind('_').map_or(0, |at| at + 1));
            let typed = types.get(suffix).map(|dtype| format!("{stem}{dtype}"));
            edits.extend(typed.clone().map(|name| (token.start..token.end(), name)));
            undeclared.insert(typed.unwrap_or_else(|| token.text.to_owned()));
        }
        let names = undeclared.into_iter().collect::<Vec<_>>().join(" ");
        let library = anygpu_shaders::link(&names).split_off(names.len());

        let (mut text, mut copies, mut copied) = (PRELUDE.to_owned(), Vec::new(), 0);
        edits.sort_by_key(|(range, _)| range.start);
        edits.push((source.text.len()..source.text.len(), "\n".to_owned()));
        for (range, replacement) in edits {
            // An edit inside another has gone with it.
            let Some(kept) = source.text.get(copied..range.start) else { continue };
            copies.push((text.len(), copied..range.start));
            text.extend([kept, &replacement]);
            copied = range.end;
        }
        let appendix = text.len();
        text.extend(["var<private> opaque_zero: u32;\n", own, &library]);
        check_not_hidden(outline, &library).map_err(refusal)?;
        Ok(Self { source, text, copies, appendix, types })
    }

    /// Its buffers have bindings, in no useful order.
    pub fn parse(&self) -> Result<Module, Failure> {
        let mut module = naga::front::wgsl::parse_str(&self.text).map_err(|fault| {
            let message =
                [fault.message()].into_iter().chain(advice(&fault)).collect::<Vec<_>>().join("; ");
            self.failure(false, fault.labels().map(|(span, _)| span), &message)
        })?;
        let mut depths: Vec<usize> = Vec::new();
        for (handle, ty) in module.types.iter() {
            let inner = match &ty.inner {
                TypeInner::Array { base, .. } => Some(depths[base.index()]),
                TypeInner::Struct { members, .. } => {
                    members.iter().map(|member| depths[member.ty.index()]).max()
                }
                _ => None,
            };
            depths.push(inner.unwrap_or(0) + 1);
            if inner == Some(MAX_TYPE_DEPTH) {
                let message = format!("types are nested beyond the limit of {MAX_TYPE_DEPTH}");
                return Err(self.failure(false, [module.types.get_span(handle)], &message));
            }
        }
        for ((_, global), binding) in module.global_variables.iter_mut().zip(0..) {
            if matches!(global.space, AddressSpace::Storage { .. } | AddressSpace::Uniform) {
                global.binding = Some(ResourceBinding { group: 0, binding });
            }
        }
        Ok(module)
    }

    pub fn validate(&self, module: &Module) -> Result<ModuleInfo, Failure> {
        Validator::new(ValidationFlags::all(), WIDE).validate(module).map_err(|fault| {
            let spans: Vec<_> = fault.spans().map(|(span, _)| *span).collect();
            self.failure(true, spans.into_iter().rev(), &described(fault.as_inner(), module))
        })
    }

    /// At the first of some spans that is in the user's text.
    pub fn failure(
        &self,
        is_parsed: bool,
        spans: impl IntoIterator<Item = Span>,
        message: &str,
    ) -> Failure {
        let types = self.types.iter().map(|(name, dtype)| format!("{name} = {dtype}"));
        let message = match types.collect::<Vec<_>>().join(", ") {
            types if types.is_empty() => message.to_owned(),
            types => format!("{message} (with {types})"),
        };
        let starts = spans.into_iter().filter_map(|span| Some(span.to_range()?.start));
        let Some(at) = starts.filter(|&at| at <= self.appendix).find_map(|at| self.origin(at))
        else {
            let error = error!(Value, "{}: {message}", self.source.name);
            return Failure { error, progress: (is_parsed, 0) };
        };
        Failure { error: self.source.error((at, message)), progress: (is_parsed, at) }
    }

    fn origin(&self, at: usize) -> Option<usize> {
        let (start, copied) = self.copies.iter().rfind(|(start, _)| *start <= at)?;
        Some((copied.start + at - start).min(copied.end).min(self.source.text.trim_end().len()))
    }
}

/// naga's notes, but for its long lists of overloads.
fn advice(fault: &ParseError) -> Vec<&str> {
    let notes: Vec<_> = fault.notes().collect();
    if !notes.iter().any(|note| note.starts_with("allowed type")) {
        return notes;
    }
    let function = fault.message().split('`').nth(1).map(|name| format!("{name}_f64"));
    let is_in_library = function.is_some_and(|name| anygpu_shaders::link(&name) != name);
    let advice = "for doubles, add `_f64` or `_T` to its name to call the maths library";
    is_in_library.then_some(advice).into_iter().collect()
}

/// naga words its commonest faults in terms of its own tables.
fn described(fault: &ValidationError, module: &Module) -> String {
    let name = |ty: &TypeInner| {
        module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))
    };
    let is_simple = |ty: &TypeInner| ty.scalar().is_some();
    let in_function = match fault {
        ValidationError::Function { source, .. }
        | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => {
            Some(source)
        }
        _ => None,
    };
    match in_function {
        Some(FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. },
            ..
        }) if is_simple(lhs_type) && is_simple(rhs_type) => {
            let sign = naga::back::binary_operation_str(*op);
            format!("`{sign}` does not take {} and {}", name(lhs_type), name(rhs_type))
        }
        Some(FunctionError::Expression {
            source: ExpressionError::InvalidIndexType(_), ..
        }) => "an index must be one `i32` or `u32`".to_owned(),
        Some(FunctionError::InvalidIfType(_)) => "a condition must be one `bool`".to_owned(),
        Some(FunctionError::InvalidStorePointer(_)) => {
            "this cannot be assigned to; an output is declared `var<storage, read_write>`"
                .to_owned()
        }
        Some(FunctionError::InvalidStoreTypes { .. }) => {
            "the two sides of this assignment have different types".to_owned()
        }
        _ => {
            let outermost: &dyn std::error::Error = fault;
            let causes = std::iter::successors(Some(outermost), |cause| cause.source());
            causes.last().unwrap_or(outermost).to_string()
        }
    }
}

/// A module has one scope, so a user's `max` would be the one that the library calls.
fn check_not_hidden(outline: &Outline, library: &str) -> Result<(), (usize, String)> {
    let tokens = tokens(library)?;
    let called = tokens.windows(2).filter(|pair| pair[1].text == "(").map(|pair| pair[0].text);
    let mut needed = called.chain(declarations(&tokens)?.into_iter().map(|found| found.name.text));
    match needed.find_map(|name| outline.declarations.get(name)).map(|found| found.name) {
        Some(name) => Err((
            name.start,
            format!("the maths library needs the name `{}`; rename this", name.text),
        )),
        None => Ok(()),
    }
}
