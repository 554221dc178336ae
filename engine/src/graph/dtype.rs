//! Element types, and single values of them.

use crate::error::{Error, error};
use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// `true` or `false`.
    Bool,
    /// A 32-bit integer. Arithmetic wraps.
    I32,
    /// An IEEE 754 single.
    F32,
    /// An IEEE 754 double.
    F64,
}

impl DType {
    /// In promotion order.
    const ALL: [Self; 4] = [Self::Bool, Self::I32, Self::F32, Self::F64];

    /// The name that [`FromStr`] takes: `"bool"`, `"i32"`, `"f32"` or `"f64"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// Whether this is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// The dtype in which arrays of these two dtypes meet: the later of bool, i32, f32 and f64.
    pub fn promote(self, other: Self) -> Self {
        Self::ALL[(self as usize).max(other as usize)]
    }

    /// Bytes an element takes on a device, where a bool is a whole word.
    pub(crate) fn width(self) -> usize {
        if self == Self::F64 { 8 } else { 4 }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|dtype| dtype.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            error!(DType, "unknown dtype {name:?}; the dtypes are {known}")
        })
    }
}

/// One element as a device stores it, in the low bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scalar(pub u64);

impl Scalar {
    /// Converts as [`Array::cast`](crate::Array::cast) does.
    pub fn from_f64(value: f64, dtype: DType) -> Self {
        Self(match dtype {
            DType::Bool => u64::from(value != 0.0),
            DType::I32 => u64::from(value as i32 as u32),
            DType::F32 => u64::from((value as f32).to_bits()),
            DType::F64 => value.to_bits(),
        })
    }

    pub fn of<T: Element>(value: T) -> Self {
        let mut bytes = [0; 8];
        bytes[..T::DTYPE.width()].copy_from_slice(&T::to_device(&[value]));
        Self(u64::from_le_bytes(bytes))
    }

    pub fn to_f64(self, dtype: DType) -> f64 {
        match dtype {
            DType::Bool | DType::I32 => f64::from(self.0 as i32),
            DType::F32 => f64::from(f32::from_bits(self.0 as u32)),
            DType::F64 => f64::from_bits(self.0),
        }
    }
}

/// A Rust type that arrays can hold: `bool`, `i32`, `f32` or `f64`.
pub trait Element: Copy + Default + Send + Sync + 'static + sealed::Stored {
    /// The dtype of an array of this type.
    const DTYPE: DType;
}

mod sealed {
    pub trait Stored: Sized {
        fn to_device(values: &[Self]) -> super::Cow<'_, [u8]>;
        fn from_device(bytes: &[u8], values: &mut [Self]);
    }
}

macro_rules! numeric_element {
    ($($type:ty => $dtype:ident),*) => {$(
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }

        impl sealed::Stored for $type {
            fn to_device(values: &[Self]) -> Cow<'_, [u8]> {
                Cow::Borrowed(bytemuck::cast_slice(values))
            }

            fn from_device(bytes: &[u8], values: &mut [Self]) {
                bytemuck::cast_slice_mut(values).copy_from_slice(bytes);
            }
        }
    )*};
}

numeric_element!(i32 => I32, f32 => F32, f64 => F64);

impl Element for bool {
    const DTYPE: DType = DType::Bool;
}

impl sealed::Stored for bool {
    fn to_device(values: &[Self]) -> Cow<'_, [u8]> {
        values.iter().flat_map(|&value| u32::from(value).to_le_bytes()).collect()
    }

    fn from_device(bytes: &[u8], values: &mut [Self]) {
        for (value, word) in values.iter_mut().zip(bytes.chunks_exact(4)) {
            *value = word != [0; 4];
        }
    }
}
