//! The `.Call`s that save and load. R's `x[i, j]` is the file's `a[i-1, j-1]`.

use crate::handle::wrap;
use crate::kind::{Kind, NA_INTEGER};
use crate::operand::Operand;
use crate::placement::Site;
use crate::session::call;
use crate::vector::Vector;
use crate::wait::happens;
use anygpu::{Array, DType, Device, Error, ErrorKind, Result};
use extendr_api::prelude::{List, Robj, extendr, extendr_module};

fn for_file(name: &str, x: &Robj) -> Result<Array> {
    let x = Operand::new(x)?;
    // Plain values need not visit a GPU.
    let x = if x.object.has_class { x.alone() } else { x.on(Device::cpu(), x.kind) }?;
    if matches!(x.kind, Kind::LOGICAL | Kind::INTEGER) && happens(&x.is_missing()?)? {
        let message =
            format!("{name:?} has an NA, and a file's {} has none; cast to f64", x.kind.0);
        return Err(Error::new(ErrorKind::Value, message));
    }
    Ok(x.array.cast(x.kind.0)?.transpose())
}

fn from_file(array: &Array, device: &str) -> Result<Robj> {
    // To R the least i32 is NA.
    let needs_widening = array.dtype() == DType::I32 && happens(&array.eq(NA_INTEGER)?)?;
    let array = if needs_widening { array.cast(DType::I64)? } else { array.clone() };
    let site = Site::chosen(device, Kind(array.dtype()))?;
    wrap(Vector::of(array.transpose().to_device(site.device)?)?, site, array.rank() > 1)
}

#[extendr]
fn save(path: &str, names: Vec<String>, arrays: List) -> Robj {
    call(|| {
        let arrays = names.iter().zip(arrays.values()).map(|(name, x)| for_file(name, &x));
        let arrays = arrays.collect::<Result<Vec<_>>>()?;
        let named: Vec<_> = names.iter().map(String::as_str).zip(&arrays).collect();
        Ok(anygpu::save(path, &named)?.into())
    })
}

#[extendr]
fn load(path: &str, device: &str) -> Robj {
    call(|| {
        let arrays = anygpu::load(path, Site::chosen(device, Kind::DOUBLE)?.device)?;
        // R's strings end at a zero byte.
        let names = arrays.iter().map(|(name, _)| name.replace('\0', "\\0")).collect::<Vec<_>>();
        let values = arrays.iter().map(|(_, array)| from_file(array, device));
        let values = List::from_values(values.collect::<Result<Vec<_>>>()?);
        Ok(List::from_pairs([("names", Robj::from(names)), ("arrays", values.into())]).into())
    })
}

extendr_module! {
    mod files;
    fn save;
    fn load;
}
