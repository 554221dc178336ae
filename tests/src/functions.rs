//! What the accuracy tests do not measure: exact results, NA, fusion and other dtypes.

use crate::accuracy::functions::evaluate;
use crate::accuracy::functions_with_arities;
use crate::check::{assert_equal, assert_same, assert_within_ulps};
use crate::oracle::Host;
use crate::targets::{FLOATS, Outcome, cases};
use anygpu::{Array, DType, Device, Distribution, ErrorKind, Tail};
use fastrand::Rng;
use std::f64::consts::FRAC_PI_2;

cases! { shared: exact_values, saturation, one_value, literal_parameters, missing_values, other_dtypes, long_functions }
cases! { shared on cpu gpu: gamma_logs_at_the_end_of_the_range, sums_of_a_looping_function }

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// Results that a float can hold, and that people compare with `==`.
fn exact_values(device: Device) -> Outcome {
    for dtype in FLOATS {
        let check = |name: &str, rows: Vec<Vec<f64>>| {
            let column = |n: usize| Host::from_fn(&[rows.len()], dtype, |i| rows[i[0]][n]);
            let arguments: Vec<_> = (1..rows[0].len()).map(|n| column(n).on(device)).collect();
            assert_equal(name, &evaluate(name, &[], &arguments).unwrap(), &column(0));
        };
        let table = |range: std::ops::Range<i32>, row: &dyn Fn(f64) -> Vec<f64>| {
            range.map(|n| row(n.into())).collect::<Vec<_>>()
        };
        let decades = if dtype == DType::F32 { -37..39 } else { -307..309 };
        check("log10", table(decades, &|n| vec![n, format!("1e{n}").parse().unwrap()]));
        check("log2", table(-126..128, &|n| vec![n, n.exp2()]));
        let powers = |base: f64| table(0..25, &|n| vec![n, base.powf(n), base]);
        let powers = (2..100).flat_map(|base| powers(base.into()));
        check("log_base", powers.filter(|row| row[1] < 16e6).collect());
        check("cbrt", table(-255..256, &|n| vec![n, n * n * n]));
        check("rsqrt", table(-60..60, &|n| vec![n.exp2(), (-2.0 * n).exp2()]));
        check("hypot", table(0..60, &|n| vec![n * n + 1.0, n * n - 1.0, 2.0 * n]));
        check("gamma", table(1..15, &|n| vec![(1..n as i64).product::<i64>() as f64, n]));
        check("lgamma", vec![vec![0.0, 1.0], vec![0.0, 2.0]]);
        check("sinpi", table(-9..9, &|n| vec![(n * FRAC_PI_2).sin().round(), n / 2.0]));
        check("cospi", table(-9..9, &|n| vec![(n * FRAC_PI_2).cos().round(), n / 2.0]));
        check("tanpi", table(-9..9, &|n| vec![1.0 - 2.0 * n.rem_euclid(2.0), n / 2.0 + 0.25]));
        check("round_digits", table(-999..999, &|n| vec![n / 100.0, n / 100.0 + 0.003, 2.0]));
        check("signif", table(100..999, &|n| vec![n / 1e4, n / 1e4 + 3e-5, 3.0]));
        check("erfc", vec![vec![1.0, 0.0], vec![2.0, -INFINITY], vec![0.0, INFINITY]]);
        check("erf", vec![vec![0.0, 0.0], vec![-1.0, -INFINITY], vec![1.0, INFINITY]]);
        check("erfinv", vec![vec![0.0, 0.0], vec![-INFINITY, -1.0], vec![NAN, 1.5]]);
        let ends = [[INFINITY, 0.0], [0.0, 1.0], [-INFINITY, 2.0], [NAN, -1.0], [NAN, 3.0]];
        check("erfcinv", ends.map(Vec::from).into());
        check(
            "rsqrt",
            [[INFINITY, 0.0], [-INFINITY, -0.0], [0.0, INFINITY], [NAN, -1.0]]
                .map(Vec::from)
                .into(),
        );
        check("cbrt", vec![vec![-INFINITY; 2], vec![NAN; 2]]);
        check(
            "hypot",
            [[INFINITY, NAN, -INFINITY], [NAN, 1.0, NAN], [0.0; 3]].map(Vec::from).into(),
        );
        check("pnorm", vec![vec![0.5, 3.0, 3.0, 2.0]; 2]);
        check("qnorm", vec![vec![3.0, 0.5, 3.0, 2.0]; 2]);
    }
    Ok(())
}

/// A tanh that is built on exp overflows inside.
fn saturation(device: Device) -> Outcome {
    for dtype in FLOATS {
        let values = [44.0, 45.0, 1000.0, -44.0, -45.0, -1000.0];
        let x = Host::from_fn(&[2, 3], dtype, |i| values[3 * i[0] + i[1]]);
        let identity = Host::from_fn(&[3, 3], dtype, |i| f64::from(i[0] == i[1]));
        let expected = x.map(dtype, f64::signum);
        assert_same("tanh", &x.on(device).tanh()?, &expected);
        assert_same(
            "after a product",
            &x.on(device).matmul(&identity.on(device))?.tanh()?,
            &expected,
        );
    }
    Ok(())
}

/// A function has the same bits alone, among others that share its terms, and inside a reduction.
fn one_value(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(5);
    for dtype in FLOATS {
        let x = Host::random(&[2000], dtype, rng).on(device);
        let stored = |x: Array| Host::read(&x).on(device);
        let fused = || x.tanh()?.add(x.mul(&x)?.rsqrt()?);
        let expected = Host::read(&stored(x.tanh()?).add(stored(stored(x.mul(&x)?).rsqrt()?))?);
        assert_same("fused", &fused()?, &expected);
        let greatest = expected.values.iter().copied().fold(-INFINITY, f64::max);
        assert_eq!(Host::read(&fused()?.max(..)?).values, [greatest]);
    }
    Ok(())
}

/// A driver may compile a shader afresh for the values of its scalars, and must not undo its fences.
fn literal_parameters(device: Device) -> Outcome {
    let x = Host::from_fn(&[500], DType::F32, |i| 0.1 * i[0] as f64).on(device);
    let cases: [(&str, &[f64]); 4] = [
        ("dnorm", &[20.0, 3.0]),
        ("dgamma", &[0.5, 3.0]),
        ("pgamma", &[25.0, 0.7]),
        ("dt", &[3.0]),
    ];
    for (name, parameters) in cases {
        let with = |make: &dyn Fn(f64) -> Array| {
            let parameters = parameters.iter().map(|&value| make(value));
            evaluate(name, &[], &[x.clone()].into_iter().chain(parameters).collect::<Vec<_>>())
        };
        let stored = with(&|value| Host::vector(&[value; 500], DType::F32).on(device))?;
        let literal = with(&|value| Array::full(&[], value, DType::F32, device).unwrap())?;
        assert_same(name, &literal, &Host::read(&stored));
    }
    Ok(())
}

/// R's NA is a NaN with 1954 in its low bits, and must come out as NA from any argument.
fn missing_values(device: Device) -> Outcome {
    let na = f64::from_bits(0x7ff0_0000_0000_07a2);
    for (name, arity) in functions_with_arities() {
        let column = |n: usize| {
            let values: Vec<f64> =
                (0..arity + 1).map(|row| if row % arity == n { na } else { 0.5 }).collect();
            Array::from_slice(&values, &[values.len()], device).unwrap()
        };
        let arguments: Vec<Array> = (0..arity).map(column).collect();
        for result in evaluate(name, &[], &arguments)?.to_vec::<f64>()? {
            assert!(
                result.is_nan() && result.to_bits() as u32 == 1954,
                "{name}: {:x}",
                result.to_bits()
            );
        }
    }
    Ok(())
}

fn other_dtypes(device: Device) -> Outcome {
    let whole = Array::from_slice(&[i32::MIN, -3, 0, 16_777_217], &[4], device)?;
    for same in [whole.round()?, whole.trunc()?] {
        assert_eq!(same.to_vec::<i32>()?, whole.to_vec::<i32>()?);
    }
    assert_eq!(whole.sign()?.to_vec::<i32>()?, [-1, -1, 0, 1]);
    assert_eq!(whole.cast(DType::U8)?.sign()?.to_vec::<u8>()?, [0, 1, 0, 1]);
    assert_eq!(whole.clamp(-5, 16_777_217)?.to_vec::<i32>()?, [-5, -3, 0, 16_777_217]);
    assert_eq!(whole.is_finite()?.to_vec::<bool>()?, [true; 4]);
    assert_eq!(whole.is_infinite()?.to_vec::<bool>()?, [false; 4]);
    assert_eq!(whole.sin()?.dtype(), DType::F32);

    let x = Array::from_slice(&[1f32, f32::MAX, f32::NEG_INFINITY, f32::NAN], &[4], device)?;
    let z = x.flip(0)?.complex(&x)?;
    assert_eq!(x.is_finite()?.to_vec::<bool>()?, [true, true, false, false]);
    assert_eq!(x.is_infinite()?.to_vec::<bool>()?, [false, false, true, false]);
    assert_eq!(z.is_finite()?.to_vec::<bool>()?, [false; 4]);
    assert_eq!(z.is_infinite()?.to_vec::<bool>()?, [false, true, true, false]);
    assert_same("clamp", &x.clamp(0, 2)?, &Host::vector(&[1.0, 2.0, 0.0, NAN], DType::F32));
    assert_eq!(z.gamma().unwrap_err().kind(), ErrorKind::DType);

    let narrow = x.slice(0, ..3)?.cast(DType::F16)?.tanh()?;
    assert_eq!(narrow.dtype(), DType::F16);
    assert_eq!(narrow.cast(DType::F32)?.to_vec::<f32>()?, [1560.0 / 2048.0, 1.0, -1.0]);
    Ok(())
}

/// Where doubles are emulated the longest functions go by way of the CPU, and come back.
fn long_functions(device: Device) -> Outcome {
    let x = Host::vector(&[1.0, 2.0], DType::F64).on(device);
    let gamma = Distribution::Gamma { shape: 1.into(), scale: 1.into() };
    let normal = Distribution::Normal { mean: 0.into(), sd: 1.into() };
    let long = gamma.log_cdf(&x, Tail::Upper)?;
    assert_eq!(long.explain()?.steps.len(), if device.emulates(DType::F64) { 3 } else { 1 });
    assert_eq!(normal.cdf(&x, Tail::Upper)?.explain()?.steps.len(), 1);
    assert_eq!(long.device(), device);
    assert_within_ulps("log_cdf", &long, &Host::vector(&[-1.0, -2.0], DType::F64), 4);
    assert_eq!(gamma.quantile(&x, Tail::Lower).unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}

/// In f32, a product or a quotient on the way overflows. In f64 nothing comes near that.
fn gamma_logs_at_the_end_of_the_range(device: Device) -> Outcome {
    let x = [3.6e37, 1.5e20, 5.476e37, 5.4e36, 8.3e35, 1.5 * 2f64.powi(127), 3e38, 3e38];
    let shape = [6.96e37, 7.9e36, 1e-10, 5.2e37, 2.7e38, 1.5 * 2f64.powi(127), 3e38, 1.0];
    let scale = [96.8, 88.7, 0.1694, 0.011, 0.011, 1.0, 0.75, 0.5];
    let logs = |device, dtype| {
        let [x, shape, scale] =
            [x, shape, scale].map(|x| Host::vector(&x, DType::F32).map(dtype, |x| x).on(device));
        let gamma = Distribution::Gamma { shape: shape.into(), scale: scale.into() };
        [gamma.log_density(&x), gamma.log_cdf(&x, Tail::Lower), gamma.log_cdf(&x, Tail::Upper)]
    };
    for (found, expected) in
        logs(device, DType::F32).into_iter().zip(logs(Device::cpu(), DType::F64))
    {
        assert_within_ulps("logs", &found?, &Host::read(&expected?.cast(DType::F32)?), 64);
    }
    Ok(())
}

/// lavapipe ends a thread's loops after 65,535 rounds in all. In this shape a thread has 128 terms,
/// the most that it is given there, and small shapes near their mean take the most rounds.
fn sums_of_a_looping_function(device: Device) -> Outcome {
    let x = Host::from_fn(&[32, 64], DType::F32, |i| 0.5 + i[1] as f64 / 3.0 + i[0] as f64 / 40.0);
    let shape = Host::from_fn(&[64], DType::F32, |i| 0.01 + i[0] as f64 / 3.0).on(device);
    let gamma = Distribution::Gamma { shape: shape.into(), scale: 1.into() };
    let [fused, stored] = [(); 2].map(|()| gamma.cdf(&x.on(device), Tail::Lower).unwrap());
    anygpu::eval(&[&stored])?;
    assert_same("sums", &fused.sum(0)?, &Host::read(&stored.sum(0)?));
    Ok(())
}
