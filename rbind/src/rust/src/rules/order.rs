//! Sorting and searching. Missing values go last, in either direction.

use super::integers::{with_na_greatest, with_na_least};
use crate::operand::Promotion;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, Order, Result, Side, Ties};

/// Values in the order of `x`, which the engine sorts with the missing ones last.
pub fn keys(x: &Vector, order: Order) -> Result<Array> {
    if order == Order::Ascending { with_na_greatest(x) } else { Ok(x.array.clone()) }
}

fn from_keys(x: &Vector, keys: Array, order: Order) -> Result<Vector> {
    Ok(x.with(if order == Order::Ascending { with_na_least(keys)? } else { keys }))
}

pub fn apply(request: &Request) -> Result<Answer> {
    if request.operands.len() == 2 {
        return among_edges(request).map(Answer::One);
    }
    let (x, axis) = (request.operand(0)?, request.axis()?);
    let order = if request.flag("decreasing")? { Order::Descending } else { Order::Ascending };
    let keys = keys(&x, order)?;
    Ok(match request.op {
        "sort" => from_keys(&x, keys.sort(axis, order)?, order)?.into(),
        "order" => Vector::from_indices(&keys.argsort(axis, order)?)?.into(),
        "top_k" => {
            let (values, indices) = keys.top_k(request.count("k")?, axis, order)?;
            Answer::Pair(from_keys(&x, values, order)?, Vector::from_indices(&indices)?)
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
            let ranks = keys.ranks(axis, ties)?;
            Vector::of(ranks)?.na_where(&x.is_missing()?)?.into()
        }
        op => return Err(unknown(op)),
    })
}

/// The second operand is sorted, and has no NA. Nor is an integer NA within it, being the least.
fn among_edges(request: &Request) -> Result<Vector> {
    let (x, edges) = (&request.operands[0], &request.operands[1]);
    let edges_as = |kind| request.operand_as(1, kind)?.array.flatten();
    let left_open = request.flag("left_open")?;
    match request.op {
        "findInterval" => {
            let kind = Promotion::with_gaps(&[x, edges]).common();
            let (x, gaps) = x.with_gaps(request.site.device, kind)?;
            let missing = gaps.map_or_else(|| x.is_missing(), |gaps| Ok(gaps.array))?;
            let side = if left_open { Side::Left } else { Side::Right };
            Vector::of(edges_as(kind)?.search_sorted(&x.array, 0, side)?)?.na_where(&missing)
        }
        "histogram" => {
            let kind = Promotion::with_gaps(&[x, edges]).common();
            let (x, gaps) = x.with_gaps(request.site.device, kind)?;
            let present = match gaps {
                Some(gaps) => x.array.flatten()?.filter(&gaps.array.flatten()?.not()?, 0)?,
                None => x.array,
            };
            let side = if left_open { Side::Right } else { Side::Left };
            Vector::of(present.histogram(&edges_as(kind)?, side)?)
        }
        op => Err(unknown(op)),
    }
}
