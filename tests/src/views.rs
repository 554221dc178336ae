//! Views, read alone and through fused kernels.

use crate::check::assert_same;
use crate::oracle::Host;
use crate::reductions::total;
use crate::targets::{DTYPES, NUMBERS, Outcome, cases};
use anygpu::{Array, DType, Device, Result};
use fastrand::Rng;

cases! { shared: views_read_as_copies_would, views_under_fusion, part_of_a_huge_lazy_array }

fn views(x: &Array, host: &Host) -> Result<Vec<(&'static str, Array, Host)>> {
    let turned = host.permute(&[2, 1, 0]);
    Ok(vec![
        ("transposed", x.transpose(), turned.clone()),
        ("permuted", x.permute(&[1, 2, 0])?, host.permute(&[1, 2, 0])),
        ("flipped", x.flip(2)?.flip(0)?, host.take(2, (0..31).rev()).take(0, (0..4).rev())),
        (
            "sliced",
            x.slice(1, 2..=8)?.slice_step(2, 1.., 3)?,
            host.take(1, 2..9).take(2, (1..31).step_by(3)),
        ),
        ("a later block", x.slice(0, 1..3)?, host.take(0, 1..3)),
        ("nothing", x.slice(1, 10..)?, host.take(1, 0..0)),
        (
            "broadcast",
            x.slice(1, 3..4)?.broadcast_to(&[2, 4, 5, 31])?,
            host.take(1, 3..4).broadcast_to(&[2, 4, 5, 31]),
        ),
        ("reshaped", x.reshape(&[8, 155])?, host.reshape(&[8, 155])),
        ("a reshaped transpose", x.transpose().reshape(&[62, 20])?, turned.reshape(&[62, 20])),
        (
            "a cut across a flattened transpose",
            x.transpose().reshape(&[1240])?.slice(0, 7..1000)?,
            turned.reshape(&[1240]).take(0, 7..1000),
        ),
    ])
}

fn views_read_as_copies_would(device: Device) -> Outcome {
    for dtype in DTYPES {
        let host = Host::random(&[4, 10, 31], dtype, &mut Rng::with_seed(1));
        for (name, view, expected) in views(&host.on(device), &host)? {
            assert_same(name, &view, &expected);
        }
    }
    Ok(())
}

fn views_under_fusion(device: Device) -> Outcome {
    for dtype in NUMBERS {
        let host = Host::whole(&[4, 10, 31], dtype, &mut Rng::with_seed(2));
        let row = Host::whole(&[31], dtype, &mut Rng::with_seed(3));
        let lazy = (host.on(device) + row.on(device))?;
        for (name, view, expected) in views(&lazy, &host.zip(&row, dtype, |a, b| a + b))? {
            assert_same(name, &(&view * 3)?, &expected.map(dtype, |x| x * 3.0));
            assert_same(name, &view.sum(0)?, &expected.reduce(&[0], dtype, total));
        }
    }
    Ok(())
}

fn part_of_a_huge_lazy_array(device: Device) -> Outcome {
    let values: Vec<i32> = (0..1_000_000).collect();
    let row = Array::from_slice(&values, &[values.len()], device)?;
    let table = (row.insert_axis(1)? - &row)?;
    let corner = table.slice(0, 999_998..)?.slice(1, ..2)?;
    let expected = Host::vector(&[999_998.0, 999_997.0, 999_999.0, 999_998.0], DType::I32);
    assert_same("a corner of 10^12 elements", &corner, &expected.reshape(&[2, 2]));
    Ok(())
}
