//! Each op on a batch. Every array has a new first axis, of extent 1 if the batch shares it.

use super::{launch, looping};
use crate::array::trace::{Equation, Form, Op, Rule};
use crate::array::{Array, Order};
use crate::error::{Result, bail};
use crate::graph::{DType, Layout, Linalg, Lines, Primitive, ReduceOp, Routine, ScanOp};
use crate::transform::vmap;

/// After its first axis, each result has the elements of the equation's output in row-major order.
pub fn apply(equation: &Equation, x: &[Array]) -> Result<Vec<Array>> {
    let count = x.iter().map(|x| x.shape()[0]).max().unwrap_or(1);
    match &equation.op {
        Op::Primitive(op) => Ok(vec![primitive(op, x, &equation.outputs[0], count)?]),
        Op::Alias => Ok(x.to_vec()),
        Op::Opaque => Ok(vec![x[0].stop_gradient()?]),
        Op::Custom(rule) => custom(rule, x, equation.outputs.len(), count),
        Op::Loop(op) => looping::batched(op, x, count),
        Op::Launch(call) => launch::batched(call, x, count),
    }
}

/// With the batch's own extent.
pub fn repeated(x: &Array, count: usize) -> Result<Array> {
    x.broadcast_to(&Form::of(x).slice().stacked(count).shape)
}

fn primitive(op: &Primitive, x: &[Array], output: &Array, count: usize) -> Result<Array> {
    match op {
        &Primitive::Map(op) => {
            Array::map_to(op.name(), op, &x.iter().collect::<Vec<_>>(), output.dtype())
        }
        Primitive::Gather => gather(&x[0], &x[1]),
        Primitive::Reduce(op, _) => {
            let axes: Vec<usize> = (1 + output.rank()..x[0].rank()).collect();
            match op {
                ReduceOp::Sum => x[0].sum(&*axes),
                ReduceOp::Min => x[0].min(&*axes),
                ReduceOp::Max => x[0].max(&*axes),
            }
        }
        // That of halves is in singles.
        Primitive::Matmul(_) => {
            x[0].matmul(&x[1].move_axis(x[1].rank() - 1, x[1].rank() - 2)?)?.cast(output.dtype())
        }
        Primitive::Routine(op) => routine(op, x, output, count),
        Primitive::Transfer => x[0].to_device(output.device()),
        Primitive::Iota
        | Primitive::Assert(_)
        | Primitive::Loop(_)
        | Primitive::Custom(_)
        | Primitive::Output(_) => {
            bail!(Internal, "vmap: {op:?} is never on the tape of a symbolic trace")
        }
    }
}

fn gather(positions: &Array, source: &Array) -> Result<Array> {
    let (source, len) = (source.dense()?, source.shape()[1]);
    Array::check_one_page("take", source.dtype(), source.len(), source.device())?;
    if source.shape()[0] == 1 {
        return source.elements_at(positions);
    }
    let starts = Array::iota(&source.shape()[..1], DType::I32, source.device())?.mul(len)?;
    source.elements_at(&positions.add(starts.along(0, positions.rank())?)?)
}

fn routine(op: &Routine, x: &[Array], output: &Array, count: usize) -> Result<Array> {
    let full = x.iter().map(|x| repeated(x, count)).collect::<Result<Vec<_>>>()?;
    match op {
        &Routine::Scan(op, _) if x.len() == 2 => segmented_scan(op, &full[0], &full[1], 2),
        Routine::Scan(ScanOp::Sum, _) => x[0].cumsum(2),
        Routine::Scan(ScanOp::Product, _) => x[0].cumprod(2),
        Routine::Scan(ScanOp::Min, _) => x[0].cummin(2),
        Routine::Scan(ScanOp::Max, _) => x[0].cummax(2),
        Routine::Sort(_) => x[0].argsort(2, Order::Ascending),
        Routine::Fft(_) => x[0].paired(&x[0].shape()[..4])?.fft(2)?.interleaved(),
        &Routine::Scatter(op) => {
            let positions = full[0].lt(output.len())?.select(&full[0], -1)?;
            full[1].combined_at(op, &positions, 1, output.len())
        }
        &Routine::Linalg(linalg) => {
            let linalg = Linalg { batch: count * linalg.batch, ..linalg };
            Array::run_linalg(linalg, &full, &[count, output.len()])
        }
        Routine::Assemble(places) => {
            let place = |(access, part): (_, &Array)| {
                let place = Layout::of(access, &part.shape()[1..]).expect("it was recorded so");
                place.batched(count, output.len())
            };
            let places: Vec<_> = places.iter().zip(&full).map(place).collect();
            let whole = Layout::row_major(&[count, output.len()]);
            Array::assembled(&full.iter().collect::<Vec<_>>(), &places, &whole)
        }
    }
}

pub fn segmented_scan(op: ScanOp, values: &Array, keys: &Array, axis: usize) -> Result<Array> {
    let scan = Routine::Scan(op, Lines::along(values.shape(), axis));
    Array::routine("sum_by_group", scan, &[values, keys], values.dtype(), values.shape())
}

/// The batch has a rule too, which is the batch of the rule.
fn custom(rule: &Rule, x: &[Array], results: usize, count: usize) -> Result<Vec<Array>> {
    let (arguments, results) = x.split_at(x.len() - results);
    let rule = rule.clone();
    let batched_rule = move |arguments: &[Array], results: &[Array], cotangents: &[Array]| {
        let all = [arguments, results, cotangents].concat();
        let axes: Vec<_> = all.iter().map(|x| (x.shape()[0] > 1).then_some(0)).collect();
        let unshared = |x: &Array| if x.shape()[0] > 1 { Ok(x.clone()) } else { x.at(0, 0) };
        let all = all.iter().map(unshared).collect::<Result<Vec<_>>>()?;
        let of_one = |all: &[Array]| {
            let (arguments, rest) = all.split_at(arguments.len());
            rule(arguments, &rest[..results.len()], &rest[results.len()..])
        };
        let found = if count > 1 { vmap(&all, &axes, of_one) } else { of_one(&all) }?;
        let fitted = |(found, argument): (&Array, &Array)| match argument.dtype().is_float() {
            true if count > 1 => found.summed_to(argument.shape()),
            true => found.insert_axis(0),
            false => Ok(argument.clone()),
        };
        found.iter().zip(arguments).map(fitted).collect()
    };
    let results = |_: &[Array]| results.iter().map(|x| repeated(x, count)).collect();
    Array::with_rule(arguments, results, batched_rule)
}
