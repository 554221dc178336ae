//! Values in R's memory, and their way to and from a device.

use crate::object::{Values, collect};
use crate::vector::{Kind, NA_DOUBLE, NA_INTEGER, NA_SINGLE, Vector, is_na_payload};
use anygpu::{Array, Device, Element, Result};

fn narrow(x: f64) -> f32 {
    if x.is_nan() && is_na_payload(x.to_bits()) { NA_SINGLE } else { x as f32 }
}

fn widen(x: f32) -> f64 {
    if x.is_nan() && is_na_payload(x.to_bits().into()) { NA_DOUBLE } else { x.into() }
}

impl Values<'_> {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Integers(values) => bytemuck::cast_slice(values),
            Self::Doubles(values) => bytemuck::cast_slice(values),
        }
    }

    pub fn fit_singles(&self) -> bool {
        matches!(self, Self::Doubles(values) if values.iter().all(|&x| x.is_nan() || widen(narrow(x)) == x))
    }

    /// Converts on the host, so that a scalar stays a scalar and a device needs no f64 to take f32.
    pub fn upload(&self, kind: Kind, shape: &[usize], device: Device) -> Result<Vector> {
        let array = match (self, kind) {
            (Self::Integers(values), Kind::Integer) => Array::from_slice(values, shape, device),
            (Self::Doubles(values), Kind::Double) => Array::from_slice(values, shape, device),
            (_, Kind::Double) => self.upload_as(shape, device, |x| x),
            (_, Kind::Single) => self.upload_as(shape, device, narrow),
            (_, Kind::Integer) => self.upload_as(shape, device, |x| {
                if x.abs() < 2_147_483_648.0 { x as i32 } else { NA_INTEGER }
            }),
            (_, Kind::Logical) => self.upload_as(shape, device, |x| {
                if x.is_nan() { NA_INTEGER } else { i32::from(x != 0.0) }
            }),
        };
        Ok(Vector::new(array?, kind))
    }

    fn upload_as<T: Element>(
        &self,
        shape: &[usize],
        device: Device,
        convert: impl Fn(f64) -> T,
    ) -> Result<Array> {
        let converted = match self {
            Self::Doubles(values) => collect(values.iter().map(|&x| convert(x))),
            Self::Integers(values) => collect(
                values.iter().map(|&x| convert(if x == NA_INTEGER { NA_DOUBLE } else { x.into() })),
            ),
        };
        Array::from_slice(&converted?, shape, device)
    }
}

/// Fills R's memory for a vector of this type and length.
pub fn download(vector: &Vector, bytes: &mut [u8]) -> Result<()> {
    if bytes.is_empty() {
        return Ok(());
    }
    match vector.kind {
        Kind::Logical | Kind::Integer => {
            vector.array.read_into::<i32>(bytemuck::cast_slice_mut(bytes))
        }
        Kind::Double => vector.array.read_into::<f64>(bytemuck::cast_slice_mut(bytes)),
        Kind::Single => {
            // The singles land in the second half, and are widened from the front.
            let words: &mut [f32] = bytemuck::cast_slice_mut(bytes);
            let len = words.len() / 2;
            vector.array.read_into(&mut words[len..])?;
            for n in 0..len {
                let double: [f32; 2] = bytemuck::cast(widen(words[len + n]));
                words[2 * n..][..2].copy_from_slice(&double);
            }
            Ok(())
        }
    }
}
