//! Gathers, scatters, sums by group and masks.

use crate::check::{assert_equal, assert_same};
use crate::errors::assert_fails;
use crate::oracle::Host;
use crate::targets::{NUMBERS, Outcome, cases, real_dtypes};
use anygpu::{Array, DType, Device, ErrorKind, StepKind};
use fastrand::Rng;

cases! { shared: takes, gathers_fuse, indices_out_of_range, scatters, sums_by_group, long_float_groups, masks }

fn indices(shape: &[usize], extent: usize, rng: &mut Rng) -> Host {
    Host::from_fn(shape, DType::I32, |_| rng.usize(..extent) as f64)
}

fn takes(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for dtype in real_dtypes() {
        let (host, at) = (Host::random(&[5, 9, 3], dtype, rng), indices(&[2, 7], 9, rng));
        let expected = host.take(1, at.values.iter().map(|&n| n as usize)).reshape(&[5, 2, 7, 3]);
        assert_same("take", &host.on(device).take(&at.on(device), 1)?, &expected);
    }
    let host = Host::random(&[6, 8], DType::F32, rng);
    let (view, copy) =
        (host.on(device).flip(1)?.transpose(), host.take(1, (0..8).rev()).permute(&[1, 0]));
    for dtype in [DType::U8, DType::I64] {
        let at = indices(&[11, 6], 8, rng);
        let expected = Host::from_fn(&[11, 6], DType::F32, |index| {
            copy.at(&[at.at(index) as usize, index[1]])
        });
        assert_same(
            "take_along",
            &view.take_along(&at.map(dtype, |n| n).on(device), 0)?,
            &expected,
        );
    }
    let digits = Array::from_slice(&[0, 10, 20, 30, 40], &[5], device)?;
    for run in [[1, 2, 3, 4], [1, 3, 2, 4], [0, 1, 1, 3], [4, 3, 2, 1]] {
        let taken = digits.take(&Array::from_slice(&run, &[4], device)?, 0)?;
        assert_eq!(taken.to_vec::<i32>()?, run.map(|n| 10 * n));
    }
    assert_eq!(view.take(&Array::full(&[0], 0, DType::I32, device)?, 1)?.shape(), [8, 0]);
    Ok(())
}

fn gathers_fuse(device: Device) -> Outcome {
    let x = Array::from_slice(&[1.0f32, 2.0, 3.0, 4.0], &[4], device)?;
    let backwards = (3 - Array::iota(&[4], DType::I32, device)?)?;
    let total = (x.take_or(&backwards, 0, 0)? * &x)?.sum(..)?;
    assert_eq!(
        total.explain()?.steps.iter().map(|step| step.kind).collect::<Vec<_>>(),
        [StepKind::Reduce]
    );
    assert_eq!(total.to_scalar::<f32>()?, 20.0);

    // A gather must not share a kernel with what computes its source, though they have one length.
    let doubled = (&x * 2)?;
    let reversed = doubled.take_or(&backwards, 0, 0)?;
    anygpu::eval(&[&doubled, &reversed])?;
    assert_eq!(reversed.to_vec::<f32>()?, [8.0, 6.0, 4.0, 2.0]);
    Ok(())
}

fn indices_out_of_range(device: Device) -> Outcome {
    let x = Array::from_slice(&[10, 20, 30], &[3], device)?;
    for bad in [-1i64, 3, 1 << 32] {
        let at = Array::from_slice(&[1, bad], &[2], device)?;
        let text = "an index is out of range for an axis of extent 3";
        let constant = Array::full(&[3], 7, DType::I32, device)?;
        for result in [
            x.take(&at, 0)?,
            constant.take(&at, 0)?,
            x.scatter(&at, 0, 0)?,
            x.scatter_add(&at, 1, 0)?,
        ] {
            assert_fails(result.sum(..)?.to_scalar::<i32>(), ErrorKind::Value, text);
        }
        assert_fails(
            x.take(&Array::full(&[], bad, DType::I64, device)?, 0),
            ErrorKind::Value,
            text,
        );
        assert_eq!(x.take_or(&at, 0, -5)?.to_vec::<i32>()?, [20, -5]);
    }
    assert_fails(
        x.take(&x.cast(DType::F32)?, 0),
        ErrorKind::DType,
        "indices must be integers, not f32",
    );
    assert_fails(x.slice(0, ..0)?.take(&x, 0), ErrorKind::Value, "extent 0");
    assert_fails(x.scatter(&x, x.slice(0, ..2)?, 0), ErrorKind::Shape, "do not broadcast to [3]");
    assert_eq!(x.to_vec::<i32>()?, [10, 20, 30]);
    Ok(())
}

fn scatters(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for dtype in [DType::F32, DType::F64, DType::I32, DType::I8, DType::I64] {
        // Few places and many, which a GPU sums in different ways.
        for (extent, by_slice) in [(5, true), (100, true), (100, false)] {
            let (base, values) =
                (Host::whole(&[3, extent, 2], dtype, rng), Host::whole(&[3, 400, 2], dtype, rng));
            let at = indices(if by_slice { &[1, 400, 1] } else { &[3, 400, 2] }, extent - 1, rng);
            let given = if by_slice { at.reshape(&[400]) } else { at.clone() }.on(device);
            let (x, y) = (base.on(device), values.on(device));
            assert_same(
                "the last wins",
                &x.scatter(&given, &y, 1)?,
                &base.scattered(&at, &values, 1, |_, new| new),
            );
            assert_equal(
                "all add",
                &x.scatter_add(&given, &y, 1)?,
                &base.scattered(&at, &values, 1, |a, b| a + b),
            );
        }
    }
    Ok(())
}

fn sums_by_group(device: Device) -> Outcome {
    for dtype in NUMBERS {
        for count in [3, 200] {
            let x = Host::vector(&[1.0, 2.0, 4.0, 8.0, 16.0, 32.0], dtype).on(device);
            let groups = Array::from_slice(&[2, -1, 0, 2, 200, i32::MIN], &[6], device)?;
            let expected = Host::from_fn(&[count], dtype, |index| {
                [4.0, 0.0, 9.0].get(index[0]).copied().unwrap_or(0.0)
            });
            assert_same(
                "groups out of range are left out",
                &x.sum_by_group(&groups, count, 0)?,
                &expected,
            );
        }
    }
    for count in [3, 200] {
        let x = Host::vector(&[f64::NAN, 1e30, 1.0, f64::INFINITY, 2.0], DType::F32).on(device);
        let sums = x.sum_by_group(&Array::from_slice(&[0, 1, 2, 1, 2], &[5], device)?, count, 0)?;
        assert_same(
            "groups do not leak",
            &sums.slice(0, ..3)?,
            &Host::vector(&[f64::NAN, f64::INFINITY, 3.0], DType::F32),
        );
    }
    Ok(())
}

fn long_float_groups(device: Device) -> Outcome {
    let len = 100_000;
    let terms =
        Host::from_fn(&[len], DType::F32, |index| if index[0] == 0 { 2f64.powi(24) } else { 1.0 });
    let groups = Array::iota(&[len], DType::I32, device)?.gt(60_000)?.select(70, 0)?;
    let sums = terms.on(device).sum_by_group(&groups, 71, 0)?.to_vec::<f32>()?;
    assert_eq!((sums[0], sums[1], sums[70]), (16_837_216.0, 0.0, 39_999.0));
    Ok(())
}

fn masks(device: Device) -> Outcome {
    let host = Host::random(&[5000, 3], DType::F32, &mut Rng::with_seed(3));
    let x = host.on(device);
    let positive =
        |values: &[f64]| (0..values.len()).filter(|&n| values[n] > 0.0).collect::<Vec<_>>();
    let found = x.gt(0)?.nonzero()?.to_vec::<i32>()?;
    assert!(found.into_iter().map(|n| n as usize).eq(positive(&host.values)));
    let rows = positive(&host.take(1, 1..2).values);
    assert_same("filter", &x.filter(&x.at(1, 1)?.gt(0)?, 0)?, &host.take(0, rows.into_iter()));

    assert_eq!(x.gt(9)?.nonzero()?.shape(), [0]);
    assert_eq!(x.slice(0, ..0)?.nonzero()?.shape(), [0]);
    assert_eq!(x.filter(&x.at(1, 0)?.gt(9)?, 0)?.shape(), [0, 3]);
    assert_eq!(Array::full(&[], 2, DType::I8, device)?.nonzero()?.to_vec::<i32>()?, [0]);
    assert_fails(x.filter(&x.gt(0)?, 0), ErrorKind::Shape, "does not fit axis 0");
    Ok(())
}
