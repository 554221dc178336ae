//! Running totals and extremes along an axis.

use super::integers::{with_na_greatest, with_na_least};
use crate::kind::Kind;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::Result;

pub fn apply(request: &Request) -> Result<Answer> {
    let (axis, kind) = (request.axis()?, request.operands[0].kind);
    let x = request.operand_as(
        0,
        match request.op {
            "cumsum" => kind.total(),
            "cumprod" => kind.product(),
            _ => kind.number(),
        },
    )?;
    let result = match request.op {
        "cumsum" if x.kind == Kind::INTEGER => {
            let sums = Vector::of(x.to(Kind::DOUBLE)?.array.cumsum(axis)?)?.to(Kind::INTEGER)?;
            // Once it has overflowed, it stays NA.
            sums.na_where(&sums.is_missing()?.cummax(axis)?)?.array
        }
        "cumsum" => x.array.cumsum(axis)?,
        "cumprod" => x.array.cumprod(axis)?,
        "cummin" => x.array.cummin(axis)?,
        "cummax" => with_na_least(with_na_greatest(&x)?.cummax(axis)?)?,
        op => return Err(unknown(op)),
    };
    Ok(x.with(result).into())
}
