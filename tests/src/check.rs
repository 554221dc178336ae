//! Moving the oracle's arrays to and from a device, and comparing.

use crate::oracle::Host;
use anygpu::{Array, DType, Device, Element, bf16, f16};

impl Host {
    pub fn on(&self, device: Device) -> Array {
        fn upload<T: Element>(host: &Host, device: Device, convert: fn(f64) -> T) -> Array {
            let values: Vec<T> = host.values.iter().map(|&x| convert(x)).collect();
            Array::from_slice(&values, &host.shape, device).unwrap()
        }
        match self.dtype {
            DType::Bool => upload(self, device, |x| x != 0.0),
            DType::I8 => upload(self, device, |x| x as i8),
            DType::I16 => upload(self, device, |x| x as i16),
            DType::I32 => upload(self, device, |x| x as i32),
            DType::I64 => upload(self, device, |x| x as i64),
            DType::U8 => upload(self, device, |x| x as u8),
            DType::U16 => upload(self, device, |x| x as u16),
            DType::U32 => upload(self, device, |x| x as u32),
            DType::U64 => upload(self, device, |x| x as u64),
            DType::F16 => upload(self, device, f16::from_f64),
            DType::BF16 => upload(self, device, bf16::from_f64),
            DType::F32 => upload(self, device, |x| x as f32),
            _ => upload(self, device, |x| x),
        }
    }

    pub fn read(array: &Array) -> Self {
        fn download<T: Element + Into<f64>>(array: &Array) -> Vec<f64> {
            array.to_vec::<T>().unwrap().into_iter().map(Into::into).collect()
        }
        let values = match array.dtype() {
            DType::Bool => download::<bool>(array),
            DType::I8 => download::<i8>(array),
            DType::I16 => download::<i16>(array),
            DType::I32 => download::<i32>(array),
            DType::I64 => array.to_vec::<i64>().unwrap().into_iter().map(|x| x as f64).collect(),
            DType::U8 => download::<u8>(array),
            DType::U16 => download::<u16>(array),
            DType::U32 => download::<u32>(array),
            DType::U64 => array.to_vec::<u64>().unwrap().into_iter().map(|x| x as f64).collect(),
            DType::F16 => download::<f16>(array),
            DType::BF16 => download::<bf16>(array),
            DType::F32 => download::<f32>(array),
            _ => download::<f64>(array),
        };
        Self { shape: array.shape().to_vec(), dtype: array.dtype(), values }
    }
}

pub fn epsilon(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => f16::EPSILON.into(),
        DType::BF16 => bf16::EPSILON.into(),
        DType::F32 => f64::from(f32::EPSILON),
        DType::F64 => f64::EPSILON,
        _ => 0.0,
    }
}

/// How many values of the dtype lie between two finite ones.
pub fn ulps_apart(a: f64, b: f64, dtype: DType) -> u64 {
    let rank = |x: f64| match dtype {
        DType::F32 => i64::from((x as f32).abs().to_bits()),
        _ => x.abs().to_bits() as i64,
    } * if x < 0.0 { -1 } else { 1 };
    rank(a).abs_diff(rank(b))
}

/// Shapes and dtypes must agree. So must NaN and infinities; `close` judges the other elements.
#[track_caller]
fn compare(what: &str, actual: &Array, expected: &Host, close: impl Fn(usize, f64, f64) -> bool) {
    assert_eq!((actual.shape(), actual.dtype()), (&*expected.shape, expected.dtype), "{what}");
    for (n, (&got, &want)) in Host::read(actual).values.iter().zip(&expected.values).enumerate() {
        let agree = match got.is_finite() && want.is_finite() {
            true => close(n, got, want),
            false => got == want || (got.is_nan() && want.is_nan()),
        };
        assert!(agree, "{what}: element {n} of {actual:?} is {got:e}, not {want:e}");
    }
}

/// The same bits, but for which NaN.
#[track_caller]
pub fn assert_same(what: &str, actual: &Array, expected: &Host) {
    compare(what, actual, expected, |_, got, want| got.to_bits() == want.to_bits());
}

#[track_caller]
pub fn assert_within_ulps(what: &str, actual: &Array, expected: &Host, ulps: u64) {
    compare(what, actual, expected, |_, got, want| match want == 0.0 && got == 0.0 {
        true => got.to_bits() == want.to_bits(),
        false => ulps_apart(got, want, expected.dtype) <= ulps,
    });
}

/// For sums: within `epsilons` of `scale`, the sum of the terms' sizes.
#[track_caller]
pub fn assert_near(what: &str, actual: &Array, expected: &Host, scale: &Host, epsilons: f64) {
    let tolerance = epsilons * epsilon(expected.dtype);
    compare(what, actual, expected, |n, got, want| {
        (got - want).abs() <= tolerance * scale.values[n]
    });
}

/// The same numbers, where the sign of a zero is left open.
#[track_caller]
pub fn assert_equal(what: &str, actual: &Array, expected: &Host) {
    compare(what, actual, expected, |_, got, want| got == want);
}
