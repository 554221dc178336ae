//! What an entry point does, as far as its launch depends on it.

use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, Module, Scalar, Statement,
    TypeInner,
};

/// Of a function and all that it calls.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// Its expressions, once every call is inlined, as drivers do.
    pub size: usize,
    pub has_barriers: bool,
    /// The library's own are short, and do not count.
    pub has_loops: bool,
}

pub fn totals(module: &Module, entry: &Function, is_users: impl Fn(&str) -> bool) -> Totals {
    let mut all = Vec::new();
    for function in module.functions.iter().map(|(_, function)| function).chain([entry]) {
        let mut own = Totals { size: function.expressions.len() + 1, ..Totals::default() };
        add_block(&function.body, &all, &mut own);
        own.has_loops &= function.name.as_deref().is_some_and(&is_users);
        all.push(own);
    }
    all[module.functions.len()]
}

fn add_block(block: &Block, functions: &[Totals], totals: &mut Totals) {
    for statement in block {
        let mut inner: Vec<&Block> = Vec::new();
        match statement {
            Statement::Block(block) => inner.push(block),
            Statement::If { accept, reject, .. } => inner.extend([accept, reject]),
            Statement::Switch { cases, .. } => inner.extend(cases.iter().map(|case| &case.body)),
            Statement::Loop { body, continuing, .. } => {
                totals.has_loops = true;
                inner.extend([body, continuing]);
            }
            Statement::ControlBarrier(_)
            | Statement::MemoryBarrier(_)
            | Statement::WorkGroupUniformLoad { .. } => totals.has_barriers = true,
            Statement::Call { function, .. } => {
                let called = functions[function.index()];
                totals.size = totals.size.saturating_add(called.size);
                totals.has_barriers |= called.has_barriers;
                totals.has_loops |= called.has_loops;
            }
            _ => {}
        }
        inner.into_iter().for_each(|block| add_block(block, functions, totals));
    }
}

/// The bytes of the variables in an address space, each rounded up as WebGPU counts them.
pub fn bytes_in(module: &Module, space: AddressSpace) -> usize {
    let globals = module.global_variables.iter().filter(|(_, global)| global.space == space);
    let functions = module.functions.iter().filter(|_| space == AddressSpace::Private);
    let locals = functions.flat_map(|(_, function)| function.local_variables.iter());
    let types = globals.map(|(_, global)| global.ty).chain(locals.map(|(_, local)| local.ty));
    let unit = if space == AddressSpace::WorkGroup { 16 } else { 1 };
    let bytes = |ty: Handle<naga::Type>| module.types[ty].inner.size(module.to_ctx()) as usize;
    types.map(|ty| bytes(ty).next_multiple_of(unit)).sum()
}

/// The built-in value that an expression of an entry point is.
fn built_in(module: &Module, entry: &Function, value: Handle<Expression>) -> Option<BuiltIn> {
    let argument = |value| match entry.expressions[value] {
        Expression::FunctionArgument(number) => Some(&entry.arguments[number as usize]),
        _ => None,
    };
    let binding = match entry.expressions[value] {
        Expression::AccessIndex { base, index } => match &module.types[argument(base)?.ty].inner {
            TypeInner::Struct { members, .. } => &members[index as usize].binding,
            _ => return None,
        },
        _ => &argument(value)?.binding,
    };
    if let Some(Binding::BuiltIn(built_in)) = *binding { Some(built_in) } else { None }
}

/// Whether it takes `num_workgroups`.
pub fn counts_groups(module: &Module, entry: &Function) -> bool {
    let is_count = |binding: &Option<Binding>| {
        matches!(binding, Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)))
    };
    entry.arguments.iter().any(|argument| match &module.types[argument.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().any(|member| is_count(&member.binding)),
        _ => is_count(&argument.binding),
    })
}

/// How many axes of a launch it tells apart.
pub fn axes(module: &Module, entry: &naga::EntryPoint) -> usize {
    let function = &entry.function;
    let is_position = |value| {
        let found = built_in(module, function, value);
        matches!(found, Some(BuiltIn::GlobalInvocationId | BuiltIn::WorkGroupId))
    };
    let read = function.expressions.iter().filter_map(|(_, expression)| match *expression {
        Expression::AccessIndex { base, index } if is_position(base) => Some(index as usize),
        Expression::Swizzle { size, vector, pattern } if is_position(vector) => {
            pattern[..size as usize].iter().map(|&axis| axis as usize).max()
        }
        _ => None,
    });
    read.chain(entry.workgroup_size.iter().rposition(|&side| side > 1)).max().unwrap_or(0) + 1
}

/// Whether each thread touches only the item of this array that `global_invocation_id.x` numbers.
pub fn is_per_thread(module: &Module, entry: &Function, name: &str) -> bool {
    let is_array = |expression: &Expression| {
        matches!(*expression, Expression::GlobalVariable(global)
            if module.global_variables[global].name.as_deref() == Some(name))
    };
    let is_own = |mut index| {
        while let Expression::As { expr, target: Scalar::I32 | Scalar::U32 } =
            entry.expressions[index]
        {
            index = expr;
        }
        matches!(entry.expressions[index], Expression::AccessIndex { base, index: 0 }
            if built_in(module, entry, base) == Some(BuiltIn::GlobalInvocationId))
    };
    let mut helpers = module.functions.iter().flat_map(|(_, helper)| helper.expressions.iter());
    !helpers.any(|(_, expression)| is_array(expression))
        && entry.expressions.iter().all(|(_, expression)| match *expression {
            Expression::Access { base, index } => {
                !is_array(&entry.expressions[base]) || is_own(index)
            }
            Expression::AccessIndex { base, .. } => !is_array(&entry.expressions[base]),
            _ => true,
        })
}

/// The arguments with which the engine's entry point calls the user's, as WGSL. For an input that is
/// not one of a compute shader's five, `None`.
pub fn forwarded_arguments(module: &Module, entry: &Function) -> Option<String> {
    let named = |binding: &Option<Binding>| match binding {
        Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => Some("anygpu_id"),
        Some(Binding::BuiltIn(BuiltIn::LocalInvocationId)) => Some("anygpu_local_id"),
        Some(Binding::BuiltIn(BuiltIn::LocalInvocationIndex)) => Some("anygpu_local_index"),
        Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => Some("anygpu_group"),
        Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => Some("anygpu_groups"),
        _ => None,
    };
    let forwarded = |argument: &naga::FunctionArgument| match &module.types[argument.ty] {
        naga::Type { name: Some(name), inner: TypeInner::Struct { members, .. } } => {
            let members = members.iter().map(|member| named(&member.binding));
            Some(format!("{name}({})", members.collect::<Option<Vec<_>>>()?.join(", ")))
        }
        _ => named(&argument.binding).map(str::to_owned),
    };
    Some(entry.arguments.iter().map(forwarded).collect::<Option<Vec<_>>>()?.join(", "))
}
