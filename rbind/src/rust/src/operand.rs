//! The arguments of a call: arrays that are on a device, and plain values that follow them there.

use crate::handle;
use crate::object::{Object, Values};
use crate::placement::Site;
use crate::vector::{Kind, Vector};
use anygpu::{Device, Error, ErrorKind, Result};
use extendr_api::Robj;

pub struct Operand<'a> {
    pub object: Object<'a>,
    resident: Option<Vector>,
    /// `None` for a value that may go anywhere.
    site: Option<Site>,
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
        let (resident, site) = handle::resident(&object)?.unzip();
        let site = site.filter(|_| object.has_class);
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
        Ok(Self { object, resident, site, kind, shape, has_dim, len })
    }

    pub fn on(&self, device: Device, kind: Kind) -> Result<Vector> {
        let Some(vector) = &self.resident else {
            return self.object.values()?.upload(kind, &self.shape, device);
        };
        vector.with(vector.array.reshape(&self.shape)?.to_device(device)?).to(kind)
    }

    /// Where it is, or else where such values go.
    pub fn home(&self) -> Result<Site> {
        self.home_as(self.kind)
    }

    /// The same, for values that are about to become of this kind.
    pub fn home_as(&self, kind: Kind) -> Result<Site> {
        self.site.map_or_else(|| Site::default_for(kind), Ok)
    }

    /// At home, in its own kind.
    pub fn alone(&self) -> Result<Vector> {
        self.on(self.home()?.device, self.kind)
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
    pub site: Site,
    /// Plain doubles, and integers, take the float kind of the `gpu_array`s among them.
    pub float: Kind,
}

impl Meeting {
    pub fn of(op: &str, operands: &[&Operand]) -> Result<Self> {
        let floats =
            operands.iter().filter(|operand| operand.object.has_class && operand.kind.is_float());
        let float = floats.map(|operand| operand.kind).max().unwrap_or(Kind::Double);

        // Arrays that the user placed decide. Failing those, the others do, if they agree.
        let sites = || operands.iter().filter_map(|operand| operand.site);
        let follows = sites().all(|site| site.follows);
        let mut deciding = sites().filter(|site| site.follows == follows);
        let first = deciding.next();
        let site = match (
            first,
            deciding.find(|other| first.is_some_and(|site| site.device != other.device)),
        ) {
            (Some(site), None) => site,
            (Some(Site { device, follows: false }), Some(Site { device: other, .. })) => {
                let message = format!(
                    "`{op}`: the arrays are on two devices, {device} and {other}; move one with gpu(x, device = )"
                );
                return Err(Error::new(ErrorKind::Device, message));
            }
            _ => Site::default_for(float)?,
        };
        Ok(Self { site, float })
    }

    /// The kind that an operand counts as here.
    pub fn kind(&self, operand: &Operand) -> Kind {
        if operand.kind.is_float() { self.float } else { operand.kind }
    }
}
