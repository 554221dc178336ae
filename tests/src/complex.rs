//! Complex arrays, against `num_complex` on the host.

use crate::check::epsilon;
use crate::errors::assert_fails;
use crate::targets::{Outcome, cases};
use anygpu::{Array, Complex, DType, Device, ErrorKind, Result};
use fastrand::Rng;

cases! {
    shared: parts_and_views, arithmetic, infinities, functions, sums_and_products, what_complex_numbers_lack
}

type Z = Complex<f64>;
const COMPLEX: [DType; 2] = [DType::C64, DType::C128];

/// Values that c64 holds exactly.
fn random(len: usize, seed: u64) -> Vec<Z> {
    let rng = &mut Rng::with_seed(seed);
    (0..len)
        .map(|_| Z::new((4.0 * rng.f32() - 2.0).into(), (4.0 * rng.f32() - 2.0).into()))
        .collect()
}

fn upload(values: &[Z], shape: &[usize], dtype: DType, device: Device) -> Result<Array> {
    let singles: Vec<_> = values.iter().map(|z| Complex::new(z.re as f32, z.im as f32)).collect();
    if dtype == DType::C64 {
        Array::from_slice(&singles, shape, device)
    } else {
        Array::from_slice(values, shape, device)
    }
}

pub fn download(array: &Array) -> Result<Vec<Z>> {
    if array.dtype() == DType::C128 {
        return array.to_vec();
    }
    Ok(array
        .to_vec::<Complex<f32>>()?
        .into_iter()
        .map(|z| Z::new(z.re.into(), z.im.into()))
        .collect())
}

#[track_caller]
fn assert_close(
    what: &str,
    actual: Result<Array>,
    expected: impl IntoIterator<Item = Z>,
    epsilons: f64,
) {
    let actual = actual.unwrap();
    let (values, expected) = (download(&actual).unwrap(), expected.into_iter().collect::<Vec<_>>());
    assert_eq!(values.len(), expected.len(), "{what}");
    for (got, want) in values.into_iter().zip(expected) {
        let tolerance = epsilons * epsilon(actual.dtype().part()) * want.norm();
        assert!(
            got == want || (got - want).norm() <= tolerance,
            "{what} in {}: {got}, not {want}",
            actual.dtype()
        );
    }
}

fn parts_and_views(device: Device) -> Outcome {
    let values = random(6, 1);
    for dtype in COMPLEX {
        let z = upload(&values, &[2, 3], dtype, device)?;
        assert_eq!((z.dtype(), z.real().dtype()), (dtype, dtype.part()));
        assert_close("as it came", Ok(z.clone()), values.clone(), 0.0);
        assert_close(
            "transposed",
            z.transpose().flatten(),
            [0, 3, 1, 4, 2, 5].map(|n| values[n]),
            0.0,
        );
        assert_close("one element", z.at(0, 1)?.at(0, 1), [values[4]], 0.0);
        assert_close(
            "parts swapped",
            z.imag().complex(z.real()),
            values.iter().map(|z| Z::new(z.im, z.re)),
            0.0,
        );
        assert_close(
            "conjugate",
            z.conj()?.to_device(Device::cpu()),
            values.iter().map(Z::conj),
            0.0,
        );
        assert_close(
            "joined",
            Array::concatenate(&[&z, &z.real()], 0),
            values.iter().copied().chain(values.iter().map(|z| z.re.into())),
            0.0,
        );
        assert_close(
            "taken",
            z.flatten()?.take(&Array::from_slice(&[5, 0], &[2], device)?, 0),
            [values[5], values[0]],
            0.0,
        );
        assert_close(
            "constant",
            Array::full(&[2], Z::new(1.0, -2.0), dtype, device),
            [Z::new(1.0, -2.0); 2],
            0.0,
        );
        assert_eq!(z.eq(z.conj()?.conj()?)?.all(..)?.to_vec::<bool>()?, [true]);
        assert_eq!(z.sub(z.real())?.cast(DType::Bool)?.all(..)?.to_vec::<bool>()?, [true]);
    }
    Ok(())
}

fn arithmetic(device: Device) -> Outcome {
    let (a, b) = (random(200, 2), random(200, 3));
    let pairs = |f: fn(Z, Z) -> Z| a.iter().zip(&b).map(move |(&a, &b)| f(a, b));
    for dtype in COMPLEX {
        let (z, w) = (upload(&a, &[200], dtype, device)?, upload(&b, &[200], dtype, device)?);
        assert_close("sub", &z - &w, pairs(|a, b| a - b), 1.0);
        assert_close("mul", &z * &w, pairs(|a, b| a * b), 2.0);
        assert_close("div", &z / &w, pairs(|a, b| a / b), 6.0);
        assert_close("a real times i", z.real().mul(Z::I), pairs(|a, _| a.re * Z::I), 0.0);
        let huge = if dtype == DType::C64 { 2f64.powi(100) } else { 2f64.powi(900) };
        assert_close("div does not overflow", (&z * huge)? / (&w * huge), pairs(|a, b| a / b), 6.0);
    }
    Ok(())
}

/// By the rules of C99's Annex G.
fn infinities(device: Device) -> Outcome {
    const INF: f64 = f64::INFINITY;
    const NAN: f64 = f64::NAN;
    // Two operands, their product and their quotient.
    let rows = [
        [(INF, INF), (1.0, 0.0), (INF, INF), (INF, INF)],
        [(INF, NAN), (0.0, -2.0), (NAN, -INF), (NAN, INF)],
        [(INF, 1.0), (2.0, 0.0), (INF, NAN), (INF, NAN)],
        [(NAN, INF), (NAN, INF), (-INF, NAN), (NAN, NAN)],
        [(1.0, -2.0), (0.0, 0.0), (0.0, 0.0), (INF, -INF)],
        [(1.0, 0.0), (-INF, INF), (-INF, INF), (0.0, 0.0)],
        [(INF, 0.0), (0.0, 0.0), (NAN, NAN), (INF, NAN)],
        [(NAN, 1.0), (2.0, 3.0), (NAN, NAN), (NAN, NAN)],
    ];
    let column = |n: usize| rows.map(|row| Z::new(row[n].0, row[n].1));
    let shown =
        |values: &[Z]| values.iter().map(|z| format!("{:?}", z + Z::ZERO)).collect::<Vec<_>>();
    for dtype in COMPLEX {
        let [z, w] = [0, 1].map(|n| upload(&column(n), &[rows.len()], dtype, device).unwrap());
        assert_eq!(shown(&download(&z.mul(&w)?)?), shown(&column(2)), "products in {dtype}");
        assert_eq!(shown(&download(&z.div(&w)?)?), shown(&column(3)), "quotients in {dtype}");
    }
    Ok(())
}

fn functions(device: Device) -> Outcome {
    let edges = [(-4.0, 0.0), (-4.0, -0.0), (0.0, 2.0), (1.0, 2f64.powi(-12)), (9.0, 0.0)];
    let values = [random(200, 7), edges.map(|(re, im)| Z::new(re, im)).to_vec()].concat();
    let each = |f: fn(Z) -> Z| values.iter().map(move |&z| f(z));
    // The compositions are the same for doubles, which take long to compile when they are emulated.
    for dtype in COMPLEX.into_iter().filter(|&dtype| !device.emulates(dtype)) {
        let z = upload(&values, &[values.len()], dtype, device)?;
        assert_close(
            "abs and angle",
            z.abs()?.complex(z.angle()?),
            each(|z| Z::new(z.norm(), z.arg())),
            3.0,
        );
        assert_close("sqrt", z.sqrt(), each(Z::sqrt), 6.0);
        assert_close("exp", z.exp(), each(Z::exp), 6.0);
        let logarithm =
            |z: Z| if z.re == 1.0 { Z::new((z.im * z.im).ln_1p() / 2.0, z.arg()) } else { z.ln() };
        assert_close("log", z.log(), each(logarithm), 8.0);
        assert_close("pow", z.pow(Z::new(0.5, -1.0)), each(|z| z.powc(Z::new(0.5, -1.0))), 16.0);
        let past_the_range = if dtype == DType::C64 { 89.0 } else { 710.0 };
        let part = (past_the_range - 10.0f64).exp() * 1.5f64.cos() * 10f64.exp();
        let large = upload(&[Z::new(past_the_range, 1.5); 2], &[2], dtype, device)?;
        assert_close("a part of a huge exp", large.exp()?.real().complex(0), [part.into(); 2], 8.0);
        let zero = upload(&[Z::ZERO; 2], &[2], dtype, device)?;
        assert_close(
            "powers of 0",
            zero.pow(Array::iota(&[2], DType::I32, device)?),
            [Z::ONE, Z::ZERO],
            0.0,
        );
        assert_close("the root of 0", zero.sqrt(), [Z::ZERO; 2], 0.0);
    }
    Ok(())
}

fn sums_and_products(device: Device) -> Outcome {
    let whole = |seed| -> Vec<Z> {
        random(12, seed)
            .iter()
            .map(|z| Z::new((4.0 * z.re).round(), (4.0 * z.im).round()))
            .collect()
    };
    let (a, b) = (whole(4), whole(5));
    for dtype in COMPLEX {
        let (z, w) = (upload(&a, &[3, 4], dtype, device)?, upload(&b, &[4, 3], dtype, device)?);
        assert_close("sum", z.sum(1), a.chunks(4).map(|row| row.iter().sum()), 0.0);
        assert_close("mean", z.mean(1), a.chunks(4).map(|row| row.iter().sum::<Z>() / 4.0), 0.0);
        assert_close("cumsum", z.flatten()?.cumsum(0), (1..=12).map(|n| a[..n].iter().sum()), 0.0);
        let product = (0..9).map(|n| (0..4).map(|k| a[n / 3 * 4 + k] * b[k * 3 + n % 3]).sum());
        assert_close("matmul", z.matmul(&w), product, 0.0);
    }
    Ok(())
}

fn what_complex_numbers_lack(device: Device) -> Outcome {
    let z = upload(&random(4, 6), &[4], DType::C64, device)?;
    assert_fails(z.lt(&z), ErrorKind::DType, "lt: it does not take c64 arrays");
    assert_fails(z.max(..), ErrorKind::DType, "max: it does not take c64 arrays");
    assert_fails(z.cast(DType::F32), ErrorKind::DType, "would lose the imaginary part");
    assert_fails(Array::full(&[], Z::I, DType::F64, device), ErrorKind::DType, "does not fit f64");
    Ok(())
}
