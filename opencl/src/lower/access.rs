//! Reading and writing variables and memory.

use super::types::Type;
use super::{Lowering, Place};
use crate::error::{Position, Result, bail};
use crate::memory::{Access, Array};
use crate::value::{Number, Pointer, Value};

impl Lowering<'_> {
    pub fn read(&mut self, place: &Place, at: Position) -> Value {
        match place {
            Place::Value(value) => value.clone(),
            Place::Variable { wgsl_name, ty, .. } => ty.value(&self.evaluated(wgsl_name)),
            Place::Memory(pointer) if pointer.pointee.extents.is_empty() => {
                let load = |array: &Array| array.load(&pointer.offset).to_string();
                Value::Number(self.fetch(pointer, Access::Read, at, load))
            }
            // An array stands for a pointer to its first row.
            Place::Memory(pointer) => {
                let mut first = pointer.clone();
                first.pointee.extents.remove(0);
                Value::Pointer(first)
            }
        }
    }

    /// Gives the value as it was stored.
    pub fn write(&mut self, place: &Place, value: &Value, at: Position) -> Result<Value> {
        match place {
            Place::Variable { wgsl_name, ty, is_const: false } => {
                let value = self.assigned(value, ty, at)?;
                self.line(format!("{wgsl_name} = {value};"));
                Ok(value)
            }
            Place::Memory(pointer) if !pointer.pointee.extents.is_empty() => {
                bail!(at, "a whole array cannot be assigned")
            }
            Place::Memory(pointer) if !pointer.pointee.is_const => self.store(pointer, value, at),
            _ => bail!(at, "this cannot be changed: it is constant, or is not a variable"),
        }
    }

    pub fn store(&mut self, pointer: &Pointer, value: &Value, at: Position) -> Result<Value> {
        let value = self.assigned(value, &Type::Number(pointer.pointee.scalar), at)?;
        let number = self.as_number(value.clone(), at)?;
        self.in_its_array(pointer, Access::Write, at, |array| {
            array.store(&pointer.offset, &number)
        });
        Ok(value)
    }

    /// The value of an expression on the array that `pointer` points into.
    pub fn fetch(
        &mut self,
        pointer: &Pointer,
        access: Access,
        at: Position,
        code: impl Fn(&Array) -> String,
    ) -> Number {
        let (ty, memory) = (pointer.pointee.scalar, self.memory);
        if let [(_, only)] = memory.targets(pointer.node).collect::<Vec<_>>()[..] {
            self.lowered.flow.access(pointer.node, access, at);
            return self.computed(ty, code(only));
        }
        let result = self.new_variable("fetched", ty.register());
        self.in_its_array(pointer, access, at, |array| format!("{result} = {};", code(array)));
        self.computed(ty, result)
    }

    /// Runs a statement on the array that `pointer` points into. If it may be one of several, the
    /// choice is made at run time.
    pub fn in_its_array(
        &mut self,
        pointer: &Pointer,
        access: Access,
        at: Position,
        statement: impl Fn(&Array) -> String,
    ) {
        self.lowered.flow.access(pointer.node, access, at);
        let memory = self.memory;
        match &memory.targets(pointer.node).collect::<Vec<_>>()[..] {
            [] => self.line(";"),
            [(_, only)] => self.line(statement(only)),
            several => {
                for (node, array) in several {
                    self.line(format!(
                        "if {} == {node}u {{ {} }}",
                        pointer.array,
                        statement(array)
                    ));
                }
            }
        }
    }
}
