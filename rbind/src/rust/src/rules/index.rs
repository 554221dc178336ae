//! Reading and writing at indices, which are the last operand.

use super::integers::totalled;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, DType, Result};

pub fn apply(request: &Request) -> Result<Answer> {
    let indices = || request.indices(request.operands.len() - 1);
    let result = match request.op {
        "which" => Vector::from_indices(&request.operand(0)?.array.eq(1)?.nonzero()?)?,
        "tabulate" => {
            let bins = indices()?.flatten()?;
            let ones = Array::full(bins.shape(), 1, DType::I32, bins.device())?;
            Vector::of(ones.sum_by_group(&bins, request.count("count")?, 0)?)?
        }
        "gather" => {
            let (x, indices, axis) = (request.operand(0)?, indices()?, request.axis()?);
            x.with(match indices.rank() {
                // R code has seen that they are in range, and the engine's check would wait.
                1 if request.flag("checked")? => x.array.take_or(&indices, axis, false)?,
                1 => x.array.take(&indices, axis)?,
                _ => x.array.take_along(&indices, axis)?,
            })
        }
        "scatter" => {
            let x = request.operands_as(2, request.promotion(2).common())?;
            x[0].with(x[0].array.scatter(&indices()?, &x[1].array, request.axis()?)?)
        }
        "scatter_add" => {
            let (indices, axis) = (indices()?, request.axis()?);
            let operands = request.operands_as(2, request.promotion(2).common().total())?;
            totalled(&operands, |x| x[0].scatter_add(&indices, &x[1], axis))?
        }
        "sum_by_group" => {
            let (groups, count, axis) = (indices()?, request.count("count")?, request.axis()?);
            let terms = request.operand_as(0, request.operands[0].kind.total())?;
            totalled(&[terms], |x| x[0].sum_by_group(&groups, count, axis))?
        }
        op => return Err(unknown(op)),
    };
    Ok(result.into())
}
