//! Operands that are weighted towards ties, cancellation, subnormals and overflow.

use fastrand::Rng;

const FRACTION: u64 = (1 << 52) - 1;

/// Few set bits, or long runs of them, make results that are exact or exactly half way.
fn pattern(rng: &mut Rng) -> u64 {
    let run = |rng: &mut Rng| (u64::MAX << rng.u32(..64)) >> rng.u32(..64);
    match rng.u8(..8) {
        0 => 0,
        1 => run(rng),
        2 => run(rng) ^ run(rng),
        3 => !(1 << rng.u32(..64)),
        4 => rng.u64(..) << rng.u32(..64),
        5 => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    }
}

fn with_exponent(field: i64, rng: &mut Rng) -> u64 {
    u64::from(rng.bool()) << 63 | (field.clamp(0, 2047) as u64) << 52 | pattern(rng) & FRACTION
}

fn field_of(bits: u64) -> i64 {
    (bits >> 52 & 0x7ff) as i64
}

fn double(rng: &mut Rng) -> u64 {
    let field = match rng.u8(..10) {
        0 => rng.i64(-3..4),
        1 => rng.i64(2043..2050),
        // Where f32 underflows and overflows.
        2 => 1023 + rng.choice([-150, -126, 127]).unwrap() + rng.i64(-3..4),
        3..7 => 1023 + rng.i64(-4..66),
        _ => rng.i64(0..2048),
    };
    with_exponent(field, rng)
}

/// Within a few units in the last place, and of either sign.
fn neighbour(value: f64, rng: &mut Rng) -> u64 {
    let distance = rng.i64(-2..=2) << rng.choice([0, 0, 0, 1, 10, 30]).unwrap();
    value.to_bits().wrapping_add_signed(distance) ^ u64::from(rng.bool()) << 63
}

pub fn doubles(rng: &mut Rng) -> [u64; 3] {
    let (mut a, other) = (double(rng), f64::from_bits(double(rng)));
    let edge = rng.choice([-30, 0, 2046]).unwrap() + rng.i64(-25..4);
    let b = match rng.u8(..10) {
        0 => neighbour(f64::from_bits(a), rng),
        1 | 2 => with_exponent(field_of(a) + rng.i64(-56..=56), rng),
        // A product, and then a quotient, at an end of the range.
        3 => with_exponent(edge + 1023 - field_of(a), rng),
        4 => with_exponent(field_of(a) + 1023 - edge, rng),
        // A quotient, and then a root, that is nearly exact.
        5 => {
            a = neighbour(f64::from_bits(a) * other, rng);
            other.to_bits()
        }
        6 => {
            a = neighbour(other * other, rng) & !(1 << 63);
            other.to_bits()
        }
        _ => other.to_bits(),
    };
    let product = f64::from_bits(a) * f64::from_bits(b);
    let c = match rng.u8(..4) {
        0 => neighbour(product, rng),
        1 | 2 => with_exponent(field_of(product.to_bits()) + rng.i64(-110..=56), rng),
        _ => double(rng),
    };
    [a, b, c]
}

pub fn integers(rng: &mut Rng) -> [u64; 3] {
    let mut integer = || if rng.bool() { pattern(rng) } else { pattern(rng).wrapping_neg() };
    let (a, b, c) = (integer(), integer(), integer());
    [a, if c % 8 == 3 { a.wrapping_add(c >> 62) } else { b }, c]
}
