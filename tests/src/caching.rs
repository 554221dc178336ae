//! Compile once: plans, pipelines and buffers are reused, and reuse never changes an answer.

use crate::check::assert_equal;
use crate::oracle::Host;
use crate::reductions::total;
use crate::targets::{FLOATS, Outcome, cases, counted};
use anygpu::{Array, DType, Device};
use fastrand::Rng;

cases! { alone: a_new_scalar_plans_and_compiles_nothing, a_new_length_compiles_nothing, buffers_are_reused }
cases! { shared: a_plan_for_one_extent_is_not_used_for_another, results_repeat, threads_share_a_device }

fn a_new_scalar_plans_and_compiles_nothing(device: Device) -> Outcome {
    for dtype in FLOATS {
        let host = Host::whole(&[100], dtype, &mut Rng::with_seed(1));
        let x = host.on(device);
        let run = |a: f64, b: f64| {
            assert_equal("a x + b", &((&x * a)? + b)?, &host.map(dtype, |x| a * x + b));
            Ok(())
        };
        run(3.0, 5.0)?;
        let scalars = [(0.0, 1.0), (1.0, 0.0), (2.0, 2.0), (-0.5, f64::INFINITY), (f64::NAN, -1.0)];
        let rerun = || scalars.iter().try_for_each(|&(a, b)| run(a, b));
        assert_eq!(counted(|stats| stats.compiles + stats.plans, rerun), 0);
    }
    Ok(())
}

fn a_new_length_compiles_nothing(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for dtype in FLOATS {
        let mut run = |n: usize| {
            let (host, beta) = (Host::whole(&[n, 7], dtype, rng), Host::whole(&[7, 1], dtype, rng));
            let x = host.on(device);
            assert_equal("map", &(&x + 1)?, &host.map(dtype, |x| x + 1.0));
            assert_equal("total", &x.sum(..)?, &host.reduce(&[0, 1], dtype, total));
            assert_equal("columns", &x.sum(0)?, &host.reduce(&[0], dtype, total));
            assert_equal("by a vector", &x.matmul(&beta.on(device))?, &host.matmul(&beta));
            assert_equal("x'x", &x.transpose().matmul(&x)?, &host.permute(&[1, 0]).matmul(&host));
            Ok(())
        };
        run(1000)?;
        // With emulated doubles a small product stays on the GPU, and a large one goes to the CPU.
        if device.emulates(dtype) {
            run(10)?;
        }
        let rerun = || [2, 7, 1001, 1002, 4096, 200_003].into_iter().try_for_each(&mut run);
        assert_eq!(counted(|stats| stats.compiles, rerun), 0);
    }
    Ok(())
}

fn buffers_are_reused(device: Device) -> Outcome {
    let x = Host::whole(&[100_000], DType::F32, &mut Rng::with_seed(3)).on(device);
    let held = || anygpu::stats().bytes_in_use + anygpu::stats().bytes_pooled;
    let run = || anygpu::eval(&[&(&x - x.mean(..))?]);
    run()?;
    let (in_use, before) = (anygpu::stats().bytes_in_use, held());
    (0..50).try_for_each(|_| run())?;
    assert_eq!(anygpu::stats().bytes_in_use, in_use);
    assert!(held() <= before);
    Ok(())
}

fn a_plan_for_one_extent_is_not_used_for_another(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(4);
    for shape in [[1, 1], [1, 1000], [1000, 1], [1000, 1000], [1, 1]] {
        let host = Host::whole(&shape, DType::F32, rng);
        let expected = host.map(DType::F32, |x| x * x).reduce(&[1], DType::F32, total);
        assert_equal("row sums of squares", &host.on(device).pow(2)?.sum(1)?, &expected);
    }
    Ok(())
}

fn results_repeat(device: Device) -> Outcome {
    let x = Host::random(&[200_000, 5], DType::F32, &mut Rng::with_seed(5)).on(device);
    let run = || (x.transpose().matmul(&x)? + x.exp()?.sum(0))?.to_vec::<f32>();
    let first = run()?;
    for _ in 0..5 {
        assert_eq!(run()?, first);
    }
    Ok(())
}

fn threads_share_a_device(device: Device) -> Outcome {
    let shared = (Array::from_slice(&[1; 1000], &[1000], device)? * 2)?;
    let work = |thread: i32| {
        for round in 0..50 {
            let own = Array::from_slice(&[thread + round; 1000], &[1000], device)?;
            let centred = (&own - own.max(..))?;
            let total = ((centred + &own)? * &shared)?.sum(..)?;
            assert_eq!(total.to_scalar::<i32>()?, 2000 * (thread + round));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..8).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
