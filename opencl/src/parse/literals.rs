//! The values and types of numbers and character constants.

use crate::constant::Constant;
use crate::scalar::Scalar::{self, Float, Half, Int, Long, UInt, ULong};

/// `unsuffixed` is the type of a float such as `0.5`.
pub fn number(text: &str, unsuffixed: Scalar) -> Option<Constant> {
    let text = text.to_ascii_lowercase();
    let hexadecimal = text.strip_prefix("0x");
    if !text.contains(['.', if hexadecimal.is_some() { 'p' } else { 'e' }]) {
        return integer(&text);
    }
    let digits = hexadecimal.unwrap_or(&text);
    let (digits, ty) = match (digits.strip_suffix('f'), digits.strip_suffix('h')) {
        (Some(digits), _) => (digits, Float),
        (_, Some(digits)) => (digits, Half),
        _ => (digits, unsuffixed),
    };
    let value = match ty {
        _ if hexadecimal.is_some() => hexadecimal_float(digits)?,
        Float => digits.parse::<f32>().ok()?.into(),
        _ => digits.parse().ok()?,
    };
    Some(Constant::float(ty, value))
}

fn integer(text: &str) -> Option<Constant> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', ..] => (8, digits),
        _ => (10, digits),
    };
    let value = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let candidates: &[Scalar] = match suffix {
        "" if radix == 10 => &[Int, Long, ULong],
        "" => &[Int, UInt, Long, ULong],
        "u" => &[UInt, ULong],
        "l" | "ll" => &[Long, ULong],
        "ul" | "lu" | "ull" | "llu" => &[ULong],
        _ => return None,
    };
    candidates.iter().find(|ty| value <= ty.range().1).map(|&ty| Constant::Integer(ty, value))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, since the whole power may be out of range when the result is not.
    let power = |n: i32| f64::from_bits(((n.clamp(-1022, 1023) + 1023) as u64) << 52);
    Some(significand as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// `text` has its quotes.
pub fn character(text: &str) -> Option<Constant> {
    let inner = &text[1..text.len() - 1];
    let byte = match inner.as_bytes() {
        [byte] => *byte,
        [b'\\', b'x', ..] => u8::from_str_radix(&inner[2..], 16).ok()?,
        [b'\\', b'0'..=b'7', ..] => u8::from_str_radix(&inner[1..], 8).ok()?,
        [b'\\', escape] => {
            b"\x07\x08\t\n\x0b\x0c\r\\'\"?"[b"abtnvfr\\'\"?".iter().position(|c| c == escape)?]
        }
        _ => return None,
    };
    Some(Constant::Integer(Int, (byte as i8).into()))
}
