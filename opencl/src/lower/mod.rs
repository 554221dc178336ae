//! Checks types and writes WGSL, in one walk of the tree.
//!
//! Each operation becomes a statement of its own, so effects keep C's order. The walk is made twice
//! for a kernel: the first finds where pointers point, and the second uses that.

mod access;
mod atomics;
mod body;
mod builtins;
mod expressions;
mod functions;
mod operators;
mod statements;
mod types;
mod variables;
mod work_items;

use crate::calls::Summary;
use crate::error::{Position, Result, bail};
use crate::lexer::Name;
use crate::memory::{Flow, Memory};
use crate::signature::{Launch, Signature};
use crate::syntax::{Item, Uses};
use crate::value::{Pointer, Value};
use body::Body;
use functions::Callee;
use std::collections::HashMap;
use types::Type;

/// What an expression stands for, before it is read.
#[derive(Clone)]
enum Place {
    /// Also a variable that is never changed.
    Value(Value),
    Variable {
        wgsl_name: String,
        ty: Type,
        is_const: bool,
    },
    Memory(Pointer),
}

/// The kernel for which a walk is made.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub name: &'a str,
    pub launch: &'a Launch,
    pub workgroup: [u32; 3],
    pub needs_whole_groups: bool,
    pub reaches: &'a dyn Fn(&str) -> bool,
}

/// What a walk gives.
#[derive(Default)]
pub struct Lowered {
    pub functions: String,
    pub flow: Flow,
    pub summaries: HashMap<Name, Summary>,
    pub kernels: Vec<Signature>,
    /// How many axes of the launch the code asks about.
    pub axes: usize,
    /// Whether it asks something whose answer a part of a workgroup would make wrong.
    pub needs_whole_groups: bool,
}

struct Lowering<'a> {
    entry: Option<Entry<'a>>,
    memory: &'a Memory,
    lowered: Lowered,
    scopes: Vec<HashMap<Name, Place>>,
    callees: HashMap<Name, Callee>,
    names: usize,
    table_elements: u32,

    // Of the function that is being walked.
    body: Body,
    uses: Uses,
    result: Option<Type>,
    is_kernel: bool,
    has_return: bool,
    may_break: bool,
    may_continue: bool,
}

/// With no entry, it checks every function.
pub fn lower(items: &[Item], entry: Option<Entry>, memory: &Memory) -> Result<Lowered> {
    let mut lowering = Lowering {
        entry,
        memory,
        lowered: Lowered::default(),
        scopes: vec![HashMap::new()],
        callees: HashMap::new(),
        names: 0,
        table_elements: 0,
        body: Body::default(),
        uses: Uses::default(),
        result: None,
        is_kernel: false,
        has_return: false,
        may_break: false,
        may_continue: false,
    };
    for item in items {
        match item {
            Item::Function(function) => lowering.function(function)?,
            Item::Variable(declaration) => lowering.variable(declaration, false)?,
        }
    }
    Ok(lowering.lowered)
}

impl Lowering<'_> {
    /// No name of the user's stands alone in WGSL, where it might be a keyword or hide something.
    fn wgsl_name(&mut self, name: &str) -> String {
        self.names += 1;
        format!("c{}_{name}", self.names)
    }

    fn declare(&mut self, name: &Name, place: Place, at: Position) -> Result<()> {
        let scope = self.scopes.last_mut().expect("the file's scope is open");
        if scope.insert(name.clone(), place).is_some() && !name.is_empty() {
            bail!(at, "`{name}` is declared twice");
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Option<&Place> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(HashMap::new());
        let result = inside(self);
        self.scopes.pop();
        result
    }
}
