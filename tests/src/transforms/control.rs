//! Branches and loops: eagerly, compiled and in batches.

use super::{assert_close, assert_fails, doubles, scalar, spread, values, vector};
use crate::targets::{Outcome, cases, counted};
use anygpu::{
    Array, DType, Device, ErrorKind, Jit, Result, StepKind, assert, fold, gradient, if_else, vmap,
    while_loop,
};

fn integers(values: &[i32], shape: &[usize], device: Device) -> Array {
    Array::from_slice(values, shape, device).unwrap()
}

/// The number of Collatz steps down to 1. From 0 it would never end.
fn collatz(start: &Array) -> Result<Vec<Array>> {
    let step = |x: &[Array]| {
        let halved = || Ok(vec![x[0].floor_div(2)?]);
        let next = if_else(&x[0].rem(2)?.eq(0)?, halved, || Ok(vec![x[0].mul(3)?.add(1)?]))?;
        Ok(vec![next[0].clone(), x[1].add(1)?])
    };
    let none = integers(&[0], &[], start.device());
    Ok(while_loop(&[start.clone(), none], |x| x[0].ne(1), step)?.split_off(1))
}

fn a_while_loop_stops_each_of_a_batch_at_its_own_end(device: Device) -> Outcome {
    assert_eq!(values(&collatz(&integers(&[27], &[], device))?[0]), [111.0]);
    let guarded = |x: &[Array]| if_else(&x[0].gt(0)?, || collatz(&x[0]), || Ok(vec![x[0].sub(1)?]));
    let batch = Jit::new(|x: &[Array]| vmap(x, &[Some(0)], guarded));
    assert_eq!(
        values(&batch.call(&[integers(&[1, 6, 0, 27], &[4], device)])?[0]),
        [0.0, 8.0, -1.0, 111.0]
    );
    assert_eq!(
        values(&batch.call(&[integers(&[2, 1, 1, 3], &[4], device)])?[0]),
        [1.0, 0.0, 0.0, 7.0]
    );
    Ok(())
}

fn loops_seldom_wait(device: Device) -> Outcome {
    let start = [integers(&[0], &[], device)];
    let next = |x: &[Array]| {
        assert(&x[0].lt(2000)?, "too far")?;
        Ok(vec![x[0].add(1)?])
    };
    let reads = |work: &dyn Fn() -> Result<Vec<Array>>| {
        counted(
            |stats| stats.download_bytes,
            || {
                assert_eq!(values(&work()?[0]), [2000.0]);
                Ok(())
            },
        )
    };
    assert!(reads(&|| Ok(fold(2000, &start, &[], |x, _| Ok((next(x)?, vec![])))?.0)) <= 12);
    // The steps past the end break the check, and count for nothing.
    assert!(reads(&|| while_loop(&start, |x| x[0].lt(2000), next)) <= 40);
    let submits = counted(
        |stats| stats.submits,
        || {
            fold(2000, &start, &[], |x, _| Ok((vec![x[0].add(1)?], vec![])))?.0[0]
                .to_scalar::<i32>()
                .map(drop)
        },
    );
    assert!(submits < 40, "{submits} submits");
    Ok(())
}

fn a_fold_slices_and_stacks_any_dtype(device: Device) -> Outcome {
    // On the small pages, slices cross from one page to the next.
    let rows = spread(&[7, 300], 1, device).cast(DType::F32)?;
    let flags = Array::from_slice(&[true, false, true, true, false, false, true], &[7], device)?;
    let start = [Array::full(&[300], 0, DType::F32, device)?];
    let step = |sum: &[Array], x: &[Array]| {
        let kept = vec![x[0].neg()?, x[1].not()?, x[1].cast(DType::U8)?];
        Ok((vec![x[1].select((&sum[0] + &x[0])?, &sum[0])?], kept))
    };
    let (last, kept) = fold(7, &start, &[rows.clone(), flags.clone()], step)?;
    assert_close("the sum", &last[0], &flags.insert_axis(1)?.select(&rows, 0)?.sum(0)?, 1e-6);
    assert_close("the rows", &kept[0], &rows.neg()?, 0.0);
    assert_eq!(
        (kept[1].to_vec::<bool>()?, kept[2].to_vec::<u8>()?),
        (flags.not()?.to_vec()?, vec![1, 0, 1, 1, 0, 0, 1])
    );

    let (last, kept) = fold(0, &start, &[rows.slice(0, ..0)?, flags.slice(0, ..0)?], step)?;
    assert_eq!((values(&last[0]), kept[0].shape()), (vec![0.0; 300], &[0, 300][..]));
    Ok(())
}

fn carried_arrays_swap_and_update_without_harm(device: Device) -> Outcome {
    let start = [
        vector(&[1.0, 2.0, 3.0], device),
        vector(&[0.0; 3], device),
        scalar(1.0, device).complex(0)?,
    ];
    let step = |x: &[Array], _: &[Array]| {
        let updated = x[0].update(&[0], &x[1].slice(0, 2..)?.add(1)?)?;
        Ok((vec![x[1].clone(), updated, x[2].mul(scalar(0.0, device).complex(1)?)?], vec![]))
    };
    let (last, _) = fold(3, &start, &[], step)?;
    assert_eq!(
        last[0].explain()?.steps.iter().filter(|step| step.kind == StepKind::Loop).count(),
        1
    );
    assert_eq!((values(&last[0]), values(&last[1])), (vec![4.0, 0.0, 0.0], vec![1.0, 2.0, 3.0]));
    assert_eq!((values(&last[2].imag()), values(&start[1])), (vec![-1.0], vec![0.0; 3]));
    Ok(())
}

fn the_first_failed_check_of_a_loop_is_raised(device: Device) -> Outcome {
    let run = |start: &[Array]| {
        let step = |x: &[Array], _: &[Array]| {
            assert(&x[0].lt(8)?, "past eight")?;
            assert(&x[0].ne(5)?, "at five")?;
            Ok((vec![x[0].add(1)?], vec![]))
        };
        Ok(fold(5, start, &[], step)?.0)
    };
    let from = |start| [integers(&[start], &[], device)];
    assert_fails(run(&from(4)), ErrorKind::Value, "at five");
    let compiled = Jit::new(run);
    assert_fails(compiled.call(&from(6)), ErrorKind::Value, "past eight");
    assert_eq!(values(&compiled.call(&from(0))?[0]), [5.0]);
    assert_fails(
        vmap(&[integers(&[0, 2], &[2], device)], &[Some(0)], run),
        ErrorKind::Value,
        "at five",
    );
    Ok(())
}

fn a_branch_that_is_not_taken_has_no_effect(device: Device) -> Outcome {
    let function = |x: &[Array]| {
        let rooted = || {
            assert(&x[0].gt(0)?, "a negative root")?;
            Ok(vec![x[0].sqrt()?.matmul(&x[1])?.sum(..)?])
        };
        Ok(if_else(&x[0].min(..)?.gt(0)?, rooted, || Ok(vec![x[1].sum(..)?]))?.swap_remove(0))
    };
    let slopes = |x: &[Array]| gradient(x, function);
    let compiled = Jit::new(slopes);
    for (value, expected) in [(-4.0, 1.0), (4.0, 4.0)] {
        let x = [doubles(&[value; 4], &[2, 2], device), spread(&[2, 2], 1, device)];
        assert_eq!(
            (values(&compiled.call(&x)?[1]), values(&slopes(&x)?[1])),
            (vec![expected; 4], vec![expected; 4])
        );
    }
    Ok(())
}

fn misuse_says_what_is_wrong(device: Device) -> Outcome {
    let x = [vector(&[1.0, 2.0], device)];
    assert_fails(
        fold(2, &x, &[], |x, _| Ok((vec![x[0].sum(..)?], vec![]))),
        ErrorKind::Shape,
        "must be f64 [2]",
    );
    assert_fails(
        fold(3, &[], &x, |_, _| Ok((vec![], vec![]))),
        ErrorKind::Shape,
        "each of 3 steps",
    );
    assert_fails(while_loop(&x, |x| x[0].lt(9), |x| Ok(x.to_vec())), ErrorKind::Shape, "one bool");
    let doubled = |x: &[Array]| while_loop(x, |x| x[0].sum(..)?.lt(9), |x| Ok(vec![x[0].mul(2)?]));
    assert_fails(
        gradient(&x, |x| doubled(x)?[0].sum(..)),
        ErrorKind::Trace,
        "fixed number of steps",
    );
    let uneven =
        |x: &[Array]| if_else(&x[0].max(..)?.gt(0)?, || Ok(x.to_vec()), || Ok(vec![x[0].sum(..)?]));
    assert_fails(Jit::new(uneven).call(&x), ErrorKind::Shape, "second branch");
    let pair = [x[0].clone(), spread(&[3], 1, device)];
    assert_fails(vmap(&pair, &[Some(0); 2], |x| Ok(x.to_vec())), ErrorKind::Shape, "not 2 and 3");
    assert_fails(vmap(&x, &[None], |x| Ok(x.to_vec())), ErrorKind::Shape, "at least one");
    assert_eq!(values(&doubled(&x)?[0]), [4.0, 8.0]);
    Ok(())
}

cases! { shared: a_while_loop_stops_each_of_a_batch_at_its_own_end }
cases! { alone on gpu: loops_seldom_wait }
cases! { shared on cpu gpu paged: a_fold_slices_and_stacks_any_dtype }
cases! {
    shared on cpu gpu:
    carried_arrays_swap_and_update_without_harm,
    the_first_failed_check_of_a_loop_is_raised,
}
cases! { shared on cpu: a_branch_that_is_not_taken_has_no_effect, misuse_says_what_is_wrong }
