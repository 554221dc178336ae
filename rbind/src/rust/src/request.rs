//! One op that R code asks for: its operands, which are uploaded only on demand, and its options.

use crate::kind::Kind;
use crate::object::{Object, Values};
use crate::operand::{Operand, Promotion, meeting_site};
use crate::placement::Site;
use crate::vector::Vector;
use anygpu::{Array, Error, ErrorKind, Result};
use extendr_api::prelude::{List, Robj};

pub struct Request<'a> {
    pub op: &'a str,
    pub operands: Vec<Operand<'a>>,
    pub site: Site,
    /// R code has checked these.
    options: &'a List,
}

/// What a rule makes of a request.
pub enum Answer {
    LeftToBase,
    One(Vector),
    Pair(Vector, Vector),
    /// A list.
    Several(Vec<Vector>),
}

impl From<Vector> for Answer {
    fn from(vector: Vector) -> Self {
        Self::One(vector)
    }
}

impl From<Option<Vector>> for Answer {
    fn from(vector: Option<Vector>) -> Self {
        vector.map_or(Self::LeftToBase, Self::One)
    }
}

pub fn unknown(what: &str) -> Error {
    Error::new(ErrorKind::Internal, format!("internal error: there is no `{what}` here"))
}

impl<'a> Request<'a> {
    pub fn new(op: &'a str, operands: &'a [Robj], options: &'a List) -> Result<Self> {
        let operands = operands.iter().map(Operand::new).collect::<Result<Vec<_>>>()?;
        let site = meeting_site(op, &operands.iter().collect::<Vec<_>>())?;
        Ok(Self { op, operands, site, options })
    }

    /// An operand in its own kind.
    pub fn operand(&self, position: usize) -> Result<Vector> {
        self.operand_as(position, self.operands[position].kind)
    }

    pub fn operand_as(&self, position: usize, kind: Kind) -> Result<Vector> {
        self.operands[position].on(self.site.device, kind)
    }

    /// An operand of R's indices, as the engine's. NA is out of any range.
    pub fn indices(&self, position: usize) -> Result<Array> {
        self.operand_as(position, Kind::INTEGER)?.array.sub(1)
    }

    /// How the first `count` operands meet. Any after them are indices.
    pub fn promotion(&self, count: usize) -> Promotion {
        Promotion::of(&self.operands[..count].iter().collect::<Vec<_>>())
    }

    /// The first `count` operands, in one kind.
    pub fn operands_as(&self, count: usize, kind: Kind) -> Result<Vec<Vector>> {
        (0..count).map(|position| self.operand_as(position, kind)).collect()
    }

    /// All the operands in one kind, recycled to the shape of the first of the longest.
    pub fn recycled(&self, kind: Kind) -> Result<Vec<Vector>> {
        let operands = self.operands_as(self.operands.len(), kind)?;
        operands.iter().map(|operand| operand.recycled(self.longest_shape())).collect()
    }

    pub fn longest_shape(&self) -> &[usize] {
        let longest = self.operands.iter().rev().max_by_key(|operand| operand.len);
        longest.map_or(&[], |operand| &operand.shape)
    }

    pub fn option(&self, name: &str) -> Result<Robj> {
        let found = self.options.iter().find(|(key, _)| *key == name);
        found.map(|(_, value)| value).ok_or_else(|| unknown(name))
    }

    pub fn text(&self, name: &str) -> Result<String> {
        self.option(name)?.as_str().map(str::to_owned).ok_or_else(|| unknown(name))
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        let option = self.option(name)?;
        match Object::of(&option).map(|object| object.values()).transpose()? {
            Some(Values::Integers(values)) => Ok(values.iter().map(|&x| x.into()).collect()),
            Some(Values::Doubles(values)) => Ok(values.into_owned()),
            _ => Err(unknown(name)),
        }
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        self.numbers(name)?.first().copied().ok_or_else(|| unknown(name))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.number(name)? != 0.0)
    }

    pub fn count(&self, name: &str) -> Result<usize> {
        Ok(self.number(name)? as usize)
    }

    /// An option with a count for each axis, in the engine's order.
    pub fn extents(&self, name: &str) -> Result<Vec<usize>> {
        Ok(self.numbers(name)?.iter().rev().map(|&count| count as usize).collect())
    }

    /// The engine's axes of the first operand, in its order, for R's in R's.
    pub fn axes(&self, name: &str) -> Result<Vec<usize>> {
        let rank = self.operands[0].shape.len();
        Ok(self.extents(name)?.iter().map(|axis| rank - axis).collect())
    }

    pub fn axis(&self) -> Result<usize> {
        Ok(self.operands[0].shape.len() - self.count("axis")?)
    }
}
