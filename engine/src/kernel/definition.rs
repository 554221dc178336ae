//! All that is known of a kernel before it has arguments.

use super::analysis::{self, Totals};
use super::interface::{Parameter, Role, parameters};
use super::outline::{Edit, Outline};
use super::parse::{Assembled, Failure, Types};
use super::source::Source;
use crate::error::{Result, bail};
use crate::graph::{DType, Literal};
use naga::valid::ModuleInfo;
use naga::{EntryPoint, Module, ShaderStage};
use std::collections::BTreeSet;

const STAND_INS: &str = "fn launch_size() -> vec3<u32> { return vec3<u32>(opaque_zero); }\n";
/// Drivers inline every call, so helpers that each call the next twice would never finish compiling.
const MAX_INLINED_SIZE: usize = 1 << 21;
const MAX_MIXED_TRIES: usize = 27;

pub struct Definition {
    pub source: Source,
    /// Those that set the constants.
    pub edits: Vec<Edit>,
    /// Dtypes for the placeholders with which it is valid.
    pub types: Types,
    pub entry: String,
    /// The entry point's name in the text.
    pub function: String,
    pub parameters: Vec<Parameter>,
    /// For each parameter: whether it is an output of which a thread touches only its own item.
    pub are_per_thread: Vec<bool>,
    pub workgroup_size: [usize; 3],
    pub axes: usize,
    pub totals: Totals,
    /// A barrier must be reached by a whole workgroup, and a stride that is worked out from the
    /// number of workgroups would skip the work of the threads that the last one lacks.
    pub needs_whole_groups: bool,
    pub forwarded_arguments: String,
}

impl Definition {
    pub fn new(
        source: Source,
        entry: Option<&str>,
        constants: &[(String, Literal)],
    ) -> Result<Self> {
        let outline = Outline::of(&source.text).map_err(|fault| source.error(fault))?;
        let (name, overrides) = (&source.name, outline.overrides());
        for (number, (constant, _)) in constants.iter().enumerate() {
            if !overrides.contains(&constant.as_str()) {
                bail!(Value, "{name}: there is no `override {constant}` for that constant to set");
            } else if constants[..number].iter().any(|(earlier, _)| earlier == constant) {
                bail!(Value, "{name}: the constant `{constant}` is given twice");
            }
        }
        let edits = outline.set_constants(constants).map_err(|fault| source.error(fault))?;
        let placeholders = outline.placeholders();
        let (types, module, info) = first_valid(placeholders.values().collect(), |types| {
            let assembled = Assembled::new((&source, &outline), edits.clone(), types, STAND_INS)?;
            let module = assembled.parse()?;
            assembled.validate(&module).map(|info| (module, info))
        })?;
        let assembled = Assembled::new((&source, &outline), edits.clone(), &types, STAND_INS)
            .map_err(|failure| failure.error)?;

        let (number, entry) = chosen_entry(name, &module, entry)?;
        let fault = |message: &str| {
            let at = outline.declarations.get(&*entry.name).map_or(0, |found| found.name.start);
            source.error((at, format!("`{}` {message}", source.shown(&entry.name))))
        };
        let used = (module.entry_points.len() > 1).then(|| info.get_entry_point(number));
        let mut parameters = parameters((&assembled, &module), used, &placeholders)?;
        parameters.iter_mut().for_each(|parameter| parameter.name = source.shown(&parameter.name));
        if !parameters.iter().any(|parameter| parameter.role == Role::Output) {
            return Err(fault("has no output; declare one as `var<storage, read_write>`"));
        }
        let is_users = |name: &str| outline.declarations.contains_key(name);
        let totals = analysis::totals(&module, &entry.function, is_users);
        if totals.size > MAX_INLINED_SIZE {
            return Err(fault(&format!(
                "is beyond the limit of {MAX_INLINED_SIZE} operations once its calls are inlined"
            )));
        }
        let is_per_thread = |parameter: &Parameter| {
            (parameter.role, parameter.items, parameter.is_atomic) == (Role::Output, None, false)
                && analysis::is_per_thread(&module, &entry.function, &parameter.variable)
        };
        let forwarded_arguments = analysis::forwarded_arguments(&module, &entry.function)
            .ok_or_else(|| fault("takes a built-in value that kernels do not have"))?;
        drop(outline);
        Ok(Self {
            entry: source.shown(&entry.name),
            function: entry.name.clone(),
            are_per_thread: parameters.iter().map(is_per_thread).collect(),
            workgroup_size: entry.workgroup_size.map(|side| side as usize),
            axes: analysis::axes(&module, entry),
            needs_whole_groups: totals.has_barriers
                || analysis::counts_groups(&module, &entry.function),
            source,
            edits,
            types,
            parameters,
            totals,
            forwarded_arguments,
        })
    }
}

/// naga reflects only a module whose types are right, so placeholders need some that fit the code.
/// If none do, the error is from the try that went furthest.
fn first_valid(
    placeholders: BTreeSet<&String>,
    parse: impl Fn(&Types) -> Result<(Module, ModuleInfo), Failure>,
) -> Result<(Types, Module, ModuleInfo)> {
    use DType::{F32, F64, I32, I64, U32, U64};
    let count = placeholders.len();
    let alike = [F32, I32, U32, F64, I64, U64].map(|dtype| vec![dtype; count]);
    let mixed = (0..MAX_MIXED_TRIES).map(|digits| {
        (0..count).map(|n| [F32, I32, U32][digits / 3usize.pow(n as u32 % 3) % 3]).collect()
    });
    let (mut tried, mut best) = (Vec::new(), None::<Failure>);
    for dtypes in alike.into_iter().chain(mixed) {
        if tried.contains(&dtypes) {
            continue;
        }
        let types = placeholders.iter().map(|&name| name.clone()).zip(dtypes.clone()).collect();
        match parse(&types) {
            Ok((module, info)) => return Ok((types, module, info)),
            Err(failure) => {
                best = best.filter(|best| best.progress >= failure.progress).or(Some(failure))
            }
        }
        tried.push(dtypes);
    }
    Err(best.expect("there was a try").error)
}

fn chosen_entry<'a>(
    name: &str,
    module: &'a Module,
    wanted: Option<&str>,
) -> Result<(usize, &'a EntryPoint)> {
    let entries = &module.entry_points;
    if let Some(other) = entries.iter().find(|entry| entry.stage != ShaderStage::Compute) {
        bail!(Value, "{name}: the entry point `{}` is not a `@compute` one", other.name);
    }
    let names = entries.iter().map(|entry| &*entry.name).collect::<Vec<_>>().join(", ");
    let found =
        entries.iter().enumerate().find(|(_, entry)| wanted.is_none_or(|n| n == entry.name));
    match (found, wanted) {
        (Some(_), None) if entries.len() > 1 => {
            bail!(Value, "{name}: there are several entry points; give one as `entry`: {names}")
        }
        (Some(found), _) => Ok(found),
        (None, Some(wanted)) if !entries.is_empty() => {
            bail!(Value, "{name}: there is no entry point `{wanted}`; it has {names}")
        }
        (None, _) => bail!(
            Value,
            "{name}: there is no entry point; put `@compute @workgroup_size(256)` before a function"
        ),
    }
}
