//! An R vector on a device: an engine array with R's type and R's missing values.

use anygpu::{Array, DType, Device, Error, ErrorKind, Result};

pub const NA_INTEGER: i32 = i32::MIN;
/// What tells R's NA from any other NaN.
const NA_PAYLOAD: u32 = 1954;
pub const NA_DOUBLE: f64 = f64::from_bits(0x7ff0_0000_0000_0000 | NA_PAYLOAD as u64);
pub const NA_SINGLE: f32 = f32::from_bits(0x7fc0_0000 | NA_PAYLOAD);

/// In promotion order. To R, a single is a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Logical,
    Integer,
    Single,
    Double,
}

impl Kind {
    pub fn named(name: &str) -> Result<Self> {
        match name.parse()? {
            DType::Bool => Ok(Self::Logical),
            DType::I32 => Ok(Self::Integer),
            DType::F32 => Ok(Self::Single),
            DType::F64 => Ok(Self::Double),
            other => Err(Error::new(ErrorKind::DType, format!("R has no type for {other}"))),
        }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Logical { DType::Bool.name() } else { self.dtype().name() }
    }

    /// A logical can be NA, so it is stored as R stores it.
    pub fn dtype(self) -> DType {
        match self {
            Self::Logical | Self::Integer => DType::I32,
            Self::Single => DType::F32,
            Self::Double => DType::F64,
        }
    }

    /// Bytes for each element in R's own memory.
    pub fn host_width(self) -> usize {
        if self.is_float() { 8 } else { 4 }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Single
    }

    /// The kind in which R does floating-point work on this one.
    pub fn float(self) -> Self {
        if self.is_float() { self } else { Self::Double }
    }

    pub fn na(self, device: Device) -> Result<Array> {
        match self {
            Self::Logical | Self::Integer => Array::from_slice(&[NA_INTEGER], &[], device),
            Self::Single => Array::from_slice(&[NA_SINGLE], &[], device),
            Self::Double => Array::from_slice(&[NA_DOUBLE], &[], device),
        }
    }
}

/// R's `dim = c(a, b, c)` is the array's shape `[c, b, a]`.
#[derive(Clone)]
pub struct Vector {
    pub array: Array,
    pub kind: Kind,
}

pub fn is_na_payload(bits: u64) -> bool {
    bits as u32 & 0x3f_ffff == NA_PAYLOAD
}

impl Vector {
    pub fn new(array: Array, kind: Kind) -> Self {
        Self { array, kind }
    }

    /// A logical that is never NA.
    pub fn from_flags(flags: Array) -> Result<Self> {
        Ok(Self::new(flags.cast(DType::I32)?, Kind::Logical))
    }

    pub fn with(&self, array: Array) -> Self {
        Self::new(array, self.kind)
    }

    /// `is.na()`: NA or NaN.
    pub fn is_missing(&self) -> Result<Array> {
        if self.kind.is_float() { self.array.is_nan() } else { self.array.eq(NA_INTEGER) }
    }

    /// NA, and not any other NaN.
    pub fn is_na(&self) -> Result<Array> {
        match self.kind.is_float() {
            true => self.array.nan_payload()?.eq(NA_PAYLOAD as i32),
            false => self.is_missing(),
        }
    }

    pub fn na_where(&self, condition: &Array) -> Result<Self> {
        Ok(self.with(condition.select(self.kind.na(self.array.device())?, &self.array)?))
    }

    /// As `as.logical()`, `as.integer()` and `as.double()` convert.
    pub fn to(&self, kind: Kind) -> Result<Self> {
        let cast = || Ok::<_, Error>(Self::new(self.array.cast(kind.dtype())?, kind));
        match (self.kind, kind) {
            (from, to) if from == to => Ok(self.clone()),
            (Kind::Logical, Kind::Integer) => cast(),
            (_, Kind::Logical) => {
                Self::from_flags(self.array.ne(0)?)?.na_where(&self.is_missing()?)
            }
            (_, Kind::Integer) => cast()?.na_where(&self.array.abs()?.lt(2_147_483_648.0)?.not()?),
            _ => cast()?.na_where(&self.is_na()?),
        }
    }

    /// R's recycling: repeats the elements, or cuts them short, to fill a shape.
    pub fn recycled(&self, shape: &[usize]) -> Result<Self> {
        let (own, wanted) = (self.array.len(), shape.iter().product::<usize>());
        let array = match own {
            _ if own == wanted => self.array.reshape(shape)?,
            1 => self.array.reshape(&[])?.broadcast_to(shape)?,
            _ => {
                let rounds = wanted.div_ceil(own);
                let repeated = self.array.reshape(&[own])?.broadcast_to(&[rounds, own])?;
                match rounds * own == wanted {
                    true => repeated.reshape(shape)?,
                    false => {
                        repeated.reshape(&[rounds * own])?.slice(0, ..wanted)?.reshape(shape)?
                    }
                }
            }
        };
        Ok(self.with(array))
    }
}
