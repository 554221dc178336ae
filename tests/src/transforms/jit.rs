//! Tracing once and replaying.

use super::{assert_close, assert_fails, scalar, spread, values, vector};
use crate::targets::{Outcome, cases, counted};
use anygpu::{Array, DType, Device, ErrorKind, Jit, Random, assert, eval, gradient, stats};
use std::cell::{Cell, RefCell};

fn a_replay_neither_traces_nor_plans(device: Device) -> Outcome {
    let (traces, offset) = (Cell::new(0), vector(&[1.0, 2.0, 3.0], device).mul(10)?);
    let function = Jit::new(|x: &[Array]| {
        traces.set(traces.get() + 1);
        Ok(vec![((&x[0] * &x[1])? + &offset)?, x[0].sum(..)?])
    });
    let x = vector(&[1.0, 2.0, 4.0], device);
    function.call(&[x.clone(), scalar(1.0, device)])?;
    let before = stats();
    let results = function.call(&[x.clone(), scalar(2.0, device)])?;
    let after = stats();
    assert_eq!((after.plans, after.compiles), (before.plans, before.compiles));
    assert_eq!(
        (after.upload_bytes, after.download_bytes),
        (before.upload_bytes, before.download_bytes)
    );
    assert_eq!(after.kernels - before.kernels, 2);
    assert_eq!((values(&results[0]), values(&results[1])), (vec![12.0, 24.0, 38.0], vec![7.0]));

    // A view, a constant, and a number that is on the device have the same signature.
    assert_eq!(values(&function.call(&[x.flip(0)?, results[1].clone()])?[0]), [38.0, 34.0, 37.0]);
    let ones = Array::full(&[3], 1, DType::F64, device)?;
    assert_eq!(values(&function.call(&[ones, scalar(5.0, device)])?[0]), [15.0, 25.0, 35.0]);
    assert_eq!(traces.get(), 1);
    function.call(&[x.slice(0, ..1)?, scalar(5.0, device)])?;
    assert_eq!(traces.get(), 2);
    Ok(())
}

fn a_permuted_argument_gives_the_eager_bits(device: Device) -> Outcome {
    let eager = |x: &[Array]| Ok(vec![(&x[0] * &x[1])?.sum(0)?]);
    let (function, weights) = (Jit::new(eager), spread(&[4], 1, device));
    let orders = [([2, 3, 4], [0, 1, 2]), ([4, 2, 3], [1, 2, 0]), ([4, 3, 2], [2, 1, 0])];
    for (stored, axes) in orders {
        let x = [spread(&stored, 2, device).permute(&axes)?, weights.clone()];
        assert_close("a permutation", &function.call(&x)?[0], &eager(&x)?[0], 0.0);
    }
    let z = spread(&[4, 2], 3, device).complex(1)?.mul(2)?.transpose();
    let found = function.call(&[z.clone(), weights.clone()])?;
    assert_close("complex", &found[0].real(), &eager(&[z, weights])?[0].real(), 1e-15);
    Ok(())
}

fn any_array_goes_in_and_comes_out(device: Device) -> Outcome {
    let kept = vector(&[7.0, 8.0], device);
    let function = Jit::new(|x: &[Array]| {
        let constant = Array::full(&[2], 4, DType::U8, device)?;
        Ok(vec![x[0].transpose(), x[1].conj()?, x[2].exp()?, x[0].clone(), kept.clone(), constant])
    });
    let (matrix, z) = (spread(&[2, 3], 1, device), kept.complex(1)?);
    let results = function.call(&[matrix.clone(), z, vector(&[], device)])?;
    assert_close("a view", &results[0], &matrix.transpose(), 0.0);
    assert_eq!((values(&results[1].imag()), results[2].shape()), (vec![-1.0; 2], &[0][..]));
    assert_close("an argument", &results[3], &matrix, 0.0);
    assert_eq!((values(&results[4]), values(&results[5])), (vec![7.0, 8.0], vec![4.0; 2]));
    Ok(())
}

fn an_update_leaves_arguments_and_captured_arrays_alone(device: Device) -> Outcome {
    let (kept, x) = (vector(&[1.0, 2.0, 3.0], device), vector(&[4.0, 5.0, 6.0], device));
    let function =
        Jit::new(|x: &[Array]| Ok(vec![x[0].update(&[0], &x[1])?, kept.update(&[2], &x[1])?]));
    for patch in [9.0, 0.0] {
        let results = function.call(&[x.clone(), vector(&[patch], device)])?;
        assert_eq!(
            (values(&results[0]), values(&results[1])),
            (vec![patch, 5.0, 6.0], vec![1.0, 2.0, patch])
        );
    }
    assert_eq!((values(&x), values(&kept)), (vec![4.0, 5.0, 6.0], vec![1.0, 2.0, 3.0]));
    Ok(())
}

fn training_takes_bounded_memory(device: Device) -> Outcome {
    let step = Jit::new(|w: &[Array]| {
        let slopes = gradient(w, |w| w[0].sub(1)?.pow(2)?.sum(..))?;
        Ok(vec![(&w[0] - slopes[0].mul(0.25))?])
    });
    let mut w = step.call(&[spread(&[10_000], 1, device).cast(DType::F32)?])?;
    eval(&[&w[0]])?;
    let grown = counted(
        |stats| stats.bytes_in_use,
        || {
            for _ in 0..200 {
                w = step.call(&w)?;
            }
            Ok(())
        },
    );
    assert_eq!((grown, w[0].sub(1)?.abs()?.max(..)?.to_scalar::<f32>()? < 1e-6), (0, true));
    Ok(())
}

fn a_state_gives_fresh_draws(device: Device) -> Outcome {
    let draw = |state: &[Array]| {
        let mut random = Random::from_state(&state[0])?;
        let draws = random.uniform(&[3], DType::F32)?;
        Ok(vec![random.state()?, draws])
    };
    let (compiled, start) = (Jit::new(draw), [Random::new(3, device).state()?]);
    let first = compiled.call(&start)?;
    let second = compiled.call(&first[..1])?;
    assert_eq!(values(&first[1]), values(&draw(&start)?[1]));
    assert_eq!(values(&second[1]), values(&draw(&first[..1])?[1]));
    assert_ne!(values(&first[1]), values(&second[1]));
    Ok(())
}

fn a_check_fails_the_call_that_broke_it(device: Device) -> Outcome {
    let function = Jit::new(|x: &[Array]| {
        assert(&x[0].gt(0)?, "x must be positive, {not} so")?;
        Ok(vec![x[0].take(&x[1], 0)?])
    });
    let call = |x: f64, index: i32| {
        function.call(&[vector(&[1.0, x], device), Array::from_slice(&[index], &[], device)?])
    };
    assert_fails(call(-2.0, 5), ErrorKind::Value, "x must be positive, {not} so");
    assert_fails(call(2.0, 5), ErrorKind::Value, "out of range");
    assert_eq!(values(&call(2.0, 1)?[0]), [2.0]);
    assert_fails(assert(&scalar(1.0, device).lt(0)?, "eagerly"), ErrorKind::Value, "eagerly");
    Ok(())
}

fn a_tracer_has_no_values_and_no_afterlife(device: Device) -> Outcome {
    let x = [vector(&[1.0, 2.0], device)];
    let reading = Jit::new(|x: &[Array]| Ok(vec![scalar(x[0].sum(..)?.to_scalar()?, device)]));
    assert_fails(reading.call(&x), ErrorKind::Symbolic, "branch with if_else");
    let leaked = RefCell::new(Vec::new());
    let leaking = Jit::new(|x: &[Array]| {
        leaked.borrow_mut().push(x[0].exp()?);
        Ok(vec![x[0].neg()?])
    });
    assert_eq!(values(&leaking.call(&x)?[0]), [-1.0, -2.0]);
    let leaked = leaked.borrow().clone();
    assert_fails(leaked[0].add(1), ErrorKind::Trace, "that trace has ended");
    assert_fails(leaked[0].to_vec::<f64>(), ErrorKind::Trace, "that trace has ended");
    assert_fails(
        Jit::new(|_: &[Array]| Ok(leaked.clone())).call(&x),
        ErrorKind::Trace,
        "has ended",
    );
    assert_eq!(values(&gradient(&x, |x| leaking.call(x)?[0].sum(..))?[0]), [-1.0; 2]);
    Ok(())
}

cases! { alone: a_replay_neither_traces_nor_plans }
cases! { shared on cpu: a_permuted_argument_gives_the_eager_bits }
cases! { alone on cpu gpu: training_takes_bounded_memory }
cases! {
    shared on cpu gpu:
    any_array_goes_in_and_comes_out,
    an_update_leaves_arguments_and_captured_arrays_alone,
    a_state_gives_fresh_draws,
    a_check_fails_the_call_that_broke_it,
}
cases! { shared on cpu: a_tracer_has_no_values_and_no_afterlife }
