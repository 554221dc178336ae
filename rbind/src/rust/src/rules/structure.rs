//! Making arrays, and rearranging them. To the engine, each of R's matrices is its transpose.

use crate::kind::Kind;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, DType, Result};

/// The first operand gives only the kind and the device.
pub fn make(request: &Request) -> Result<Answer> {
    let (kind, device) = (request.operands[0].kind, request.site.device);
    let shape = request.extents("shape")?;
    let result = match request.op {
        "fill" => request.operand_as(1, kind)?.recycled(&shape)?,
        "iota" => Vector::of(Array::iota(&shape, DType::I32, device)?)?,
        "linspace" => {
            let (from, to) = (request.number("from")?, request.number("to")?);
            Vector::of(Array::linspace(from, to, shape[0], kind.floating().0, device)?)?
        }
        "eye" => Vector::of(Array::eye(shape[0], shape[1], kind.0, device)?)?,
        op => return Err(unknown(op)),
    };
    Ok(result.into())
}

pub fn rearrange(request: &Request) -> Result<Answer> {
    let count = request.operands.len();
    let operands = request.operands_as(count, request.promotion(count).common())?;
    let (x, other) = (&operands[0].array, &operands[count - 1].array);
    let offset = || request.number("offset").map(|offset| -offset as isize);
    let result = match request.op {
        "permute" => x.permute(&request.axes("axes")?),
        "flip" => request.axes("axes")?.iter().try_fold(x.clone(), |x, &axis| x.flip(axis)),
        "broadcast" => x.broadcast_to(&request.extents("shape")?),
        "tile" => x.tile(&request.extents("times")?),
        "slice" => {
            let range = request.count("from")? - 1..request.count("to")?;
            x.slice_step(request.axis()?, range, request.count("by")?)
        }
        "update" => {
            let starts: Vec<_> = request.extents("from")?.iter().map(|from| from - 1).collect();
            x.update_step(&starts, &request.extents("by")?, other)
        }
        "concatenate" => Array::concatenate(
            &operands.iter().map(|x| &x.array).collect::<Vec<_>>(),
            request.axis()?,
        ),
        "pad" => {
            let widths = request.extents("before")?.into_iter().zip(request.extents("after")?);
            x.pad(&widths.map(<[usize; 2]>::from).collect::<Vec<_>>(), other.reshape(&[])?)
        }
        "diagonal" => x.diagonal(offset()?),
        "diagonal_matrix" => x.diagonal_matrix(),
        "lower_triangle" => x.upper_triangle(offset()?),
        "upper_triangle" => x.lower_triangle(offset()?),
        "bitcast" => {
            let bits =
                x.cast(operands[0].kind.0)?.bitcast(Kind::named(&request.text("dtype")?)?.0)?;
            return Ok(Vector::of(bits)?.into());
        }
        op => Err(unknown(op)),
    };
    Ok(operands[0].with(result?).into())
}
