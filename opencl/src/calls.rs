//! The call graph.

use crate::error::{Position, Result, bail, refuse};
use crate::lexer::Name;
use crate::limits;
use std::collections::HashMap;

/// What the body of one function holds.
#[derive(Default)]
pub struct Summary {
    pub operations: usize,
    pub calls: Vec<(Name, Position)>,
}

/// A function with every call inlined.
#[derive(Clone, Copy)]
pub struct Inlined {
    operations: usize,
    depth: usize,
}

/// The kernel and every function that it can reach. It refuses what no driver could inline.
pub fn reached(
    functions: &HashMap<Name, Summary>,
    kernel: &Name,
    at: Position,
) -> Result<HashMap<Name, Inlined>> {
    let mut walk = Walk { functions, path: Vec::new(), done: HashMap::new() };
    if walk.visit(kernel, at)?.operations > limits::OPERATIONS {
        bail!(at, "`{kernel}` has more than {} operations, with its calls", limits::OPERATIONS);
    }
    Ok(walk.done)
}

struct Walk<'a> {
    functions: &'a HashMap<Name, Summary>,
    path: Vec<Name>,
    done: HashMap<Name, Inlined>,
}

impl Walk<'_> {
    fn visit(&mut self, name: &Name, at: Position) -> Result<Inlined> {
        let known = self.done.get(name).copied();
        if self.path.len() + known.map_or(0, |known| known.depth) > limits::CALL_NESTING {
            bail!(at, "calls are nested more than {} deep", limits::CALL_NESTING);
        } else if let Some(known) = known {
            return Ok(known);
        } else if self.path.contains(name) {
            refuse!(at, "recursion, as in this call to `{name}`,");
        }
        let Some(summary) = self.functions.get(name) else {
            bail!(at, "`{name}` is declared, but has no body");
        };
        let mut whole = Inlined { operations: summary.operations, depth: 0 };
        self.path.push(name.clone());
        for (callee, at) in &summary.calls {
            let part = self.visit(callee, *at)?;
            whole.operations = whole.operations.saturating_add(part.operations);
            whole.depth = whole.depth.max(part.depth + 1);
        }
        self.path.pop();
        self.done.insert(name.clone(), whole);
        Ok(whole)
    }
}
