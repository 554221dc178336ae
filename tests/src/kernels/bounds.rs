//! A kernel touches nothing beyond its arrays.

use super::{kernel, saxpy, vector};
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device};

cases! { shared on gpu baseline: needs_no_bounds_check, surplus_threads_never_run, arrays_end_where_they_end }
cases! { shared on gpu baseline: atomics_and_lanes_are_guarded, outputs_start_alike_however_they_are_indexed }
cases! { shared on gpu baseline: a_threads_own_item_is_guarded_too }
cases! { shared on gpu: runs_past_one_dispatch }
cases! { shared on paged: arrays_may_have_several_pages }

fn check_saxpy(n: usize, device: Device) -> Outcome {
    let x = Array::iota(&[n], DType::I32, device)?;
    let y = saxpy().call().with("x", &x).with("y", (&x + 1)?).with("a", 2).run()?.remove(0);
    let values = y.to_vec::<i32>()?;
    assert!(values.len() == n && values.iter().zip(0..).all(|(&y, i)| y == 3 * i + 1), "n = {n}");
    Ok(())
}

fn needs_no_bounds_check(device: Device) -> Outcome {
    [0, 1, 256, 1009].into_iter().try_for_each(|n| check_saxpy(n, device))
}

fn runs_past_one_dispatch(device: Device) -> Outcome {
    check_saxpy(65_535 * 256 + 1009, device)
}

fn surplus_threads_never_run(device: Device) -> Outcome {
    let count = kernel("var<storage, read_write> n: atomic<u32>;", "atomicAdd(&n, 1u);");
    for threads in [0, 1, 67] {
        let n = count.call().zeros("n", &[], DType::U32).threads(&[threads]).on(device).run()?;
        assert_eq!(n[0].to_scalar::<u32>()?, threads as u32);
    }
    Ok(())
}

fn arrays_end_where_they_end(device: Device) -> Outcome {
    let stray = kernel(
        "var<storage> x: array<i32>; var<storage> none: array<i32>; var<storage, read_write> y: array<i32>;",
        "let far = (1li << 32u) + i64(id.x);
         y[0] = i32(arrayLength(&x)); y[1] = i32(arrayLength(&y)); y[2] = i32(arrayLength(&none));
         y[3] = x[3] + x[i32(id.x) - 1] + x[far] + none[id.x];
         for (var i = 2u; i < 5u; i++) { y[4] += x[i]; }
         for (var i = 6u; i < 200u; i++) { y[i] = -1; }
         y[i32(id.x) - 1] = -1; y[far] = -1;",
    );
    // The pool then has blocks that are full of something else.
    drop([vector(&[99; 64], device), vector(&[99; 64], device)]);
    let (x, none) = (vector(&[10, 20, 30], device), vector::<i32>(&[], device));
    let call = stray.call().with("x", &x).with("none", none).with("y", vector(&[7; 6], device));
    assert_eq!(call.threads(&[1]).run()?[0].to_vec::<i32>()?, [3, 6, 0, 0, 37, 7]);
    assert_eq!(x.to_vec::<i32>()?, [10, 20, 30]);
    Ok(())
}

fn atomics_and_lanes_are_guarded(device: Device) -> Outcome {
    let histogram = kernel(
        "var<storage> bin: array<i32>; var<storage, read_write> counts: array<atomic<u32>>;
         var<storage, read_write> pairs: array<vec2<f32>>;",
        "let count = &counts[bin[id.x]];
         if bin[id.x] == 2 {
             while !atomicCompareExchangeWeak(count, atomicLoad(count), 50u).exchanged {}
         } else { atomicAdd(count, 1u); }
         if id.x < 4u { pairs[id.x / 2u][id.x % 2u] = f32(id.x + arrayLength(&pairs)); }
         if id.x == 4u { pairs[2][id.x] = 9.0; pairs[3].x = 1.0; }",
    );
    let call = histogram.call().with("bin", vector(&[0, 1, 1, 3, -1, 2, 1000], device));
    let found = call.zeros("counts", &[3], DType::U32).zeros("pairs", &[3, 2], DType::F32).run()?;
    assert_eq!(found[0].to_vec::<u32>()?, [1, 2, 50]);
    assert_eq!(found[1].to_vec::<f32>()?, [3.0, 4.0, 5.0, 6.0, 0.0, 9.0]);
    Ok(())
}

/// Threads start their own items only if they have one each and touch no other.
fn outputs_start_alike_however_they_are_indexed(device: Device) -> Outcome {
    let declarations = "var<storage, read_write> y: array<i32>;";
    for index in ["id.x", "id.x ^ 1u"] {
        let odd = kernel(declarations, &format!("if ({index}) % 2u == 1u {{ y[{index}] += 1; }}"));
        for (threads, last) in [(4, 1), (2, 0)] {
            let (y, call) =
                (vector(&[5, 6, 7, 8], device), odd.call().threads(&[threads]).on(device));
            let copied = call.clone().with("y", &y).run()?[0].to_vec::<i32>()?;
            assert_eq!(copied, [5, 7, 7, 8 + last]);
            let of_temporary = call.clone().with("y", (&y * 2)?).run()?.remove(0);
            assert_eq!(of_temporary.to_vec::<i32>()?, [10, 13, 14, 16 + last]);
            let zeroed = call.zeros("y", &[4], DType::I32).run()?[0].to_vec::<i32>()?;
            assert_eq!(zeroed, [0, 1, 0, last]);
            assert_eq!(y.to_vec::<i32>()?, [5, 6, 7, 8]);
        }
    }
    Ok(())
}

fn a_threads_own_item_is_guarded_too(device: Device) -> Outcome {
    let pairs = kernel(
        "var<storage, read_write> y: array<vec2<f64>>; var<storage, read_write> seen: array<f64>;",
        "y[id.x].y += 1.0; if id.x == 0u { return; } y[id.x] = y[id.x].yx; seen[id.x] = y[id.x][0];",
    );
    let call = pairs.call().with("y", vector(&[1.0, 2.0, 3.0, 4.0], device));
    let found = call.zeros("seen", &[3], DType::F64).run()?;
    assert_eq!(found[0].to_vec::<f64>()?, [1.0, 3.0, 5.0, 3.0]);
    assert_eq!(found[1].to_vec::<f64>()?, [0.0, 5.0, 0.0]);
    Ok(())
}

fn arrays_may_have_several_pages(device: Device) -> Outcome {
    check_saxpy(1500, device)?;
    let reverse = kernel(
        "var<storage> x: array<f64>; var<storage, read_write> y: array<f64>;",
        "y[arrayLength(&y) - 1u - id.x] += x[id.x + 1u];",
    );
    let values: Vec<f64> = (0..1100).map(f64::from).collect();
    let x = vector(&values, device);
    let y = reverse.call().with("x", &x).with("y", &x).run()?[0].to_vec::<f64>()?;
    assert!(y[0] == 0.0 && y[1..].iter().all(|&y| y == 1100.0));
    Ok(())
}
