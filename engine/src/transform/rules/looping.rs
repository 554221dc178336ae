//! The batch of a loop is a loop, and so is its derivative.

use super::batching::repeated;
use super::pullback::or_zeros;
use crate::array::Array;
use crate::array::trace::{Form, LoopOp};
use crate::error::{Result, bail};
use crate::graph::LoopShape;
use crate::transform::fold;
use crate::transform::loops::repeat;
use crate::transform::reverse::{pull_back, watch};
use crate::transform::vmap::{run, run_batched};

fn each(arrays: &[Array], op: impl Fn(&Array) -> Result<Array>) -> Result<Vec<Array>> {
    arrays.iter().map(op).collect()
}

/// A batch of conditions goes on until all are false, and the body holds still those that are.
pub fn batched(LoopOp { shape, body }: &LoopOp, x: &[Array], count: usize) -> Result<Vec<Array>> {
    let (initial, rest) = x.split_at(shape.carried);
    let (sliced, fixed) = rest.split_at(shape.sliced);
    let initial = each(initial, |x| repeated(x, count))?;
    let sliced = each(sliced, |x| x.move_axis(1, 0))?;
    let (last, stacks) = repeat(shape.steps, &initial, &sliced, |_, carried, slices| {
        let mut next = run_batched(body, &[carried, slices, fixed].concat())?;
        let kept = next.split_off(shape.carried);
        Ok((each(&next, |x| repeated(x, count))?, kept))
    })?;
    Ok([last, each(&stacks, |x| x.move_axis(1, 0))?].concat())
}

/// Runs the loop again to keep what each step was given, and then goes back through the steps.
pub fn pullback(
    LoopOp { shape, body }: &LoopOp,
    inputs: &[Array],
    outputs: &[Array],
    given: &[Option<Array>],
    wanted: &[bool],
) -> Result<Vec<Option<Array>>> {
    let &LoopShape { carried, sliced, steps: Some(steps) } = shape else {
        bail!(
            Trace,
            "a while loop has no derivative, since its length is not known; use a loop with a fixed \
             number of steps, or give it a custom gradient"
        );
    };
    let (changing, fixed) = inputs.split_at(carried + sliced);
    let (_, history) = fold(steps, &changing[..carried], &changing[carried..], |state, slices| {
        let mut next = run(body, &[state, slices, fixed].concat())?;
        next.truncate(carried);
        Ok((next, state.to_vec()))
    })?;

    // By their positions: the inputs whose cotangents are carried, stacked and summed.
    let floats: Vec<_> = (0..carried).filter(|&n| inputs[n].dtype().is_float()).collect();
    let [stacked, summed] = [carried..changing.len(), changing.len()..inputs.len()]
        .map(|range| range.filter(|&n| wanted[n]).collect::<Vec<_>>());
    let watched = [&floats[..], &summed, &stacked].concat();
    let last = or_zeros(&given[..carried], &outputs[..carried])?;
    let mut initial: Vec<_> = floats.iter().map(|&n| last[n].clone()).collect();
    for &n in &summed {
        initial.push(Form::of(&inputs[n]).zeros()?);
    }
    let of_stacks = given[carried..].iter().flatten();
    let backwards = history.iter().chain(&changing[carried..]).chain(of_stacks);
    let backwards = backwards.map(|x| x.flip(0)).collect::<Result<Vec<_>>>()?;

    let (totals, stacks) = fold(steps, &initial, &backwards, |totals, slices| {
        let (slices, of_stacks) = slices.split_at(changing.len());
        let mut arguments = [slices, fixed].concat();
        let step = watch(&Vec::from_iter(watched.iter().map(|&n| arguments[n].clone())), |x| {
            watched.iter().zip(x).for_each(|(&n, x)| arguments[n] = x.clone());
            run(body, &arguments)
        })?;
        let (mut seeds, mut of_stacks) = (vec![None; carried], of_stacks.iter());
        floats.iter().zip(totals).for_each(|(&n, total)| seeds[n] = Some(total.clone()));
        seeds.extend(
            given[carried..].iter().map(|g| g.as_ref().and_then(|_| of_stacks.next().cloned())),
        );
        let mut next = pull_back(&step, &seeds)?;
        let kept = next.split_off(totals.len());
        for (share, total) in next.iter_mut().zip(totals).skip(floats.len()) {
            *share = total.add(&*share)?;
        }
        Ok((next, kept))
    })?;
    let mut found = vec![None; inputs.len()];
    for (&n, cotangent) in watched.iter().zip([totals, each(&stacks, |x| x.flip(0))?].concat()) {
        found[n] = Some(cotangent);
    }
    Ok(found)
}
