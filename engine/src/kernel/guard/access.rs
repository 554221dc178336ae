//! The code for one checked access to an array.

use super::{NOWHERE, Rewriter};
use crate::error::Result;
use crate::kernel::places::{Array, Index, Value};
use naga::proc::TypeResolution;
use naga::{
    BinaryOperator, Block, Expression, Handle, Literal, LocalVariable, MathFunction, Scalar,
    Statement, Type, TypeInner,
};

impl Rewriter<'_> {
    /// Does `access` to a place if it is in range. Its result, of the type of `old`, is else zero.
    pub(super) fn guarded(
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
        let (index, ty) = (self.unsigned(item[0])?, old.map(|old| self.type_of(old)));
        // The struct that a compare-exchange gives has no name in WGSL, so no variable can hold it whole.
        let parts: Vec<_> = match ty.map(|ty| &self.types[ty].inner) {
            Some(TypeInner::Struct { members, .. }) => {
                members.iter().map(|member| member.ty).collect()
            }
            _ => ty.into_iter().collect(),
        };
        let held: Vec<_> = parts.into_iter().map(|ty| self.zeroed_variable(ty)).collect();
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
                let Some(base) = access(this, pointer) else { return Ok(()) };
                for (&pointer, index) in held.iter().zip(0..) {
                    let value = if held.len() > 1 {
                        this.append(Expression::AccessIndex { base, index })
                    } else {
                        base
                    };
                    this.block.push(Statement::Store { pointer, value }, NOWHERE);
                }
                Ok(())
            })?;
            self.block.push(Statement::If { condition, accept, reject: Block::new() }, NOWHERE);
        }
        let components: Vec<_> =
            held.into_iter().map(|pointer| self.append(Expression::Load { pointer })).collect();
        Ok(ty.map(|ty| match components[..] {
            [whole] => whole,
            _ => self.append(Expression::Compose { ty, components }),
        }))
    }

    fn type_of(&mut self, old: Value) -> Handle<Type> {
        match self.info[old].ty.clone() {
            TypeResolution::Handle(ty) => ty,
            TypeResolution::Value(inner) => self.types.insert(Type { name: None, inner }, NOWHERE),
        }
    }

    /// A pointer to a new variable. In a loop it is zeroed each time.
    fn zeroed_variable(&mut self, ty: Handle<Type>) -> Value {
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

    pub(super) fn items(&mut self, array: &Array) -> Option<Value> {
        let len = self.param(array.len?);
        if array.lanes == 1 {
            return Some(len);
        }
        let shift = self.word(array.lanes.ilog2());
        Some(self.binary(BinaryOperator::ShiftRight, len, shift))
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
