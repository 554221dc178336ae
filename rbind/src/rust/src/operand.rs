//! The arguments of a call: arrays that are on a device, and plain values that follow them there.

use crate::object::{Object, Values};
use crate::vector::{Kind, Vector};
use crate::{handle, session};
use anygpu::{Device, Error, ErrorKind, Result};
use extendr_api::Robj;

pub struct Operand<'a> {
    pub object: Object<'a>,
    resident: Option<Vector>,
    pub kind: Kind,
    /// From the attributes, which R may have changed since the array was made.
    pub shape: Vec<usize>,
    pub has_dim: bool,
    pub len: usize,
}

impl<'a> Operand<'a> {
    /// For an argument that R code has checked.
    pub fn new(x: &'a Robj) -> Result<Self> {
        let fault =
            || Error::new(ErrorKind::DType, "only logicals, integers and doubles go to a device");
        Self::of(Object::of(x).ok_or_else(fault)?)
    }

    pub fn of(object: Object<'a>) -> Result<Self> {
        let resident = handle::resident(&object)?;
        let kind = match &resident {
            Some(vector) => vector.kind,
            None if object.has_class && object.claims_singles && object.values()?.fit_singles() => {
                Kind::Single
            }
            None => object.kind,
        };
        let (has_dim, len) = (!object.dim.is_empty(), object.len);
        let shape = match has_dim {
            true => object.dim.iter().rev().map(|&extent| extent as usize).collect(),
            false => vec![len],
        };
        Ok(Self { object, resident, kind, shape, has_dim, len })
    }

    /// `None` for a value that may go anywhere.
    fn device(&self) -> Option<Device> {
        self.resident.as_ref().filter(|_| self.object.has_class).map(|vector| vector.array.device())
    }

    pub fn on(&self, device: Device, kind: Kind) -> Result<Vector> {
        let Some(vector) = &self.resident else {
            return self.object.values()?.upload(kind, &self.shape, device);
        };
        // The conversion happens on whichever side can hold both types.
        let vector = vector.with(vector.array.reshape(&self.shape)?);
        let vector = if device.supports(vector.kind.dtype()) { vector } else { vector.to(kind)? };
        vector.with(vector.array.to_device(device)?).to(kind)
    }

    /// Where it is, or else the default device.
    pub fn home(&self) -> Result<Device> {
        self.device().map_or_else(session::default_device, Ok)
    }

    /// At home, in its own kind.
    pub fn alone(&self) -> Result<Vector> {
        self.on(self.home()?, self.kind)
    }

    /// Whether it is the literal in `x^2`.
    pub fn is_plain_two(&self) -> bool {
        let is_two = |values| match values {
            Values::Integers(values) => *values == [2],
            Values::Doubles(values) => *values == [2.0],
        };
        self.resident.is_none() && self.len == 1 && self.object.values().is_ok_and(is_two)
    }
}

/// Where the operands of one call meet.
pub struct Meeting {
    pub device: Device,
    /// Plain doubles, and integers, take the float kind of the `gpu_array`s among them.
    pub float: Kind,
}

impl Meeting {
    pub fn of(op: &str, operands: &[&Operand]) -> Result<Self> {
        let mut devices = operands.iter().filter_map(|operand| operand.device());
        let device = devices.next().map_or_else(session::default_device, Ok)?;
        if let Some(other) = devices.find(|&other| other != device) {
            let message = format!(
                "`{op}`: the arrays are on two devices, {device} and {other}; move one with gpu(x, device = )"
            );
            return Err(Error::new(ErrorKind::Device, message));
        }
        let floats =
            operands.iter().filter(|operand| operand.object.has_class && operand.kind.is_float());
        Ok(Self { device, float: floats.map(|operand| operand.kind).max().unwrap_or(Kind::Double) })
    }

    /// The kind that an operand counts as here.
    pub fn kind(&self, operand: &Operand) -> Kind {
        if operand.kind.is_float() { self.float } else { operand.kind }
    }
}
