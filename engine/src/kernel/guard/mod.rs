//! Rewrites every use of an argument, so that out of range a read gives zero and a write does nothing.
//!
//! WebGPU lets such a write land on any element, and a driver knows only the length of a binding.
//! Here the test is against the array's own length, and the same branch picks its page.

mod access;

use super::places::{Array, Bindings, Index, Place, Root, Storage, Uniform, Value};
use super::rebuild::{operands, parts};
use crate::error::{Result, bail};
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AtomicFunction, Block, Expression, Function, Module, Span, Statement, Type, UniqueArena,
};

const NOWHERE: Span = Span::UNDEFINED;

pub fn rewrite(
    module: &mut Module,
    info: &ModuleInfo,
    arrays: &[Storage],
    uniforms: &[Uniform],
) -> Result<()> {
    let bindings = Bindings::assign(module, arrays, uniforms);
    let helpers = module.functions.iter_mut().map(|(id, function)| (function, &info[id], true));
    let entry = (&mut module.entry_points[0].function, info.get_entry_point(0), false);
    for (function, info, is_users) in helpers.chain([entry]) {
        let source = function.clone();
        function.expressions.clear();
        function.named_expressions.clear();
        let mut rewriter = Rewriter {
            source: &source,
            info,
            is_users,
            bindings: &bindings,
            places: bindings.places(&source),
            types: &mut module.types,
            function,
            block: Block::new(),
            values: vec![None; source.expressions.len()],
        };
        for (id, local) in source.local_variables.iter() {
            let init = local.init.map(|init| rewriter.constant(init)).transpose()?;
            rewriter.function.local_variables.get_mut(id).init = init;
        }
        rewriter.function.body = rewriter.rewritten(&source.body)?;
    }
    Ok(())
}

struct Rewriter<'a> {
    source: &'a Function,
    info: &'a FunctionInfo,
    is_users: bool,
    bindings: &'a Bindings,
    places: Vec<Option<Place<'a>>>,
    types: &'a mut UniqueArena<Type>,
    function: &'a mut Function,
    /// The one that is being written.
    block: Block,
    /// What each of the source's expressions has become.
    values: Vec<Option<Value>>,
}

impl Rewriter<'_> {
    fn constant(&mut self, old: Value) -> Result<Value> {
        let mut expression = self.source.expressions[old].clone();
        for operand in operands(&mut expression)? {
            *operand = self.constant(*operand)?;
        }
        Ok(self.function.expressions.append(expression, NOWHERE))
    }

    /// Adds an expression, and evaluates it here.
    fn append(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.function.expressions.append(expression, NOWHERE);
        if needs_emit {
            self.block.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), NOWHERE);
        }
        value
    }

    /// What no `Emit` evaluates is copied when it is first met.
    fn value(&mut self, old: Value) -> Result<Value> {
        if self.places[old.index()].is_some() {
            bail!(Unsupported, "a pointer to an argument cannot be passed on; pass an index");
        }
        let value = self.values[old.index()].map_or_else(|| self.constant(old), Ok)?;
        self.values[old.index()] = Some(value);
        Ok(value)
    }

    fn inside(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Block> {
        let outer = std::mem::take(&mut self.block);
        write(self)?;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn rewritten(&mut self, block: &Block) -> Result<Block> {
        self.inside(|this| block.iter().try_for_each(|statement| this.statement(statement)))
    }

    fn statement(&mut self, source: &Statement) -> Result<()> {
        match *source {
            Statement::Emit(ref range) => {
                return range.clone().try_for_each(|id| self.evaluate(id));
            }
            Statement::Store { pointer, .. } | Statement::Atomic { pointer, .. } => {
                if let Some(Place { root: Root::Array(array), steps }) =
                    self.places[pointer.index()].clone()
                {
                    return self.write(array, &steps, source);
                }
            }
            _ => {}
        }
        let mut statement = source.clone();
        let parts = parts(&mut statement)?;
        for value in parts.values {
            *value = self.value(*value)?;
        }
        for block in parts.blocks {
            *block = self.rewritten(&std::mem::take(block))?;
        }
        if let Some(value) = parts.after_blocks {
            *value = self.value(*value)?;
        }
        self.block.push(statement, NOWHERE);
        Ok(())
    }

    fn evaluate(&mut self, old: Value) -> Result<()> {
        let mut expression = self.source.expressions[old].clone();
        let pointee = match expression {
            _ if self.places[old.index()].is_some() => return Ok(()),
            Expression::Load { pointer } | Expression::ArrayLength(pointer) => {
                self.places[pointer.index()].clone()
            }
            _ => None,
        };
        let value = match (pointee, &expression) {
            (Some(Place { root: Root::Array(array), .. }), Expression::ArrayLength(_)) => {
                self.items(array).expect("a lone item has no length")
            }
            (Some(Place { root: Root::Array(array), steps }), _) => {
                let load =
                    |this: &mut Self, pointer| Some(this.append(Expression::Load { pointer }));
                self.guarded(array, &steps, Some(old), &load)?.expect("it has a result")
            }
            (Some(Place { root: Root::Scalars { members, struct_type }, steps }), _) => {
                match (*struct_type, &steps[..]) {
                    (_, [Index::Known(member)]) => self.param(members[*member as usize]),
                    (Some(ty), _) => {
                        let components = members.iter().map(|&member| self.param(member)).collect();
                        self.append(Expression::Compose { ty, components })
                    }
                    (None, _) => self.param(members[0]),
                }
            }
            (None, _) => {
                for operand in operands(&mut expression)? {
                    *operand = self.value(*operand)?;
                }
                self.member_of_result(old).unwrap_or_else(|| self.append(expression))
            }
        };
        self.values[old.index()] = Some(value);
        if let Some(name) = self.source.named_expressions.get(&old) {
            self.function.named_expressions.insert(value, name.clone());
        }
        Ok(())
    }

    /// Reads a checked compare-exchange's result from the parts that it was kept in.
    fn member_of_result(&self, old: Value) -> Option<Value> {
        let Expression::AccessIndex { base, index } = self.source.expressions[old] else {
            return None;
        };
        match (
            &self.source.expressions[base],
            &self.function.expressions[self.values[base.index()]?],
        ) {
            (Expression::AtomicResult { .. }, Expression::Compose { components, .. }) => {
                Some(components[index as usize])
            }
            _ => None,
        }
    }

    /// A store or an atomic operation.
    fn write(&mut self, array: &Array, steps: &[Index], source: &Statement) -> Result<()> {
        let (mut fun, value, old) = match *source {
            Statement::Atomic { fun, value, result, .. } => (Some(fun), value, result),
            Statement::Store { value, .. } => (None, value, None),
            _ => unreachable!("nothing else writes"),
        };
        let value = self.value(value)?;
        if let Some(AtomicFunction::Exchange { compare: Some(compare) }) = &mut fun {
            *compare = self.value(*compare)?;
        }
        let write = |this: &mut Self, pointer| {
            let result = old.map(|old| this.source.expressions[old].clone());
            let result = result.map(|result| this.function.expressions.append(result, NOWHERE));
            let atomic = fun.map(|fun| Statement::Atomic { pointer, fun, value, result });
            this.block.push(atomic.unwrap_or(Statement::Store { pointer, value }), NOWHERE);
            result
        };
        if let Some((old, new)) = old.zip(self.guarded(array, steps, old, &write)?) {
            self.values[old.index()] = Some(new);
        }
        Ok(())
    }

    fn param(&mut self, index: u32) -> Value {
        let base = self.append(Expression::GlobalVariable(self.bindings.params));
        let pointer = self.append(Expression::AccessIndex { base, index });
        self.append(Expression::Load { pointer })
    }
}
