//! Functions, kernels and calls.

use super::body::Body;
use super::types::Type;
use super::{Entry, Lowering, work_items};
use crate::error::{Error, Position, Result, bail, refuse};
use crate::lexer::Name;
use crate::limits;
use crate::memory::{Access, Array};
use crate::signature::{ARGUMENT_PREFIX, Parameter, Passing, Signature};
use crate::syntax::{Declaration, Expr, Function, Space, Statement};
use crate::value::{Pointer, Value};
use std::fmt::Write;

#[derive(Clone)]
pub struct Callee {
    wgsl_name: String,
    parameters: Vec<Type>,
    result: Option<Type>,
}

impl Callee {
    fn type_names(&self) -> (Vec<String>, Option<String>) {
        (self.parameters.iter().map(Type::name).collect(), self.result.as_ref().map(Type::name))
    }
}

pub fn check_count<T>(name: &str, arguments: &[T], wanted: usize, at: Position) -> Result<()> {
    if arguments.len() != wanted {
        let plural = if wanted == 1 { "" } else { "s" };
        bail!(at, "`{name}` takes {wanted} argument{plural}, not {}", arguments.len());
    }
    Ok(())
}

impl Lowering<'_> {
    pub fn function(&mut self, function: &Function) -> Result<()> {
        let Function { at, name, .. } = function;
        let callee = self.callee(function)?;
        let is_reached = self.entry.is_none_or(|entry| (entry.reaches)(name));
        let Some(body) = function.body.as_ref().filter(|_| is_reached) else { return Ok(()) };
        if function.is_kernel {
            let signature = self.signature(function, &callee)?;
            self.lowered.kernels.push(signature);
        }
        (self.body, self.uses) = (Body::default(), function.uses.clone());
        (self.result, self.is_kernel, self.has_return) =
            (callee.result.clone(), function.is_kernel, false);
        let header = self.scoped(|this| this.function_body(function, &callee, body))?;

        let Body { variables, lines, summary, .. } = std::mem::take(&mut self.body);
        let text = &mut self.lowered.functions;
        _ = writeln!(text, "\n//#line {} {}\n{header} {{", at.line, at.column);
        variables.iter().chain(&lines).for_each(|line| _ = writeln!(text, "    {line}"));
        text.push_str("}\n");
        if self.lowered.summaries.insert(name.clone(), summary).is_some() {
            bail!(at, "`{name}` is defined twice");
        }
        (self.uses, self.is_kernel) = Default::default();
        Ok(())
    }

    fn callee(&mut self, function: &Function) -> Result<Callee> {
        let Function { at, name, result, parameters, .. } = function;
        let callee = Callee {
            wgsl_name: self.wgsl_name(name),
            parameters: parameters
                .iter()
                .map(|one| self.parameter_type(one))
                .collect::<Result<_>>()?,
            result: result.scalar.map(|_| self.type_of(result, *at)).transpose()?,
        };
        let first = self.callees.entry(name.clone()).or_insert_with(|| callee.clone());
        if first.type_names() != callee.type_names() {
            bail!(at, "`{name}` was declared with other types, and overloading is not supported");
        }
        Ok(first.clone())
    }

    /// Gives the WGSL that comes before the body.
    fn function_body(
        &mut self,
        function: &Function,
        callee: &Callee,
        body: &[Statement],
    ) -> Result<String> {
        let entry = self.entry.filter(|entry| entry.name == &*function.name);
        let mut parameters = work_items::parameters(entry.is_some());
        for (declaration, ty) in function.parameters.iter().zip(&callee.parameters) {
            let value = match entry {
                Some(entry) => self.argument(declaration, ty, entry)?,
                None => {
                    let name = self.wgsl_name(&declaration.name);
                    parameters.push(format!("{name}: {}", ty.wgsl()));
                    ty.value(&name)
                }
            };
            self.scalar_variable(declaration, ty.clone(), Some(value), false)?;
        }
        if entry.is_some_and(|entry| entry.needs_whole_groups) {
            // The engine checks that a launch with a barrier is of whole workgroups.
            self.line("workgroupBarrier();");
        }
        self.statements(body)?;
        let header = format!("fn {}({})", callee.wgsl_name, parameters.join(", "));
        Ok(match (entry, &callee.result) {
            (Some(Entry { workgroup: [x, y, z], .. }), _) => {
                format!("@compute @workgroup_size({x}, {y}, {z})\n{header}")
            }
            (None, None) => header,
            (None, Some(_)) if !self.has_return => {
                bail!(function.at, "`{}` has no `return`", function.name)
            }
            (None, Some(result)) => {
                self.line(format!("return {}();", result.wgsl()));
                format!("{header} -> {}", result.wgsl())
            }
        })
    }

    fn signature(&mut self, function: &Function, callee: &Callee) -> Result<Signature> {
        let Function { at, name, .. } = function;
        if callee.result.is_some() {
            bail!(at, "a kernel must return `void`");
        }
        let parameter = |(Declaration { at, name, .. }, ty): (&Declaration, &Type)| {
            let (scalar, passing) = match ty {
                _ if name.is_empty() => bail!(at, "a kernel's parameter needs a name"),
                Type::Number(scalar) => (*scalar, Passing::Scalar),
                Type::Pointer(pointee, _) => match pointee.space {
                    Some(Space::Global | Space::Constant) => (pointee.scalar, Passing::Buffer),
                    Some(Space::Local) => (pointee.scalar, Passing::Local),
                    _ => bail!(at, "a kernel's pointer must be `global`, `constant` or `local`"),
                },
            };
            Ok(Parameter { name: name.to_string(), scalar, passing })
        };
        let parameters = function.parameters.iter().zip(&callee.parameters).map(parameter);
        let mut required_workgroup = None;
        if let Some(extents) = &function.required_workgroup {
            check_count("reqd_work_group_size", extents, 3, *at)?;
            let [x, y, z] = [0, 1, 2].map(|axis| self.extent(&extents[axis]));
            required_workgroup = Some([x?, y?, z?]);
        }
        let parameters = parameters.collect::<Result<_>>()?;
        Ok(Signature { name: name.to_string(), at: *at, parameters, required_workgroup })
    }

    /// What the launch passes for a parameter.
    fn argument(&mut self, declaration: &Declaration, ty: &Type, entry: Entry) -> Result<Value> {
        let Declaration { at, name, .. } = declaration;
        let alias = entry.launch.aliases.iter().find(|(alias, _)| alias == &**name);
        if let Some(earlier) = alias.and_then(|(_, earlier)| self.find(earlier)).cloned() {
            let earlier = self.read(&earlier, *at);
            return self.assigned(&earlier, ty, *at);
        }
        let wgsl_name = format!("{ARGUMENT_PREFIX}{name}");
        let given = match ty {
            Type::Number(scalar) => Value::Number(self.computed(scalar.widened(), wgsl_name)),
            Type::Pointer(pointee, _) => {
                let space = pointee.space.expect("the signature was checked");
                let len = (space == Space::Local).then(|| local_length(name, entry)).transpose()?;
                let (at, name, scalar, access) = (*at, name.clone(), pointee.scalar, Access::Read);
                let array = Array { at, name, wgsl_name, scalar, space, len, values: None, access };
                Value::Pointer(Pointer::start(pointee.clone(), self.lowered.flow.array(array)?))
            }
        };
        self.assigned(&given, ty, *at)
    }

    pub fn call(&mut self, name: &Name, arguments: &[Expr], at: Position) -> Result<Value> {
        if self.find(name).is_some() {
            bail!(at, "`{name}` is a variable here, not a function");
        }
        let Some(callee) = self.callees.get(name).cloned() else {
            return self.builtin(name, arguments, at);
        };
        if self.scopes.len() == 1 {
            refuse!(at, "a call outside a function");
        }
        check_count(name, arguments, callee.parameters.len(), at)?;
        let mut passed = work_items::IDS.map(|(name, _)| name.to_owned()).to_vec();
        for (argument, ty) in arguments.iter().zip(&callee.parameters) {
            let value = self.value(argument)?;
            passed.push(self.assigned(&value, ty, argument.at)?.to_string());
        }
        self.body.summary.calls.push((name.clone(), at));
        let code = format!("{}({})", callee.wgsl_name, passed.join(", "));
        Ok(match callee.result {
            Some(ty) => ty.value(&self.evaluated(code)),
            None => {
                self.line(code + ";");
                Value::Void
            }
        })
    }
}

fn local_length(name: &str, entry: Entry) -> Result<u32> {
    match entry.launch.local_lengths.iter().find(|(given, _)| given == name) {
        Some(&(_, len @ 1..=limits::ARRAY_ELEMENTS)) => Ok(len),
        _ => Err(Error::unplaced(format!(
            "the `local` argument `{name}` needs a length, from 1 to {}",
            limits::ARRAY_ELEMENTS
        ))),
    }
}
