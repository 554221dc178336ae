//! R's `[` and `[<-`, once R code has turned each index into a run or into positions.

use crate::kind::Kind;
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, DType, Result};

pub fn apply(request: &Request) -> Result<Answer> {
    let result = match request.op {
        "block" => block(request),
        "pick" => pick(request),
        "chosen" => chosen(&request.operand(0)?),
        _ => assign(request),
    };
    result.map(Answer::One)
}

/// Evenly spaced elements of an axis.
struct Run {
    lowest: usize,
    count: usize,
    step: usize,
    descends: bool,
}

/// One for each of the engine's axes.
fn runs(request: &Request) -> Result<Vec<Run>> {
    let run = |run: &[f64]| {
        let (count, step, descends) = (run[1] as usize, run[2].abs() as usize, run[2] < 0.0);
        let lowest = run[0] as usize - 1 - if descends { (count - 1) * step } else { 0 };
        Run { lowest, count, step, descends }
    };
    Ok(request.numbers("runs")?.chunks(3).rev().map(run).collect())
}

/// With one run, the operand counts as a vector.
fn as_indexed(x: &Array, count: usize) -> Result<Array> {
    if count == 1 { x.flatten() } else { Ok(x.clone()) }
}

fn block(request: &Request) -> Result<Vector> {
    let (x, runs) = (request.operand(0)?, runs(request)?);
    let mut view = as_indexed(&x.array, runs.len())?;
    for (axis, run) in runs.iter().enumerate() {
        let span = if run.count == 0 { 0 } else { (run.count - 1) * run.step + 1 };
        view = view.slice_step(axis, run.lowest..run.lowest + span, run.step)?;
        view = if run.descends { view.flip(axis)? } else { view };
    }
    Ok(x.with(view))
}

/// NA where a position is NA or past the end.
fn pick(request: &Request) -> Result<Vector> {
    let (x, indices, axis) = (request.operand(0)?, request.indices(1)?.flatten()?, request.axis()?);
    if x.kind.is_machine_integer() {
        let is_outside = (indices.lt(0)? | indices.ge(x.array.shape()[axis])?)?;
        return x.with(x.array.take_or(&indices, axis, false)?).na_where(&is_outside);
    }
    let na = x.kind.na(x.array.device())?;
    let na = if x.kind.is_complex() { na.real().complex(na.real())? } else { na };
    Ok(x.with(x.array.take_or(&indices, axis, na)?))
}

/// The positions that a logical index names, with NA for each NA. This waits for their number.
fn chosen(mask: &Vector) -> Result<Vector> {
    let flags = mask.array.flatten()?;
    let indices = flags.nonzero()?;
    Vector::from_indices(&indices)?.na_where(&flags.take_or(&indices, 0, 0)?.lt(0)?)
}

/// The operands are the array, the value, and any indices.
fn assign(request: &Request) -> Result<Vector> {
    let both = request.operands_as(2, request.promotion(2).common())?;
    let (x, value) = (&both[0].array, &both[1]);
    let result = match request.op {
        "assign_where" => {
            let mask = request.operand_as(2, Kind::LOGICAL)?.recycled(x.shape())?;
            mask.array.eq(1)?.select(value.array.reshape(&[])?, x)?
        }
        "assign_block" => {
            let runs = runs(request)?;
            let mut patch =
                value.recycled(&runs.iter().map(|run| run.count).collect::<Vec<_>>())?.array;
            for (axis, _) in runs.iter().enumerate().filter(|(_, run)| run.descends) {
                patch = patch.flip(axis)?;
            }
            let (starts, steps): (Vec<_>, Vec<_>) =
                runs.iter().map(|run| (run.lowest, run.step)).unzip();
            as_indexed(x, runs.len())?.update_step(&starts, &steps, &patch)?
        }
        "assign_at" => assign_at(request, x, &value.array.flatten()?)?,
        op => return Err(unknown(op)),
    };
    Ok(value.with(result.reshape(x.shape())?))
}

/// Each element looks up whether every index names it, and which value is then its own. So only
/// the indices are scattered, and the rest fuses. Positions that are NA or out of range are skipped.
fn assign_at(request: &Request, x: &Array, values: &Array) -> Result<Array> {
    // For each of R's axes: its operand, counted from 0, or 0 if the whole axis is named.
    let operands = request.extents("operands")?;
    let (x, device) = (as_indexed(x, operands.len())?, x.device());
    let mut is_named = Array::full(&[], true, DType::Bool, device)?;
    let (mut place, mut stride) = (Array::full(&[], 0, DType::I32, device)?, 1);
    for (axis, &operand) in operands.iter().enumerate().rev() {
        let extent = x.shape()[axis];
        let along = [&[extent], &vec![1; x.rank() - 1 - axis][..]].concat();
        let (turn, count) = if operand == 0 {
            (Array::iota(&along, DType::I32, device)?, extent)
        } else {
            let indices = request.indices(operand)?.flatten()?;
            let turns = Array::iota(indices.shape(), DType::I32, device)?;
            let never = Array::full(&[extent], -1, DType::I32, device)?;
            let last_turn = never.scatter_or_skip(&indices, turns, 0)?.reshape(&along)?;
            is_named = is_named.and(last_turn.ge(0)?)?;
            (last_turn, indices.len())
        };
        if values.len() > 1 {
            place = place.add(turn.mul(stride)?)?;
        }
        stride *= count;
    }
    let own = match values.len() {
        1 => values.reshape(&[])?,
        len if len < stride => values.take_or(&(place % len)?, 0, false)?,
        _ => values.take_or(&place, 0, false)?,
    };
    is_named.select(own, x)
}
