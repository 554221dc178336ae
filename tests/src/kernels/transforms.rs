//! Kernels under jit, loops, vmap and derivatives.

use super::{assert_fails, saxpy, vector};
use crate::targets::{Outcome, cases, counted};
use anygpu::{Array, Device, Jit, custom_gradient, fold, gradient, vmap};

cases! { alone on cpu gpu: replays_under_jit }
cases! { shared on gpu: runs_in_loops_and_batches, has_only_the_derivative_that_it_is_given }

/// Of `[x, y, a]`.
fn axpy(v: &[Array]) -> anygpu::Result<Vec<Array>> {
    saxpy().call().with("x", &v[0]).with("y", &v[1]).with("a", &v[2]).run()
}

fn replays_under_jit(device: Device) -> Outcome {
    let twice = Jit::new(|v: &[Array]| axpy(&[axpy(v)?.remove(0), v[1].clone(), v[2].clone()]));
    let run = |a: f32| {
        let y = twice.call(&[&[1.0, 2.0][..], &[10.0, 20.0], &[a]].map(|v| vector(v, device)))?;
        assert_eq!(y[0].to_vec::<f32>()?, [1.0, 2.0].map(|x| a * (a * x + 10.0 * x) + 10.0 * x));
        Ok(())
    };
    run(2.0)?;
    assert_eq!(counted(|stats| stats.compiles + stats.plans, || run(-3.0)), 0);
    Ok(())
}

fn runs_in_loops_and_batches(device: Device) -> Outcome {
    let (x, rates) = (vector(&[1.0f32, 2.0], device), vector(&[1.0f32, 2.0, 4.0], device));
    let step =
        |y: &[Array], a: &[Array]| Ok((axpy(&[x.clone(), y[0].clone(), a[0].clone()])?, vec![]));
    let (end, _) = fold(3, std::slice::from_ref(&x), std::slice::from_ref(&rates), step)?;
    assert_eq!(end[0].to_vec::<f32>()?, [8.0, 16.0]);
    let columns = vector(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], device).reshape(&[2, 3])?;
    let batch = vmap(&[columns, x, rates], &[Some(1), None, Some(0)], axpy)?;
    assert_eq!(batch[0].to_vec::<f32>()?, [2.0, 6.0, 5.0, 12.0, 13.0, 26.0]);
    Ok(())
}

fn has_only_the_derivative_that_it_is_given(device: Device) -> Outcome {
    let at = [&[1.0f32, 2.0][..], &[10.0, 20.0], &[3.0]].map(|v| vector(v, device));
    assert_fails(gradient(&at, |v| axpy(v)?[0].sum(..)), "the kernel saxpy has no derivative");
    let rule = |v: &[Array], _: &[Array], g: &[Array]| {
        let by_x = axpy(&[g[0].clone(), (&g[0] * 0)?, v[2].clone()])?.remove(0);
        Ok(vec![by_x, g[0].clone(), (&g[0] * &v[0])?.sum(..)?.reshape(&[1])?])
    };
    let found = gradient(&at, |v| custom_gradient(v, axpy, rule)?[0].pow(2)?.sum(..))?;
    let found = found.iter().map(Array::to_vec::<f32>).collect::<anygpu::Result<Vec<_>>>()?;
    assert_eq!(found, [&[78.0, 156.0][..], &[26.0, 52.0], &[130.0]]);
    Ok(())
}
