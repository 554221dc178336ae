//! Each sampler against its distribution.

use crate::accuracy::functions::distribution;
use crate::oracle::Host;
use crate::random::{DRAWS, assert_even, assert_fits};
use crate::targets::{FLOATS, Outcome, cases};
use anygpu::{Array, DType, Device, Random, Tail};

cases! { shared: continuous_samplers, count_samplers, special_parameters }

/// Draws, and the distribution's parameters on the CPU.
fn sample(
    random: &mut Random,
    name: &str,
    parameters: &[f64],
    dtype: DType,
) -> (Vec<f64>, Vec<Array>) {
    let on = |device, dtype| -> Vec<Array> {
        parameters.iter().map(|&x| Array::full(&[], x, dtype, device).unwrap()).collect()
    };
    let here = on(random.device(), dtype);
    let draws = random.sample(&distribution(name, &here), &[DRAWS], dtype).unwrap();
    (Host::read(&draws).values, on(Device::cpu(), DType::F64))
}

/// The CDFs share no method with the samplers, and are checked against mpmath.
fn cdf(name: &str, parameters: &[Array], points: &[f64]) -> Vec<f64> {
    let points = Host::vector(points, DType::F64).on(Device::cpu());
    Host::read(&distribution(name, parameters).cdf(&points, Tail::Lower).unwrap()).values
}

fn continuous_samplers(device: Device) -> Outcome {
    let random = &mut Random::new(5, device);
    let cases: [(&str, &[f64]); 12] = [
        ("unif", &[-1.0, 3.0]),
        ("norm", &[2.0, 3.0]),
        ("logis", &[1.0, 2.0]),
        ("exp", &[4.0]),
        ("lnorm", &[1.0, 0.5]),
        ("chisq", &[3.0]),
        ("gamma", &[0.125, 2.0]),
        ("gamma", &[0.875, 1.0]),
        ("gamma", &[1.0, 1.0]),
        ("gamma", &[7.5, 0.25]),
        ("gamma", &[2000.0, 1.0]),
        ("gamma", &[1e8, 1.0]),
    ];
    for (dtype, (name, parameters)) in FLOATS.into_iter().flat_map(|x| cases.map(|case| (x, case)))
    {
        let what = format!("{dtype} {name}{parameters:?}");
        let (draws, parameters) = sample(random, name, parameters, dtype);
        let mut shares = cdf(name, &parameters, &draws);
        let cell = |share: f64, cells: usize| ((share * cells as f64) as usize).min(cells - 1);
        assert_even(&what, shares.chunks(2).map(|x| 8 * cell(x[0], 8) + cell(x[1], 8)), 64);
        let in_tail = |share: &&f64| **share < 0.001 || **share > 0.999;
        let extreme = shares.iter().filter(in_tail).count();
        assert_fits(&what, &[extreme, DRAWS - extreme], &[0.002, 0.998]);

        // Kolmogorov and Smirnov's test, at the same level.
        shares.sort_by(f64::total_cmp);
        let gaps =
            shares.iter().enumerate().map(|(n, share)| (share - n as f64 / DRAWS as f64).abs());
        let statistic = gaps.fold(0.0, f64::max) * (DRAWS as f64).sqrt();
        assert!(statistic < 2.7, "{what}: the scaled distance is {statistic}");
    }
    Ok(())
}

fn count_samplers(device: Device) -> Outcome {
    let random = &mut Random::new(6, device);
    let cases: [(&str, &[f64]); 13] = [
        ("pois", &[0.0625]),
        ("pois", &[9.875]),
        ("pois", &[10.0]),
        ("pois", &[47.5]),
        ("pois", &[1e6]),
        ("pois", &[4e9]),
        ("binom", &[1.0, 0.25]),
        ("binom", &[19.0, 0.5]),
        ("binom", &[20.0, 0.5]),
        ("binom", &[100.0, 0.875]),
        ("binom", &[1e6, 0.25]),
        ("binom", &[1e9, 2f64.powi(-28)]),
        ("binom", &[1e9, 2f64.powi(-25)]),
    ];
    for (dtype, (name, parameters)) in FLOATS.into_iter().flat_map(|x| cases.map(|case| (x, case)))
    {
        let what = format!("{dtype} {name}{parameters:?}");
        let (mut draws, parameters) = sample(random, name, parameters, dtype);
        assert!(draws.iter().all(|x| x.fract() == 0.0 && *x >= 0.0), "{what}");
        draws.sort_by(f64::total_cmp);
        let mut tops: Vec<f64> = (1..100).map(|n| draws[n * DRAWS / 100]).collect();
        tops.dedup();
        tops.retain(|&top| top < draws[DRAWS - 1]);
        // A large count stands for all that round to it.
        let rounding =
            |x: f64| if dtype == DType::F32 { f64::from((x as f32).next_up()) - x } else { 0.0 };
        let edges: Vec<f64> = tops.iter().map(|&top| top + rounding(top) / 2.0).collect();
        let shares = [&[0.0], &*cdf(name, &parameters, &edges), &[1.0]].concat();
        let below = tops.iter().map(|&top| draws.partition_point(|&x| x <= top));
        let below: Vec<usize> = [0].into_iter().chain(below).chain([DRAWS]).collect();
        let observed: Vec<usize> = below.windows(2).map(|x| x[1] - x[0]).collect();
        let chances: Vec<f64> = shares.windows(2).map(|x| x[1] - x[0]).collect();
        assert_fits(&what, &observed, &chances);
    }
    Ok(())
}

fn special_parameters(device: Device) -> Outcome {
    let random = &mut Random::new(7, device);
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let cases: [(&str, &[f64], f64); 21] = [
        ("unif", &[2.0, 2.0], 2.0),
        ("unif", &[2.0, 1.0], nan),
        ("unif", &[0.0, infinity], nan),
        ("norm", &[3.0, 0.0], 3.0),
        ("norm", &[0.0, -1.0], nan),
        ("norm", &[infinity, 1.0], infinity),
        ("exp", &[infinity], 0.0),
        ("exp", &[0.0], nan),
        ("gamma", &[0.0, 1.0], 0.0),
        ("gamma", &[-1.0, 1.0], nan),
        ("gamma", &[nan, 1.0], nan),
        ("gamma", &[2f64.powi(100), 1.0], 2f64.powi(100)),
        ("pois", &[0.0], 0.0),
        ("pois", &[-1.0], nan),
        ("pois", &[infinity], nan),
        ("pois", &[2f64.powi(120)], 2f64.powi(120)),
        ("binom", &[0.0, 0.5], 0.0),
        ("binom", &[9.0, 0.0], 0.0),
        ("binom", &[9.0, 1.0], 9.0),
        ("binom", &[2.5, 0.5], nan),
        ("binom", &[9.0, 1.5], nan),
    ];
    for (dtype, (name, parameters, want)) in
        FLOATS.into_iter().flat_map(|x| cases.map(|case| (x, case)))
    {
        let agrees =
            |&x: &f64| x == want || (x / want - 1.0).abs() < 1e-14 || (x.is_nan() && want.is_nan());
        assert!(
            sample(random, name, parameters, dtype).0.iter().all(agrees),
            "{dtype} {name}{parameters:?}"
        );
    }
    Ok(())
}
