//! Sorting and searching. Missing values go last, in either direction.

use super::integers::with_na_greatest;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, DType, Order, Result, Side, Ties};

/// Values in the order of `x`, which the engine sorts with the missing ones last.
pub fn keys(x: &Vector, order: Order) -> Result<Array> {
    let na_is_first = x.array.dtype() == DType::I32 && order == Order::Ascending;
    if na_is_first { x.array.sub(1) } else { Ok(x.array.clone()) }
}

pub fn sorted(x: &Vector, axis: usize, order: Order) -> Result<Vector> {
    Ok(x.with(match order {
        Order::Ascending => with_na_greatest(x, |values| values.sort(axis, order))?,
        Order::Descending => x.array.sort(axis, order)?,
    }))
}

pub fn apply(request: &Request) -> Result<Answer> {
    if request.operands.len() == 2 {
        return among_edges(request).map(Answer::One);
    }
    let (x, axis) = (request.operand(0)?, request.axis()?);
    let order = || {
        request
            .flag("decreasing")
            .map(|down| if down { Order::Descending } else { Order::Ascending })
    };
    Ok(match request.op {
        "sort" => sorted(&x, axis, order()?)?.into(),
        "order" => Vector::from_indices(&keys(&x, order()?)?.argsort(axis, order()?)?)?.into(),
        "top_k" => {
            let (values, indices) =
                keys(&x, order()?)?.top_k(request.count("k")?, axis, order()?)?;
            let was_shifted = x.array.dtype() == DType::I32 && order()? == Order::Ascending;
            let values = if was_shifted { values.add(1)? } else { values };
            Answer::Pair(x.with(values), Vector::from_indices(&indices)?)
        }
        "rank" => {
            let ties = match &*request.text("ties")? {
                "average" => Ties::Average,
                "first" => Ties::First,
                "last" => Ties::Last,
                "max" => Ties::Max,
                "min" => Ties::Min,
                other => return Err(unknown(other)),
            };
            let ranks = keys(&x, Order::Ascending)?.ranks(axis, ties)?;
            Vector::of(ranks)?.na_where(&x.is_missing()?)?.into()
        }
        op => return Err(unknown(op)),
    })
}

/// The second operand is sorted, and has no NA. Nor is an integer NA within it, being the least.
fn among_edges(request: &Request) -> Result<Vector> {
    let operands = request.operands_as(2, request.promotion(2).common())?;
    let (x, edges) = (&operands[0], operands[1].array.flatten()?);
    let left_open = request.flag("left_open")?;
    match request.op {
        "findInterval" => {
            let side = if left_open { Side::Left } else { Side::Right };
            Vector::of(edges.search_sorted(&x.array, 0, side)?)?.na_where(&x.is_missing()?)
        }
        "histogram" => {
            Vector::of(x.array.histogram(&edges, if left_open { Side::Right } else { Side::Left })?)
        }
        op => Err(unknown(op)),
    }
}
