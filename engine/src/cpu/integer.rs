//! The integer ops, as `shaders/wgsl/scalar/integer.wgsl` has them.

use bytemuck::Pod;
use std::ops::{BitAnd, BitOr, BitXor, Not};

pub trait Integer:
    Pod
    + Ord
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    fn neg(self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// The quotient, rounded down, and its remainder. Both are 0 for a divisor of 0.
    fn floored_division(self, divisor: Self) -> (Self, Self);
    fn shift_left(self, count: Self) -> Self;
    fn shift_right(self, count: Self) -> Self;

    #[inline(always)]
    fn abs(self) -> Self {
        if self < Self::zeroed() { self.neg() } else { self }
    }
}

macro_rules! integers {
    ($($type:ident)*) => {$(
        impl Integer for $type {
            #[inline(always)]
            fn neg(self) -> Self {
                self.wrapping_neg()
            }

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn mul(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn floored_division(self, divisor: Self) -> (Self, Self) {
                let zero = Self::default();
                if divisor == zero {
                    return (zero, zero);
                }
                let (quotient, rest) = (self.wrapping_div(divisor), self.wrapping_rem(divisor));
                let rounded_up = rest != zero && (rest < zero) != (divisor < zero);
                if rounded_up { (quotient - 1, rest + divisor) } else { (quotient, rest) }
            }

            #[inline(always)]
            fn shift_left(self, count: Self) -> Self {
                if (count as u64) < Self::BITS.into() { self << count } else { 0 }
            }

            #[inline(always)]
            fn shift_right(self, count: Self) -> Self {
                if (count as u64) < Self::BITS.into() { self >> count } else { self >> (Self::BITS - 1) >> 1 }
            }
        }
    )*};
}

integers!(i32 u32 i64 u64);
