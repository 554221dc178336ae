//! 64-bit integers as decimal strings: the exact way in and out.

use crate::handle::wrap;
use crate::kind::Kind;
use crate::operand::Operand;
use crate::placement::Site;
use crate::session::call;
use crate::vector::{Vector, does_not_fit};
use anygpu::{Array, DType, Device, Element, Result};
use extendr_api::prelude::{Robj, extendr, extendr_module};
use std::str::FromStr;

fn parsed<T: Element + FromStr>(texts: &[String], device: Device) -> Result<Array> {
    let parse = |text: &String| {
        text.trim().parse().map_err(|_| does_not_fit(&format!("{text:?}"), Kind(T::DTYPE)))
    };
    let values = texts.iter().map(parse).collect::<Result<Vec<T>>>()?;
    Array::from_slice(&values, &[values.len()], device)
}

fn written<T: Element + ToString>(array: &Array) -> Result<Robj> {
    Ok(array.to_vec::<T>()?.iter().map(T::to_string).collect::<Vec<_>>().into())
}

/// `dtype` is i64 or u64.
#[extendr]
fn from_text(texts: Vec<String>, dtype: &str, device: Option<&str>) -> Robj {
    call(|| {
        let kind = Kind::named(dtype)?;
        let site = Site::chosen(device.unwrap_or("default"), kind)?;
        let parse = if kind.0 == DType::U64 { parsed::<u64> } else { parsed::<i64> };
        wrap(Vector::of(parse(&texts, site.device)?)?, site, false)
    })
}

/// `x` is i64 or u64.
#[extendr]
fn to_text(x: Robj) -> Robj {
    call(|| {
        let array = Operand::new(&x)?.alone()?.array;
        if array.dtype() == DType::U64 { written::<u64>(&array) } else { written::<i64>(&array) }
    })
}

#[extendr]
fn fits_doubles(x: Robj) -> Robj {
    call(|| {
        let x = Operand::new(&x)?;
        Ok((!x.kind.is_long_integer() || x.alone()?.fits_doubles()?).into())
    })
}

extendr_module! {
    mod text;
    fn from_text;
    fn to_text;
    fn fits_doubles;
}
