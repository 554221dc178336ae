//! The maths library, over each function's whole domain, against the system's in f64.

use crate::check::{assert_same, assert_within_ulps};
use crate::elementwise::{SPECIAL, all_pairs};
use crate::oracle::{self, Host};
use crate::targets::{FLOATS, Outcome, cases};
use anygpu::{DType, Device};
use fastrand::Rng;

cases! { shared: exp, log, pow, exact_powers, remainder, division_by_a_scalar }

const SAMPLES: usize = 100_000;

/// The powers of two between which a dtype is tested. GPUs may flush subnormal f32 to zero.
fn exponents(dtype: DType, device: Device) -> (f64, f64) {
    match dtype {
        DType::F32 if device != Device::cpu() => (-125.9, 127.99),
        DType::F32 => (-149.0, 127.99),
        _ => (-1074.0, 1023.99),
    }
}

fn sample(dtype: DType, mut value: impl FnMut() -> f64) -> Host {
    Host::from_fn(&[SAMPLES], dtype, |_| value())
}

fn between(rng: &mut Rng, (low, high): (f64, f64)) -> f64 {
    low + (high - low) * rng.f64()
}

fn exp(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for dtype in FLOATS {
        let wide = sample(dtype, || between(rng, exponents(dtype, device)) * 2f64.ln());
        let small = sample(dtype, || between(rng, (-1.0, 1.0)).powi(9));
        let edges = Host::vector(
            &[&SPECIAL[..], &[710.0, 1000.0, -746.0, -1000.0, 1e30, -1e30]].concat(),
            dtype,
        );
        for x in [wide, small, edges] {
            assert_within_ulps("exp", &x.on(device).exp()?, &x.map(dtype, f64::exp), 1);
        }
    }
    Ok(())
}

fn log(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for dtype in FLOATS {
        let wide = sample(dtype, || between(rng, exponents(dtype, device)).exp2());
        let near_one = sample(dtype, || 1.0 + between(rng, (-0.9, 1.0)).powi(5));
        for x in [wide, near_one, Host::vector(&SPECIAL, dtype)] {
            assert_within_ulps("log", &x.on(device).log()?, &x.map(dtype, f64::ln), 1);
        }
    }
    Ok(())
}

fn pow(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    for dtype in FLOATS {
        let range = exponents(dtype, device);
        let wide = sample(dtype, || between(rng, range).exp2());
        let moderate = sample(dtype, || between(rng, (0.5, 2.0)));
        for x in [wide, moderate] {
            // Exponents that spread the results over the whole range.
            let y = sample(dtype, || between(rng, range)).zip(&x, dtype, |bits, x| bits / x.log2());
            assert_within_ulps(
                "pow",
                &x.on(device).pow(y.on(device))?,
                &x.zip(&y, dtype, f64::powf),
                1,
            );
        }
        let (x, y) = all_pairs(&SPECIAL, dtype);
        assert_within_ulps(
            "pow",
            &x.on(device).pow(y.on(device))?,
            &x.zip(&y, dtype, f64::powf),
            1,
        );
    }
    Ok(())
}

fn exact_powers(device: Device) -> Outcome {
    for dtype in FLOATS {
        let limit = if dtype == DType::F32 { 1 << 24 } else { 1i64 << 53 };
        let mut cases: Vec<[f64; 3]> =
            vec![[0.0, 0.0, 1.0], [f64::NAN, 0.0, 1.0], [-8.0, 1.0 / 3.0, f64::NAN]];
        for base in (-60i64..=60).filter(|base| base.abs() > 1) {
            let powers =
                (0..).map(|n| (n, base.pow(n))).take_while(|(_, power)| power.abs() <= limit);
            cases.extend(powers.map(|(n, power)| [base as f64, f64::from(n), power as f64]));
            cases.push([(base * base) as f64, 0.5, base.abs() as f64]);
        }
        let [x, y, expected] =
            [0, 1, 2].map(|n| Host::from_fn(&[cases.len()], dtype, |i| cases[i[0]][n]));
        assert_same("whole powers", &x.on(device).pow(y.on(device))?, &expected);
        assert_same("squares", &x.on(device).pow(2)?, &x.map(dtype, |x| x * x));
    }
    Ok(())
}

fn remainder(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(4);
    for dtype in FLOATS {
        let (low, high) = exponents(dtype, device);
        // A remainder can be as small as its divisor's last bit.
        let low = if dtype == DType::F32 { low + 24.0 } else { low };
        for range in [(low, high), (-8.0, 8.0)] {
            let mut value = || between(rng, range).exp2() * if rng.bool() { 1.0 } else { -1.0 };
            let (x, y) = (sample(dtype, &mut value), sample(dtype, &mut value));
            assert_same("rem", &x.on(device).rem(y.on(device))?, &x.zip(&y, dtype, oracle::modulo));
        }
    }
    Ok(())
}

/// A power of two goes by its reciprocal, which must change no bit.
fn division_by_a_scalar(device: Device) -> Outcome {
    let x = Host::vector(&[&SPECIAL[..], &[3e-308, 5e-324, 1.7e308, 0.1]].concat(), DType::F64);
    let ends = [f64::MIN_POSITIVE, f64::MIN_POSITIVE / 2.0, 2f64.powi(1022), 2f64.powi(1023)];
    for divisor in [2.0, -0.25, 1.0, 3.0].into_iter().chain(ends).chain(SPECIAL) {
        let quotient = x.on(device).div(divisor)?;
        assert_same(&format!("by {divisor}"), &quotient, &x.map(DType::F64, |x| x / divisor));
    }
    Ok(())
}
