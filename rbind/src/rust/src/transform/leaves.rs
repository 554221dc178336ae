//! Lists of R's arrays, as the engine's and back.

use crate::handle::wrap;
use crate::kind::Kind;
use crate::object::Object;
use crate::operand::{Operand, meeting_site};
use crate::placement::Site;
use crate::request::unknown;
use crate::session::call;
use crate::vector::Vector;
use anygpu::{Array, Result};
use extendr_api::prelude::{Conversions, List, Robj, extendr, extendr_module};

#[derive(Clone)]
pub struct Leaves {
    pub arrays: Vec<Array>,
    /// All else that R knows of each.
    pub traits: Vec<(Kind, Site)>,
    /// Where they meet.
    pub site: Site,
}

pub fn elements(list: &Robj) -> Result<Vec<Robj>> {
    Ok(list.as_list().ok_or_else(|| unknown("list"))?.values().collect())
}

impl Leaves {
    /// The arguments of `op`, which may not be on two devices.
    pub fn of(op: &str, list: &Robj) -> Result<Self> {
        let elements = elements(list)?;
        let operands = elements.iter().map(Operand::new).collect::<Result<Vec<_>>>()?;
        Self::placed(&operands, meeting_site(op, &operands.iter().collect::<Vec<_>>())?)
    }

    /// Plain values go to `site`, and the others stay.
    pub fn as_they_are(list: &Robj, site: Site) -> Result<Self> {
        let elements = elements(list)?;
        Self::placed(&elements.iter().map(Operand::new).collect::<Result<Vec<_>>>()?, site)
    }

    fn placed(operands: &[Operand], site: Site) -> Result<Self> {
        let (mut arrays, mut traits) = (Vec::new(), Vec::new());
        for operand in operands {
            let own = match operand.object.has_class && operand.is_resident() {
                true => operand.home()?,
                false => {
                    Site { is_plain: !operand.object.has_class, ..site.for_result(operand.kind)? }
                }
            };
            arrays.push(operand.on(own.device, operand.kind)?.array);
            traits.push((operand.kind, own));
        }
        Ok(Self { arrays, traits, site })
    }

    pub fn push(&mut self, array: Array) {
        self.traits.push((Kind(array.dtype()), Site { is_plain: false, ..self.site }));
        self.arrays.push(array);
    }

    /// Other arrays, each with the traits of a leaf.
    pub fn wrapped(&self, arrays: &[Array]) -> Result<Robj> {
        wrap_each(arrays, self.traits.iter().copied())
    }

    /// The same for the results of a transform, which are never plain.
    pub fn results(&self, arrays: &[Array]) -> Result<Robj> {
        wrap_each(
            arrays,
            self.traits.iter().map(|&(kind, site)| (kind, Site { is_plain: false, ..site })),
        )
    }
}

fn wrap_each(arrays: &[Array], traits: impl Iterator<Item = (Kind, Site)>) -> Result<Robj> {
    let wrapped = |(array, (kind, site)): (&Array, (Kind, Site))| {
        wrap(
            Vector::new(array.clone(), kind),
            Site { device: array.device(), ..site },
            array.rank() > 1,
        )
    };
    Ok(List::from_values(arrays.iter().zip(traits).map(wrapped).collect::<Result<Vec<_>>>()?)
        .into())
}

/// R has no scalars, so a vector of one element stands for one.
pub fn as_scalars(arrays: &[Array]) -> Result<Vec<Array>> {
    arrays.iter().map(|x| if x.shape() == [1] { x.reshape(&[]) } else { Ok(x.clone()) }).collect()
}

#[extendr]
fn is_tracing() -> bool {
    anygpu::is_tracing()
}

#[extendr]
fn take_refusal() -> bool {
    crate::session::WAS_REFUSED.take()
}

/// Whether `x` has no values to read, or with `or_differentiated`, has a derivative to lose.
#[extendr]
fn is_traced(x: Robj, or_differentiated: bool) -> bool {
    let resident = Object::of(&x).and_then(|x| crate::handle::resident(&x).ok()?);
    resident.is_some_and(|(x, _)| {
        if or_differentiated { x.array.is_traced() } else { x.array.is_symbolic() }
    })
}

#[extendr]
fn place_together(leaves: Robj) -> Robj {
    call(|| {
        let elements = elements(&leaves)?;
        let operands = elements.iter().map(Operand::new).collect::<Result<Vec<_>>>()?;
        let operands: Vec<_> = operands.iter().collect();
        let site = Site { is_plain: false, ..meeting_site("as_gpu_arrays", &operands)? };
        let promotion = crate::operand::Promotion::of(&operands);
        let placed = |x: &&Operand| {
            let kind = if x.is_plain() { promotion.at_precision(x.kind) } else { x.kind };
            wrap(x.on(site.device, kind)?, site, x.has_dim)
        };
        Ok(List::from_values(operands.iter().map(placed).collect::<Result<Vec<_>>>()?).into())
    })
}

extendr_module! {
    mod leaves;
    fn is_tracing;
    fn take_refusal;
    fn is_traced;
    fn place_together;
}
