//! Dtypes as R sees them.

use anygpu::{Array, DType, Device, Result};

pub const NA_INTEGER: i32 = i32::MIN;
/// What tells R's NA from any other NaN.
pub const NA_PAYLOAD: u32 = 1954;
pub const NA_DOUBLE: f64 = f64::from_bits(0x7ff0_0000_0000_0000 | NA_PAYLOAD as u64);
pub const NA_SINGLE: f32 = f32::from_bits(0x7fc0_0000 | NA_PAYLOAD);
/// A double holds every integer up to this.
pub const MAX_EXACT: i64 = 1 << 53;

/// R's types of vector, by the numbers that its C API gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RType {
    Logical = 10,
    Integer = 13,
    Double = 14,
    Complex = 15,
}

impl RType {
    pub const ALL: [Self; 4] = [Self::Logical, Self::Integer, Self::Double, Self::Complex];

    /// The kind of a plain vector.
    pub fn kind(self) -> Kind {
        match self {
            Self::Logical => Kind::LOGICAL,
            Self::Integer => Kind::INTEGER,
            Self::Double => Kind::DOUBLE,
            Self::Complex => Kind::COMPLEX,
        }
    }

    /// Bytes for each element in R's memory.
    pub fn width(self) -> usize {
        self.kind().storage().width()
    }
}

/// The dtype that an R user sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(pub DType);

impl Kind {
    pub const LOGICAL: Self = Self(DType::Bool);
    pub const INTEGER: Self = Self(DType::I32);
    pub const DOUBLE: Self = Self(DType::F64);
    pub const COMPLEX: Self = Self(DType::C128);

    pub fn named(name: &str) -> Result<Self> {
        name.parse().map(Self)
    }

    /// A logical can be NA, so it is stored as R stores it.
    pub fn storage(self) -> DType {
        self.number().0
    }

    /// The narrowest that holds the values.
    pub fn r_type(self) -> RType {
        match self.0 {
            DType::Bool => RType::Logical,
            dtype if dtype.is_complex() => RType::Complex,
            dtype if dtype.promote(DType::I32) == DType::I32 => RType::Integer,
            _ => RType::Double,
        }
    }

    pub fn is_complex(self) -> bool {
        self.0.is_complex()
    }

    /// Float or complex.
    pub fn is_floating(self) -> bool {
        self.0.is_float() || self.is_complex()
    }

    /// An integer dtype other than R's own. It has no NA, and its arithmetic wraps.
    pub fn is_machine_integer(self) -> bool {
        self.0.is_integer() && self != Self::INTEGER
    }

    /// Whether a double cannot hold all of its values.
    pub fn is_long_integer(self) -> bool {
        matches!(self.0, DType::I64 | DType::U64)
    }

    /// The least value of an integer kind, and one more than the greatest.
    pub fn bounds(self) -> (f64, f64) {
        let count = 256f64.powi(self.0.width() as i32);
        if self.0.is_unsigned() { (0.0, count) } else { (-count / 2.0, count / 2.0) }
    }

    pub fn promote(self, other: Self) -> Self {
        Self(self.0.promote(other.0))
    }

    /// The kind in which R does arithmetic on this one.
    pub fn number(self) -> Self {
        if self == Self::LOGICAL { Self::INTEGER } else { self }
    }

    /// The kind in which R does floating-point work on this one.
    pub fn floating(self) -> Self {
        if self.is_floating() { self } else { Self::DOUBLE }
    }

    /// The kind in which to do several steps of floating-point work. Halves lack the range.
    pub fn widened(self) -> Self {
        self.floating().promote(Self(DType::F32))
    }

    /// The kind of a product. R's is a double, which would round a 64-bit integer.
    pub fn product(self) -> Self {
        if self.is_long_integer() { self } else { self.floating() }
    }

    /// The kind of a sum. Narrow integers would soon wrap.
    pub fn total(self) -> Self {
        if self.is_long_integer() { self } else { self.promote(Self::INTEGER) }
    }

    /// Halves have no room for NA's payload, and make do with NaN.
    pub fn na(self, device: Device) -> Result<Array> {
        match self.storage().part() {
            DType::I32 => Array::from_slice(&[NA_INTEGER], &[], device),
            DType::F64 => Array::from_slice(&[NA_DOUBLE], &[], device),
            _ => Array::from_slice(&[NA_SINGLE], &[], device),
        }?
        .cast(self.storage())
    }
}
