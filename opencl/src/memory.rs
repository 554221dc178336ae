//! The program's arrays, and which of them each pointer may point into.
//!
//! Pointers flow along assignments, arguments and results. No pointer is ever stored in an array, so
//! a pointer's targets are just the arrays from which its node can be reached.

use crate::constant::Constant;
use crate::error::{Position, Result, bail, refuse};
use crate::lexer::Name;
use crate::limits;
use crate::scalar::Scalar;
use crate::syntax::Space;
use crate::value::Number;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
    Atomic,
}

/// A buffer, an array, or a variable whose address is taken.
#[derive(Clone)]
pub struct Array {
    pub at: Position,
    pub name: Name,
    pub wgsl_name: String,
    pub scalar: Scalar,
    pub space: Space,
    /// `None` for a buffer.
    pub len: Option<u32>,
    /// Those of a table that the source gives.
    pub values: Option<Vec<Constant>>,
    /// The strongest that anything makes.
    pub access: Access,
}

struct Node {
    at: Position,
    sources: Vec<usize>,
    strongest: Option<(Access, Position)>,
}

/// Node 0 is the null pointer.
#[derive(Default)]
pub struct Flow {
    nodes: BTreeMap<usize, Node>,
    arrays: BTreeMap<usize, Array>,
}

#[derive(Default)]
pub struct Memory {
    /// By node.
    pub arrays: BTreeMap<usize, Array>,
    targets: BTreeMap<usize, Vec<usize>>,
}

impl Flow {
    pub fn node(&mut self, at: Position) -> Result<usize> {
        if self.nodes.len() == limits::POINTERS {
            bail!(at, "the source has more than {} arrays and pointers", limits::POINTERS);
        }
        self.nodes.insert(self.nodes.len() + 1, Node { at, sources: Vec::new(), strongest: None });
        Ok(self.nodes.len())
    }

    pub fn array(&mut self, array: Array) -> Result<usize> {
        let node = self.node(array.at)?;
        self.arrays.insert(node, array);
        Ok(node)
    }

    pub fn connect(&mut self, from: usize, to: usize) {
        if let Some(node) = self.nodes.get_mut(&to).filter(|node| !node.sources.contains(&from)) {
            node.sources.push(from);
        }
    }

    pub fn access(&mut self, node: usize, access: Access, at: Position) {
        if let Some(node) = self.nodes.get_mut(&node)
            && node.strongest.is_none_or(|(known, _)| known < access)
        {
            node.strongest = Some((access, at));
        }
    }

    pub fn solve(mut self) -> Result<Memory> {
        let mut targets = BTreeMap::new();
        for (&start, node) in &self.nodes {
            let Some((access, at)) = node.strongest else { continue };
            let mut found = self.reaching(start);
            found.retain(|node| self.arrays.contains_key(node));
            if found.len() > limits::POINTER_TARGETS {
                bail!(node.at, "this may point into more than {} arrays", limits::POINTER_TARGETS);
            }
            for target in &found {
                self.arrays.get_mut(target).expect("only arrays were kept").allow(access, at)?;
            }
            targets.insert(start, found);
        }
        Ok(Memory { arrays: self.arrays, targets })
    }

    fn reaching(&self, start: usize) -> Vec<usize> {
        let (mut seen, mut unread) = (vec![false; self.nodes.len() + 1], vec![start]);
        while let Some(next) = unread.pop() {
            if !std::mem::replace(&mut seen[next], true) {
                unread.extend(self.nodes.get(&next).iter().flat_map(|node| &node.sources));
            }
        }
        (0..seen.len()).filter(|&node| seen[node]).collect()
    }
}

impl Memory {
    /// Each with its node.
    pub fn targets(&self, node: usize) -> impl Iterator<Item = (usize, &Array)> {
        self.targets.get(&node).into_iter().flatten().map(|target| (*target, &self.arrays[target]))
    }
}

impl Array {
    fn allow(&mut self, access: Access, at: Position) -> Result<()> {
        if access > Access::Read && self.space == Space::Constant {
            bail!(at, "this may write to `{}`, which is constant", self.name);
        } else if access == Access::Atomic && self.space == Space::Private {
            refuse!(at, "an atomic operation on the private variable `{}`", self.name);
        }
        self.access = self.access.max(access);
        Ok(())
    }

    /// The type of an element in WGSL. A buffer's narrow elements come widened, and a table's floats
    /// are their bits, since a WGSL constant must be finite.
    fn stored(&self) -> Scalar {
        match self.scalar {
            Scalar::Half if self.values.is_some() => Scalar::UInt,
            ty if ty.is_float() && self.values.is_some() => ty.unsigned(),
            ty if self.len.is_none() => ty.widened(),
            ty => ty,
        }
    }

    pub fn declaration(&self) -> String {
        let (name, mut element) = (&self.wgsl_name, self.stored().register().to_owned());
        if self.access == Access::Atomic {
            element = format!("atomic<{element}>");
        }
        match (self.len, &self.values) {
            (Some(len), Some(values)) => {
                let bits = |value: &Constant| match *value {
                    Constant::Float(Scalar::Double, x) => {
                        Number::integer(Scalar::ULong, x.to_bits())
                    }
                    Constant::Float(_, x) => Number::integer(Scalar::UInt, (x as f32).to_bits()),
                    integer => Number::Known(integer),
                };
                let values: Vec<_> = values.iter().map(|value| bits(value).to_string()).collect();
                format!("const {name} = array<{element}, {len}>({});", values.join(", "))
            }
            (Some(len), None) => {
                let space = if self.space == Space::Local { "workgroup" } else { "private" };
                format!("var<{space}> {name}: array<{element}, {len}>;")
            }
            (None, _) => {
                let mode = if self.access == Access::Read { "read" } else { "read_write" };
                format!("var<storage, {mode}> {name}: array<{element}>;")
            }
        }
    }

    pub fn element(&self, offset: &Number) -> String {
        // WGSL refuses a constant index that is out of range, even where it is never reached.
        let len = self.len.unwrap_or(limits::ARRAY_ELEMENTS);
        let is_outside = offset.known_integer().is_some_and(|offset| offset >= len.into());
        format!("{}[{offset}{}]", self.wgsl_name, if is_outside { " | opaque_zero" } else { "" })
    }

    pub fn load(&self, offset: &Number) -> Number {
        let (element, register) = (self.element(offset), self.scalar.register());
        match self.access {
            Access::Atomic => Number::computed(self.scalar, format!("atomicLoad(&{element})")),
            _ if self.values.is_some() && self.scalar.is_float() => {
                Number::computed(self.scalar, format!("cl_from_bits_{register}({element})"))
            }
            // The driver may know that it is 0, and then take any product with it for 0.
            _ if self.space == Space::Private && self.scalar.is_float() => {
                Number::computed(self.scalar, format!("rounded_{register}({element})"))
            }
            _ => Number::computed(self.stored(), element).to(self.scalar),
        }
    }

    pub fn store(&self, offset: &Number, value: &Number) -> String {
        let (element, value) = (self.element(offset), value.to(self.stored()));
        match self.access {
            Access::Atomic => format!("atomicStore(&{element}, {value});"),
            _ => format!("{element} = {value};"),
        }
    }
}
