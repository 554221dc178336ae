//! Each derivative rule against finite differences, and each batching rule against a loop.

use super::catalogue::{CORE, Entry, REST};
use super::{assert_close, spread};
use crate::targets::{Outcome, cases};
use anygpu::{Array, Device, Jit, Result, gradient, jvp, vmap};

const STEP: f64 = 1e-5;
const BATCH: usize = 3;

fn entries(device: Device) -> impl Iterator<Item = &'static Entry> {
    CORE.iter().chain(if device == Device::cpu() { REST } else { &[] })
}

fn arguments(entry: &Entry, seed: u64, device: Device) -> Vec<Array> {
    entry.shapes.iter().zip(seed..).map(|(shape, seed)| spread(shape, seed, device)).collect()
}

/// How some results change as the arguments move along a direction.
fn differences(
    function: impl Fn(&[Array]) -> Result<Vec<Array>>,
    x: &[Array],
    direction: &[Array],
) -> Result<Vec<Array>> {
    let moved = |step: f64| {
        let moved = x.iter().zip(direction).map(|(x, d)| x + d.mul(step));
        function(&moved.collect::<Result<Vec<_>>>()?)
    };
    moved(STEP)?
        .iter()
        .zip(moved(-STEP)?)
        .map(|(above, below)| (above - below)? / (2.0 * STEP))
        .collect()
}

fn dot(a: &[Array], b: &[Array]) -> Result<Array> {
    let mut terms = a.iter().zip(b).map(|(a, b)| a.mul(b)?.sum(..));
    terms.try_fold(super::scalar(0.0, a[0].device()), |sum, term| sum + term)
}

fn derivatives_match_differences_to_second_order(device: Device) -> Outcome {
    for entry in entries(device) {
        let what = |check: &str| format!("{}: {check}", entry.name);
        let function = |x: &[Array]| Ok(vec![(entry.function)(x)?]);
        let (x, direction) = (arguments(entry, 1, device), arguments(entry, 10, device));
        let (y, forward) = jvp(&x, &direction, function)?;
        // The differences come from the CPU, which spares a GPU their shaders.
        let [host_x, host_direction] = [1, 10].map(|seed| arguments(entry, seed, Device::cpu()));
        let expected = differences(function, &host_x, &host_direction)?;
        assert_close(&what("forward"), &forward[0], &expected[0], 1e-7);

        let slopes = |x: &[Array]| {
            let weights = [spread(y[0].shape(), 20, x[0].device())];
            gradient(x, |x| dot(&function(x)?, &weights))
        };
        let weights = [spread(y[0].shape(), 20, Device::cpu())];
        assert_close(
            &what("reverse"),
            &dot(&slopes(&x)?, &direction)?,
            &dot(&expected, &weights)?,
            1e-7,
        );

        let expected = differences(slopes, &host_x, &host_direction)?;
        let twice_reverse = gradient(&x, |x| dot(&slopes(x)?, &direction))?;
        for (n, expected) in expected.iter().enumerate() {
            assert_close(&what("reverse of reverse"), &twice_reverse[n], expected, 1e-6);
            if device == Device::cpu() {
                assert_close(
                    &what("forward of reverse"),
                    &jvp(&x, &direction, slopes)?.1[n],
                    expected,
                    1e-6,
                );
            }
        }
    }
    Ok(())
}

/// Every way to map: each argument alone, and all of them, by their first and last axes.
fn batches_match_a_loop(device: Device) -> Outcome {
    for entry in entries(device) {
        let count = entry.shapes.len();
        let members: Vec<_> = (0..BATCH as u64).map(|n| arguments(entry, 7 * n, device)).collect();
        let alone = (0..count).filter(|_| count > 1 && device == Device::cpu()).map(Some);
        for (only, is_last) in alone.map(|only| (only, false)).chain([(None, true)]) {
            let axis = |n: usize| {
                only.is_none_or(|only| only == n)
                    .then(|| usize::from(is_last) * entry.shapes[n].len())
            };
            let axes: Vec<_> = (0..count).map(axis).collect();
            let argument = |n: usize| match axes[n] {
                Some(axis) => {
                    Array::stack(&members.iter().map(|x| &x[n]).collect::<Vec<_>>(), axis)
                }
                None => Ok(members[0][n].clone()),
            };
            let batch = (0..count).map(argument).collect::<Result<Vec<_>>>()?;
            let mapped = |x: &[Array]| vmap(x, &axes, |x| Ok(vec![(entry.function)(x)?]));
            let looped = |x: &[Array]| {
                let of_member = |member| {
                    let slice = |(x, axis): (&Array, &Option<_>)| {
                        axis.map_or(Ok(x.clone()), |axis| x.at(axis, member))
                    };
                    (entry.function)(&x.iter().zip(&axes).map(slice).collect::<Result<Vec<_>>>()?)
                };
                let results = (0..BATCH).map(of_member).collect::<Result<Vec<_>>>()?;
                Array::stack(&results.iter().collect::<Vec<_>>(), 0)
            };
            let on_host =
                batch.iter().map(|x| x.to_device(Device::cpu())).collect::<Result<Vec<_>>>()?;
            let what = format!("{} over {axes:?}", entry.name);
            assert_close(&what, &mapped(&batch)?[0], &looped(&on_host)?, 1e-13);
            if device == Device::cpu() {
                let found = gradient(&batch, |x| mapped(x)?[0].sin()?.sum(..))?;
                for (found, expected) in
                    found.iter().zip(gradient(&batch, |x| looped(x)?.sin()?.sum(..))?)
                {
                    assert_close(&format!("the gradient of {what}"), found, &expected, 1e-11);
                }
            }
        }
    }
    Ok(())
}

/// A batch of gradients, compiled, has the bits that it has eagerly.
fn transforms_compose_under_jit(device: Device) -> Outcome {
    for entry in entries(device) {
        let each_gradient = |x: &[Array]| {
            vmap(x, &vec![Some(0); x.len()], |x| {
                gradient(x, |x| (entry.function)(x)?.pow(2)?.sum(..))
            })
        };
        let compiled = Jit::new(each_gradient);
        for seed in [1, 5] {
            let stacked =
                |(shape, seed): (&&[usize], u64)| spread(&[&[2], *shape].concat(), seed, device);
            let x: Vec<_> = entry.shapes.iter().zip(seed..).map(stacked).collect();
            let found = compiled.call(&x)?;
            let second = x.iter().map(|x| x.at(0, 1)).collect::<Result<Vec<_>>>()?;
            let alone = gradient(&second, |x| (entry.function)(x)?.pow(2)?.sum(..))?;
            for (n, eager) in each_gradient(&x)?.iter().enumerate() {
                assert_close(entry.name, &found[n], eager, 0.0);
                assert_close(entry.name, &found[n].at(0, 1)?, &alone[n], 1e-11);
            }
        }
    }
    Ok(())
}

cases! { shared on cpu gpu: derivatives_match_differences_to_second_order }
cases! { shared: batches_match_a_loop }
cases! { shared on cpu: transforms_compose_under_jit }
