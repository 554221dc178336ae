//! Declarations of variables and arrays.

use super::types::{self, Type};
use super::{Lowering, Place};
use crate::constant::Constant;
use crate::error::{Position, Result, bail, refuse};
use crate::limits;
use crate::memory::{Access, Array};
use crate::scalar::Scalar;
use crate::syntax::{Declaration, Expr, Initializer, Space};
use crate::value::{Number, Pointee, Pointer, Value};
use std::iter::Peekable;
use std::slice::Iter;

impl Lowering<'_> {
    pub fn variable(&mut self, declaration: &Declaration, is_in_section: bool) -> Result<()> {
        let Declaration { at, ty, extents, initializer, name } = declaration;
        let is_in_file = self.scopes.len() == 1;
        let space = if ty.is_pointer { None } else { ty.space };
        let is_constant = space == Some(Space::Constant) || (is_in_file && ty.is_const);
        match space {
            _ if is_in_file && ty.is_pointer => refuse!(at, "a pointer outside a function"),
            _ if is_in_file && !is_constant => {
                refuse!(at, "a variable outside a function that is not `constant`")
            }
            _ if is_constant && initializer.is_none() => bail!(at, "`{name}` needs a value"),
            Some(Space::Global) if !is_constant => bail!(at, "only a pointer can be `global` here"),
            Some(Space::Local) if !self.is_kernel => {
                bail!(at, "only a kernel can declare `local` memory")
            }
            Some(Space::Local) if initializer.is_some() => {
                bail!(at, "a `local` variable cannot have an initializer")
            }
            _ => {}
        }
        if !extents.is_empty() || space == Some(Space::Local) {
            let space = if is_constant { Space::Constant } else { space.unwrap_or(Space::Private) };
            return self.array(declaration, space);
        }
        let ty = self.type_of(ty, *at)?;
        let mut value = None;
        if let Some(initializer) = initializer {
            let expr = lone(initializer)?;
            let given = self.value(expr)?;
            value = Some(self.assigned(&given, &ty, expr.at)?);
        }
        let is_known = matches!(value, Some(Value::Number(Number::Known(_))));
        if is_constant && !is_known {
            bail!(at, "the value of `{name}` must be a constant");
        }
        self.scalar_variable(declaration, ty, value, is_in_section && !is_known)
    }

    /// Also for a parameter. One that is never changed is only a name for its value, unless it
    /// `outlives_block`: is in scope beyond the WGSL block in which that value is computed.
    pub fn scalar_variable(
        &mut self,
        declaration: &Declaration,
        ty: Type,
        value: Option<Value>,
        outlives_block: bool,
    ) -> Result<()> {
        let Declaration { at, name, ty: written, extents, .. } = declaration;
        let is_const = match ty {
            Type::Pointer(..) => written.is_const_pointer && extents.is_empty(),
            Type::Number(_) => written.is_const || written.space == Some(Space::Constant),
        };
        let is_changed = !is_const && self.uses.assigned.contains(name);
        let place = match (ty, value) {
            (Type::Number(scalar), value) if self.uses.addressed.contains(name) => {
                let space = written
                    .space
                    .filter(|&space| space == Space::Constant)
                    .or(Some(Space::Private));
                let pointee = Pointee { scalar, extents: Vec::new(), space, is_const };
                let pointer = self.new_array(declaration, pointee, Space::Private, None)?;
                value.iter().try_for_each(|value| self.store(&pointer, value, *at).map(drop))?;
                Place::Memory(pointer)
            }
            (_, Some(value)) if !is_changed && !outlives_block => Place::Value(value),
            (ty, value) => {
                let wgsl_name = self.new_variable(name, ty.wgsl());
                value.iter().for_each(|value| self.line(format!("{wgsl_name} = {value};")));
                Place::Variable { wgsl_name, ty, is_const }
            }
        };
        self.declare(name, place, *at)
    }

    fn new_array(
        &mut self,
        declaration: &Declaration,
        pointee: Pointee,
        space: Space,
        values: Option<Vec<Constant>>,
    ) -> Result<Pointer> {
        let array = Array {
            at: declaration.at,
            name: declaration.name.clone(),
            // The second walk uses the first's arrays, and numbers its own names differently.
            wgsl_name: format!("array_{}", self.wgsl_name(&declaration.name)),
            scalar: pointee.scalar,
            space,
            len: Some(pointee.len()),
            values,
            access: Access::Read,
        };
        Ok(Pointer::start(pointee, self.lowered.flow.array(array)?))
    }

    fn array(&mut self, declaration: &Declaration, space: Space) -> Result<()> {
        let Declaration { at, name, ty, extents, initializer } = declaration;
        let is_open = matches!((extents.first(), initializer), (Some(None), Some(_)));
        if !is_open && matches!(extents.first(), Some(None)) {
            bail!(at, "`{name}` needs a size or an initializer");
        }
        let mut extents = self.extents(&extents[usize::from(is_open)..], *at)?;
        let row_len = types::pointee(ty, extents.clone(), *at)?.len();
        let mut elements = Vec::new();
        match initializer {
            Some(Initializer::List(_, items)) => {
                let (count, rows) =
                    if is_open { (u32::MAX, &extents[..]) } else { (extents[0], &extents[1..]) };
                fill_whole(items, count, rows, 0, &mut elements)?;
            }
            Some(Initializer::Value(expr)) => bail!(expr.at, "an array's initializer needs braces"),
            None => {}
        }
        if is_open {
            let rows = elements.last().map_or(1, |(last, _)| last / u64::from(row_len) + 1);
            extents.insert(0, rows.try_into().unwrap_or(u32::MAX));
        }
        let mut pointee = types::pointee(ty, extents, *at)?;
        pointee.space = ty.space.or((space == Space::Private).then_some(space));
        let values = self.initial_values(&elements, pointee.scalar)?;
        let pointer = if space == Space::Constant {
            let table = self.table(&values, &pointee, *at)?;
            self.new_array(declaration, pointee, space, Some(table))?
        } else {
            let pointer = self.new_array(declaration, pointee, space, None)?;
            if initializer.is_some() {
                self.initialize(&pointer, values, *at);
            }
            pointer
        };
        self.declare(name, Place::Memory(pointer), *at)
    }

    fn initial_values(
        &mut self,
        elements: &[(u64, &Expr)],
        ty: Scalar,
    ) -> Result<Vec<(u32, Number)>> {
        let value = |&(offset, expr): &(u64, &Expr)| Ok((offset as u32, self.number(expr)?.to(ty)));
        elements.iter().map(value).collect()
    }

    fn table(
        &mut self,
        values: &[(u32, Number)],
        array: &Pointee,
        at: Position,
    ) -> Result<Vec<Constant>> {
        self.table_elements += array.len();
        if self.table_elements > limits::ARRAY_ELEMENTS {
            bail!(
                at,
                "`constant` arrays have more than {} elements in all",
                limits::ARRAY_ELEMENTS
            );
        }
        let mut table = vec![Constant::truth(false).to(array.scalar); array.len() as usize];
        for (offset, value) in values {
            let Number::Known(value) = value else {
                bail!(at, "the elements of a `constant` array must be constants");
            };
            table[*offset as usize] = *value;
        }
        Ok(table)
    }

    fn initialize(&mut self, pointer: &Pointer, values: Vec<(u32, Number)>, at: Position) {
        let (element, len) = (pointer.pointee.scalar.register(), pointer.pointee.len());
        if values.len() < len as usize {
            let clear = |array: &Array| format!("{} = array<{element}, {len}>();", array.wgsl_name);
            self.in_its_array(pointer, Access::Write, at, clear);
        }
        for (offset, value) in values {
            let offset = Number::integer(Scalar::UInt, offset);
            self.in_its_array(pointer, Access::Write, at, |array| array.store(&offset, &value));
        }
    }
}

/// A scalar's initializer, which may have braces around it.
fn lone(initializer: &Initializer) -> Result<&Expr> {
    match initializer {
        Initializer::Value(expr) => Ok(expr),
        Initializer::List(at, items) => match &items[..] {
            [item] => lone(item),
            _ => bail!(at, "a scalar takes one value"),
        },
    }
}

/// Each expression with its offset, for `count` rows of the extents `rows` that begin at `start`.
fn fill_whole<'a>(
    items: &'a [Initializer],
    count: u32,
    rows: &[u32],
    start: u64,
    found: &mut Vec<(u64, &'a Expr)>,
) -> Result<()> {
    let mut items = items.iter().peekable();
    fill(&mut items, count, rows, start, found)?;
    match items.next() {
        Some(Initializer::List(at, _) | Initializer::Value(Expr { at, .. })) => {
            bail!(at, "the array has no room for this value")
        }
        None => Ok(()),
    }
}

/// A row with no braces of its own takes as many items as it needs.
fn fill<'a>(
    items: &mut Peekable<Iter<'a, Initializer>>,
    count: u32,
    rows: &[u32],
    start: u64,
    found: &mut Vec<(u64, &'a Expr)>,
) -> Result<()> {
    let row_len: u32 = rows.iter().product();
    for row in 0..u64::from(count) {
        let start = start + row * u64::from(row_len);
        match (items.peek().copied(), rows) {
            (None, _) => break,
            (Some(item), []) => found.push((start, lone(item)?)),
            (Some(Initializer::List(at, inner)), _) if inner.is_empty() => {
                refuse!(at, "an empty row")
            }
            (Some(Initializer::List(_, inner)), [count, rows @ ..]) => {
                fill_whole(inner, *count, rows, start, found)?
            }
            (Some(Initializer::Value(_)), [count, rows @ ..]) => {
                fill(items, *count, rows, start, found)?;
                continue;
            }
        }
        items.next();
    }
    Ok(())
}
