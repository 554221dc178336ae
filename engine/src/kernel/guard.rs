//! Rewrites every use of an argument, so that out of range a read gives zero and a write does nothing.
//!
//! WebGPU lets such a write land on any element, and a driver knows only the length of a binding.
//! Here the test is against the array's own length, and the same branch picks its page.

use super::places::{Array, Bindings, Index, Place, Root, Storage, Uniform, Value};
use super::rebuild::{operands, parts};
use crate::error::{Result, bail};
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    AtomicFunction, BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable,
    MathFunction, Module, Scalar, Span, Statement, Type, UniqueArena,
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
                self.append(expression)
            }
        };
        self.values[old.index()] = Some(value);
        if let Some(name) = self.source.named_expressions.get(&old) {
            self.function.named_expressions.insert(value, name.clone());
        }
        Ok(())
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

    /// Does `access` to a place if it is in range. Its result, of the type of `old`, is else zero.
    fn guarded(
        &mut self,
        array: &Array,
        steps: &[Index],
        old: Option<Value>,
        access: &dyn Fn(&mut Self, Value) -> Option<Value>,
    ) -> Result<Option<Value>> {
        let items = self.items(array).filter(|_| !steps.is_empty());
        let (item, lane) = steps.split_at(usize::from(items.is_some()));
        let lane = lane.first().map(|&lane| self.lane(lane, array.lanes)).transpose()?;
        let reach = |this: &mut Self, base| match lane {
            Some(Index::Known(index)) => this.append(Expression::AccessIndex { base, index }),
            Some(Index::Computed(index)) => this.append(Expression::Access { base, index }),
            None => base,
        };
        let Some(items) = items else {
            let whole = self.append(Expression::GlobalVariable(array.pages[0]));
            let pointer = reach(self, whole);
            return Ok(access(self, pointer));
        };
        let (index, held) = (self.unsigned(item[0])?, old.map(|old| self.zeroed_variable(old)));
        for (&page, number) in array.pages.iter().zip(0..) {
            let mut condition = self.binary(BinaryOperator::Less, index, items);
            let mut index = index;
            if array.pages.len() > 1 {
                let [start, len] = [number, 1].map(|pages| self.word(pages * array.page_items));
                index = self.binary(BinaryOperator::Subtract, index, start);
                let is_here = self.binary(BinaryOperator::Less, index, len);
                condition = self.binary(BinaryOperator::And, condition, is_here);
            }
            let accept = self.inside(|this| {
                let item = match array.own_item.filter(|_| this.is_users) {
                    Some(own) => this.append(Expression::GlobalVariable(own)),
                    None => {
                        let base = this.append(Expression::GlobalVariable(page));
                        this.append(Expression::Access { base, index })
                    }
                };
                let pointer = reach(this, item);
                if let Some((value, pointer)) = access(this, pointer).zip(held) {
                    this.block.push(Statement::Store { pointer, value }, NOWHERE);
                }
                Ok(())
            })?;
            self.block.push(Statement::If { condition, accept, reject: Block::new() }, NOWHERE);
        }
        Ok(held.map(|pointer| self.append(Expression::Load { pointer })))
    }

    /// A pointer to a new variable of the type of an expression. In a loop it is zeroed each time.
    fn zeroed_variable(&mut self, like: Value) -> Value {
        let ty: Handle<Type> = match self.info[like].ty.clone() {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => self.types.insert(Type { name: None, inner }, NOWHERE),
        };
        let variable = LocalVariable { name: Some("item".to_owned()), ty, init: None };
        let variable = self.function.local_variables.append(variable, NOWHERE);
        let pointer = self.append(Expression::LocalVariable(variable));
        let value = self.append(Expression::ZeroValue(ty));
        self.block.push(Statement::Store { pointer, value }, NOWHERE);
        pointer
    }

    /// An index as a u32. One that no u32 holds is out of range, and stays so.
    fn unsigned(&mut self, index: Index) -> Result<Value> {
        let old = match index {
            Index::Known(index) => return Ok(self.word(index)),
            Index::Computed(old) => old,
        };
        let mut expr = self.value(old)?;
        match self.info[old].ty.inner_with(self.types).scalar() {
            Some(Scalar::U32) => return Ok(expr),
            Some(Scalar::I32) => {}
            _ => {
                let wide = self.append(Expression::As { expr, target: Scalar::U64 });
                expr = self.at_most(wide, Literal::U64(u32::MAX.into()));
            }
        }
        Ok(self.append(Expression::As { expr, target: Scalar::U32 }))
    }

    fn lane(&mut self, lane: Index, lanes: u32) -> Result<Index> {
        let Index::Computed(_) = lane else { return Ok(lane) };
        let lane = self.unsigned(lane)?;
        Ok(Index::Computed(self.at_most(lane, Literal::U32(lanes - 1))))
    }

    fn items(&mut self, array: &Array) -> Option<Value> {
        let len = self.param(array.len?);
        if array.lanes == 1 {
            return Some(len);
        }
        let shift = self.word(array.lanes.ilog2());
        Some(self.binary(BinaryOperator::ShiftRight, len, shift))
    }

    fn param(&mut self, index: u32) -> Value {
        let base = self.append(Expression::GlobalVariable(self.bindings.params));
        let pointer = self.append(Expression::AccessIndex { base, index });
        self.append(Expression::Load { pointer })
    }

    fn at_most(&mut self, arg: Value, limit: Literal) -> Value {
        let arg1 = Some(self.append(Expression::Literal(limit)));
        self.append(Expression::Math { fun: MathFunction::Min, arg, arg1, arg2: None, arg3: None })
    }

    fn word(&mut self, word: u32) -> Value {
        self.append(Expression::Literal(Literal::U32(word)))
    }

    fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.append(Expression::Binary { op, left, right })
    }
}
