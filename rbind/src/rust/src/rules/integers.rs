//! R's integers in the engine's, which wrap and have no NA; and the bits of any integer.

use crate::kind::Kind;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, DType, Result};

/// Runs an op that sums its operands, or products of them. They have one kind, fit for a total.
pub fn totalled(operands: &[Vector], op: impl Fn(&[Array]) -> Result<Array>) -> Result<Vector> {
    let run_in =
        |kind| op(&operands.iter().map(|x| Ok(x.to(kind)?.array)).collect::<Result<Vec<_>>>()?);
    let total = Vector::of(run_in(operands[0].kind)?)?;
    if total.kind != Kind::INTEGER {
        return Ok(total);
    }
    // A total that wrapped is off by 2^32 at least. The estimate shows that, and carries any NA.
    let error = run_in(Kind::DOUBLE)?.sub(&total.array)?.abs()?;
    total.na_where(&error.lt(2_147_483_648.0)?.not()?)
}

/// Values in the same order, but for an integer NA, which wraps from the least to the greatest.
pub fn with_na_greatest(x: &Vector) -> Result<Array> {
    if x.array.dtype() == DType::I32 { x.array.sub(1) } else { Ok(x.array.clone()) }
}

/// Undoes [`with_na_greatest`].
pub fn with_na_least(values: Array) -> Result<Array> {
    if values.dtype() == DType::I32 { values.add(1) } else { Ok(values) }
}

fn as_integer(kind: Kind) -> Kind {
    if kind.is_machine_integer() { kind } else { Kind::INTEGER }
}

pub fn bits(request: &Request) -> Result<Answer> {
    let first = || request.operand_as(0, as_integer(request.operands[0].kind));
    let result = match request.op {
        "bitwAnd" | "bitwOr" | "bitwXor" => return combined(request).map(Answer::One),
        "bitwShiftL" | "bitwShiftR" => {
            shifted(request, &first()?.recycled(request.longest_shape())?)
        }
        "bitwNot" => {
            let x = first()?;
            missing_as_in(&[&x], x.with(x.array.not()?))
        }
        "popcount" => {
            let x = first()?;
            missing_as_in(&[&x], Vector::of(x.array.count_ones()?.cast(DType::I32)?)?)
        }
        op => Err(unknown(op)),
    };
    result.map(Answer::One)
}

fn missing_as_in(operands: &[&Vector], result: Vector) -> Result<Vector> {
    let mut with_na = operands.iter().filter(|x| !x.kind.is_machine_integer());
    with_na.try_fold(result, |result, x| result.na_where(&x.is_missing()?))
}

fn combined(request: &Request) -> Result<Vector> {
    let promotion = request.promotion(2);
    let [a, b] = [0, 1].map(|position| as_integer(promotion.kind(&request.operands[position])));
    // A u64 and a signed integer would meet in f64, which has no bits to speak of.
    let kind = Some(a.promote(b)).filter(|kind| !kind.is_floating()).unwrap_or(Kind(DType::U64));
    let operands = request.recycled(kind)?;
    let (x, y) = (&operands[0], &operands[1]);
    let result = match request.op {
        "bitwAnd" => x.array.and(&y.array),
        "bitwOr" => x.array.or(&y.array),
        _ => x.array.xor(&y.array),
    };
    missing_as_in(&[x, y], x.with(result?))
}

/// R shifts the bits as if they had no sign.
fn shifted(request: &Request, x: &Vector) -> Result<Vector> {
    let (dtype, width) = (x.array.dtype(), 8 * x.array.dtype().width());
    let unsigned = Kind::named(&format!("u{width}"))?.0;
    let count = request.operand_as(1, Kind::INTEGER)?;
    let (bits, by) = (x.array.bitcast(unsigned)?, count.recycled(x.array.shape())?.array);
    let result = match request.op {
        "bitwShiftL" => bits.shift_left(by.cast(unsigned)?),
        _ => bits.shift_right(by.cast(unsigned)?),
    };
    let result = x.with(result?.bitcast(dtype)?).na_where(&(by.lt(0)? | by.ge(width)?)?)?;
    missing_as_in(&[x], result)
}
