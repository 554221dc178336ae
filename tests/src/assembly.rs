//! Arrays that are made from nothing or from others, and updates in place.

use crate::check::{assert_equal, assert_same, assert_within_ulps};
use crate::errors::assert_fails;
use crate::oracle::Host;
use crate::reductions::total;
use crate::targets::{FLOATS, Outcome, cases, real_dtypes};
use anygpu::{Array, DType, Device, ErrorKind};
use fastrand::Rng;

cases! { shared on cpu gpu baseline paged: concatenation, padding_and_updates, an_update_spares_whoever_holds_the_old }
cases! { shared: many_parts, tiles_and_triangles, sequences, bad_shapes, a_pending_result_patches_its_own_broadcast }
cases! { shared on cpu gpu: long_parts }
cases! { alone: an_update_needs_no_second_buffer }

fn concatenation(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for dtype in real_dtypes() {
        let (a, b) = (Host::random(&[67, 41], dtype, rng), Host::random(&[41, 67], dtype, rng));
        let (x, y, empty) =
            (a.on(device), b.on(device).transpose(), Array::full(&[67, 0], 0, dtype, device)?);
        assert_same("down", &Array::concatenate(&[&x, &y], 0)?, &a.joined(&b.permute(&[1, 0]), 0));
        assert_same(
            "across",
            &Array::concatenate(&[&y, &empty, &x, &x], 1)?,
            &b.permute(&[1, 0]).joined(&a, 1).joined(&a, 1),
        );
    }
    let (whole, half) =
        (Array::from_slice(&[1, 2], &[2], device)?, Array::full(&[2], 0.5, DType::F32, device)?);
    assert_eq!(Array::stack(&[&whole, &half], 1)?.to_vec::<f32>()?, [1.0, 0.5, 2.0, 0.5]);
    Ok(())
}

fn many_parts(device: Device) -> Outcome {
    let x = Array::iota(&[700], DType::I32, device)?;
    let parts = (0..700).rev().map(|n| x.slice(0, n..=n)).collect::<Result<Vec<_>, _>>()?;
    assert!(
        Array::concatenate(&parts.iter().collect::<Vec<_>>(), 0)?
            .to_vec::<i32>()?
            .into_iter()
            .eq((0..700).rev())
    );
    Ok(())
}

fn padding_and_updates(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for dtype in [DType::U8, DType::F16, DType::F32, DType::F64] {
        let (host, patch) =
            (Host::random(&[70, 61], dtype, rng), Host::random(&[30, 19], dtype, rng));
        let background = Host::from_fn(&[73, 63], dtype, |_| 7.0);
        assert_same(
            "pad",
            &host.on(device).pad(&[[1, 2], [2, 0]], 7)?,
            &background.updated(&[1, 2], &[1, 1], &host),
        );
        let updated = host.on(device).update_step(&[5, 3], &[2, 3], &patch.on(device))?;
        assert_same("in steps", &updated, &host.updated(&[5, 3], &[2, 3], &patch));
        let updated = host.on(device).transpose().update(&[31, 1], &patch.on(device))?;
        assert_same(
            "of a view",
            &updated,
            &host.permute(&[1, 0]).updated(&[31, 1], &[1, 1], &patch),
        );
    }
    Ok(())
}

/// On the CPU several threads share each, and their shares end in the middle of a line.
fn long_parts(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    let host = Host::random(&[211, 2203], DType::F64, rng);
    let (x, patch) = (host.on(device), Host::random(&[101, 1100], DType::F64, rng));
    for steps in [[1, 1], [2, 1], [2, 2]] {
        let updated = x.update_step(&[5, 3], &steps, &patch.on(device))?;
        assert_same("long parts", &updated, &host.updated(&[5, 3], &steps, &patch));
    }
    Ok(())
}

fn an_update_spares_whoever_holds_the_old(device: Device) -> Outcome {
    let fresh = || Array::from_slice(&[1, 2, 3, 4, 5], &[5], device);
    let zero = Array::full(&[1], 0, DType::I32, device)?;

    let x = fresh()?;
    assert_eq!(x.update(&[0], &zero)?.to_vec::<i32>()?, [0, 2, 3, 4, 5]);
    assert_eq!(x.to_vec::<i32>()?, [1, 2, 3, 4, 5]);

    let (pending, updated) = ((&x * 2)?, x.update(&[0], &zero)?);
    let shared = (&x + 1)?;
    let patched = x.update(&[1], &shared.slice(0, ..2)?)?;
    drop(x);
    assert_eq!(
        (updated.to_vec::<i32>()?, pending.to_vec::<i32>()?),
        (vec![0, 2, 3, 4, 5], vec![2, 4, 6, 8, 10])
    );
    drop((updated, pending));
    assert_eq!(
        (patched.to_vec::<i32>()?, shared.to_vec::<i32>()?),
        (vec![1, 2, 3, 4, 5], vec![2, 3, 4, 5, 6])
    );

    let shifted = fresh().and_then(|x| x.update(&[1], &x.slice(0, ..4)?))?;
    assert_eq!(shifted.to_vec::<i32>()?, [1, 1, 2, 3, 4]);

    // The update is made in place, and then a later step of the same evaluation fails.
    let updated = fresh().and_then(|x| x.update(&[0], &x.slice(0, 4..)?.mul(2)?))?;
    assert_fails(updated.take(&updated, 0)?.to_vec::<i32>(), ErrorKind::Value, "out of range");
    assert_eq!(updated.to_vec::<i32>()?, [10, 2, 3, 4, 5]);
    Ok(())
}

/// The patch is then a plain copy of the result, which the result's own kernel makes.
fn a_pending_result_patches_its_own_broadcast(device: Device) -> Outcome {
    let host = Host::whole(&[5, 5], DType::F32, &mut Rng::with_seed(8));
    let x = host.on(device);
    let sums = host.reduce(&[1], DType::F32, total);
    for (result, expected) in [(x.sum(1)?, sums), (x.matmul(&x)?, host.matmul(&host))] {
        let (row, len) = (result.reshape(&[1, result.len()])?, result.len());
        let patched = row.broadcast_to(&[3, len])?.update(&[1, 0], &row)?;
        assert_equal("patched", &patched, &expected.reshape(&[1, len]).broadcast_to(&[3, len]));
    }
    Ok(())
}

fn an_update_needs_no_second_buffer(device: Device) -> Outcome {
    let held = || anygpu::stats().bytes_in_use + anygpu::stats().bytes_pooled;
    // No other case uses this size, so that a second buffer could not come from the pool.
    let mut x = Array::from_slice(&vec![0u16; 2_750_000], &[2_750_000], device)?;
    anygpu::eval(&[&x])?;
    let before = held();
    for n in 1..=300usize {
        x = x.update(&[n], &x.slice(0, n - 1..n)?.add(1)?)?;
        if n % 100 == 0 {
            anygpu::eval(&[&x])?;
        }
    }
    assert!(held() < before + (1 << 20), "it grew from {before} to {}", held());
    assert!(x.slice(0, ..302)?.to_vec::<u16>()?.into_iter().eq((0..=300).chain([0])));
    Ok(())
}

fn tiles_and_triangles(device: Device) -> Outcome {
    let host = Host::random(&[2, 3, 5], DType::F32, &mut Rng::with_seed(3))
        .map(DType::F32, |x| if x > 1.0 { f64::NAN } else { x });
    let x = host.on(device);
    let from = |shape: &[usize], f: &dyn Fn(&[usize]) -> f64| Host::from_fn(shape, DType::F32, f);
    assert_same(
        "tile",
        &x.tile(&[1, 3, 2])?,
        &from(&[2, 9, 10], &|i| host.at(&[i[0], i[1] % 3, i[2] % 5])),
    );
    assert_same(
        "repeat",
        &x.repeat(2, 1)?,
        &from(&[2, 6, 5], &|i| host.at(&[i[0], i[1] / 2, i[2]])),
    );
    for offset in [-9isize, -1, 0, 3] {
        let kept = |holds: fn(&isize, &isize) -> bool| {
            from(&[2, 3, 5], &|i| {
                if holds(&(i[2] as isize - i[1] as isize), &offset) { host.at(i) } else { 0.0 }
            })
        };
        assert_same("lower", &x.lower_triangle(offset)?, &kept(isize::le));
        assert_same("upper", &x.upper_triangle(offset)?, &kept(isize::ge));
        let rows: Vec<usize> = (0..3usize)
            .filter(|row| row.checked_add_signed(offset).is_some_and(|column| column < 5))
            .collect();
        let diagonal = from(&[2, rows.len()], &|i| {
            host.at(&[i[0], rows[i[1]], rows[i[1]].wrapping_add_signed(offset)])
        });
        assert_same("diagonal", &x.diagonal(offset)?, &diagonal);
    }
    let spread = from(&[2, 3, 5, 5], &|i| if i[2] == i[3] { host.at(&i[..3]) } else { 0.0 });
    assert_same("diagonal_matrix", &x.diagonal_matrix()?, &spread);
    Ok(())
}

fn sequences(device: Device) -> Outcome {
    assert_eq!(
        Array::iota(&[2, 3], DType::U8, device)?.transpose().to_vec::<u8>()?,
        [0, 3, 1, 4, 2, 5]
    );
    assert_eq!(Array::eye(2, 3, DType::I16, device)?.to_vec::<i16>()?, [1, 0, 0, 0, 1, 0]);
    #[cfg(target_pointer_width = "64")]
    assert_eq!(
        Array::iota(&[1 << 31], DType::I32, device)?.at(0, (1 << 31) - 1)?.to_scalar::<i32>()?,
        i32::MAX
    );
    for dtype in FLOATS {
        let line = Array::linspace(0.1, 0.7, 50, dtype, device)?;
        assert_within_ulps(
            "linspace",
            &line,
            &Host::from_fn(&[50], dtype, |i| 0.1 + 0.6 * i[0] as f64 / 49.0),
            4,
        );
        assert_same("its ends", &line.slice_step(0, .., 49)?, &Host::vector(&[0.1, 0.7], dtype));
        assert_same(
            "one point",
            &Array::linspace(2.0, 3.0, 1, dtype, device)?,
            &Host::vector(&[2.0], dtype),
        );
    }
    for count in [2, 3] {
        let widest =
            Array::linspace(-f64::MAX, f64::MAX, count, DType::F64, device)?.to_vec::<f64>()?;
        assert_eq!(
            (widest[0], widest[count - 1], widest.iter().sum::<f64>()),
            (-f64::MAX, f64::MAX, 0.0)
        );
    }
    Ok(())
}

fn bad_shapes(device: Device) -> Outcome {
    let x = Array::iota(&[2, 3], DType::I32, device)?;
    let failures = [
        (Array::concatenate(&[], 0), "there are no arrays"),
        (
            Array::concatenate(&[&x, &x.transpose()], 0),
            "shapes [2, 3] and [3, 2] differ off axis 0",
        ),
        (Array::stack(&[&x, &x.flatten()?], 0), "stack: shapes"),
        (x.pad(&[[1, 1]], 0), "a pair of widths for each axis"),
        (x.pad(&[[usize::MAX, 1], [0, 0]], 0), "more than the limit"),
        (x.update(&[1, 0], &x), "is not within shape [2, 3]"),
        (x.update_step(&[0, 0], &[usize::MAX, 1], &x), "is not within shape [2, 3]"),
        (x.tile(&[2]), "a count for each axis"),
        (x.flatten()?.diagonal(0), "needs at least two axes"),
    ];
    for (result, text) in failures {
        assert_fails(result, ErrorKind::Shape, text);
    }
    Ok(())
}
