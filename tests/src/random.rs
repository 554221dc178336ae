//! The generator against its known answers, and its uniform and integer draws.

use crate::oracle::Host;
use crate::targets::{FLOATS, Outcome, cases};
use anygpu::{Array, DType, Device, Distribution, ErrorKind, Random};

cases! {
    shared: known_answers, states, same_on_every_device, uniform_edges, integers, permutations,
    fuses, refusals
}

pub const DRAWS: usize = 50_000;

fn resumed(state: [u32; 3], device: Device) -> Random {
    Random::from_state(&Array::from_slice(&state, &[3], device).unwrap()).unwrap()
}

/// Random123's vectors for Threefry-2x32-20: the counter, the key and the result.
const KNOWN_ANSWERS: [[[u32; 2]; 3]; 3] = [
    [[0, 0], [0, 0], [0x6b20_0159, 0x99ba_4efe]],
    [[u32::MAX; 2], [u32::MAX; 2], [0x1cb9_96fc, 0xbb00_2be7]],
    [[0x243f_6a88, 0x85a3_08d3], [0x1319_8a2e, 0x0370_7344], [0xc492_3a9c, 0x483d_f7a0]],
];

#[test]
fn the_library_has_the_known_answers() {
    for [counter, key, expected] in KNOWN_ANSWERS {
        let words = [key[0], key[1], counter[0], counter[1]];
        let results = [0, 1].map(|second| {
            let mut operands: Vec<&[u8]> = words.iter().map(bytemuck::bytes_of).collect();
            operands.push(std::slice::from_ref(&second));
            let mut word = 0u32;
            anygpu_shaders::Function::RandomWord.run(
                false,
                &operands,
                bytemuck::bytes_of_mut(&mut word),
            );
            word
        });
        assert_eq!(results, expected);
    }
}

/// The second vector's position lies beyond the largest draw.
fn known_answers(device: Device) -> Outcome {
    for [[position, draw], key, [low, high]] in [KNOWN_ANSWERS[0], KNOWN_ANSWERS[2]] {
        let position = position as usize;
        let bits = resumed([key[0], key[1], draw], device).bits(&[position + 2], DType::U64)?;
        let found = bits.slice(0, position..)?.to_vec::<u64>()?[0];
        assert_eq!(found, u64::from(high) << 32 | u64::from(low));
    }
    Ok(())
}

fn states(device: Device) -> Outcome {
    let draw = |random: &mut Random| random.bits(&[100], DType::U32)?.to_vec::<u32>();
    let mut random = Random::new(7 << 32 | 5, device);
    let first = draw(&mut random)?;
    assert_eq!(random.state()?.to_vec::<u32>()?, [5, 7, 1]);
    let mut twin = resumed([5, 7, 1], device);
    for _ in 0..2 {
        let next = draw(&mut random)?;
        assert_eq!(next, draw(&mut twin)?);
        assert!(next.iter().all(|word| !first.contains(word)));
    }
    assert_eq!(twin.state()?.to_vec::<u32>()?, [5, 7, 3]);
    let matrix = Random::new(7 << 32 | 5, device).bits(&[4, 20], DType::U32)?;
    assert_eq!(matrix.to_vec::<u32>()?, first[..80]);
    Ok(())
}

/// What the draws must be follows from the raw bits, which the known answers pin down.
fn same_on_every_device(device: Device) -> Outcome {
    let bits = Random::new(1, Device::cpu()).bits(&[DRAWS], DType::U64)?.to_vec::<u64>()?;
    for (dtype, digits) in [(DType::F32, 23), (DType::F64, 52)] {
        let cell = |bits: &u64| (bits.rotate_left(32) >> (64 - digits)) as f64 + 0.5;
        let expected: Vec<f64> = bits.iter().map(|bits| cell(bits) / 2f64.powi(digits)).collect();
        assert!(Host::read(&Random::new(1, device).uniform(&[DRAWS], dtype)?).values == expected);
    }
    let draws = |device| {
        let mut random = Random::new(2, device);
        let range = Distribution::Uniform { min: (-0.3).into(), max: 7.1.into() };
        Ok::<_, anygpu::Error>((
            Host::read(&random.sample(&range, &[DRAWS], DType::F32)?).values,
            Host::read(&random.sample(&range, &[DRAWS], DType::F64)?).values,
            random.integers(-5, 1000, &[DRAWS], DType::I32)?.to_vec::<i32>()?,
            random.integers(-5, 3i64 << 61, &[DRAWS], DType::I64)?.to_vec::<i64>()?,
            random.permutation(1000)?.cast(DType::I32)?.to_vec::<i32>()?,
        ))
    };
    assert!(draws(device)? == draws(Device::cpu())?);
    Ok(())
}

/// A seed, position and draw that give 64 zeros, and 64 ones: found by running Threefry backwards.
const EXTREMES: [[u32; 3]; 2] = [[6688, 37879, 2421957489], [89137, 34216, 3857902282]];

fn uniform_edges(device: Device) -> Outcome {
    for ([key, position, draw], bits) in EXTREMES.into_iter().zip([0, u64::MAX]) {
        let (shape, position) = ([position as usize + 2], position as usize);
        let random = || resumed([key, 0, draw], device);
        let at = |draws: Array| Host::read(&draws.slice(0, position..).unwrap()).values[0];
        assert_eq!(random().bits(&shape, DType::U64)?.to_vec::<u64>()?[position], bits);
        for dtype in [DType::F32, DType::F64, DType::F16, DType::BF16] {
            let wide = dtype.promote(DType::F32);
            let u = at(random().uniform(&shape, dtype)?.cast(wide)?);
            assert!(0.0 < u && u < 1.0 && (u - 0.5).abs() > 0.49, "{dtype}: {u}");
        }
        for dtype in FLOATS {
            let z = at(random().normal(&shape, dtype)?).abs();
            assert!(if bits == 0 { 8.9 < z && z < 9.2 } else { z < 1e-6 }, "{dtype}: {z}");
            let waits = Distribution::Exponential { rate: 1.into() };
            let wait = at(random().sample(&waits, &shape, dtype)?);
            assert!(wait > 0.0 && wait < 66.0 * std::f64::consts::LN_2, "{dtype}: {wait}");
        }
    }
    Ok(())
}

/// Pearson's test, at a level of about one in a million.
#[track_caller]
pub fn assert_fits(what: &str, observed: &[usize], chances: &[f64]) {
    let total = observed.iter().sum::<usize>() as f64;
    let term =
        |(&seen, chance): (&usize, &f64)| (seen as f64 - total * chance).powi(2) / (total * chance);
    let statistic: f64 = observed.iter().zip(chances).map(term).sum();
    let df = (observed.len() - 1) as f64;
    let limit = df * (1.0 - 2.0 / (9.0 * df) + 4.75 * (2.0 / (9.0 * df)).sqrt()).powi(3);
    assert!(statistic < limit, "{what}: chi-squared is {statistic} on {df} degrees of freedom");
}

#[track_caller]
pub fn assert_even(what: &str, cells: impl Iterator<Item = usize>, count: usize) {
    let mut observed = vec![0; count];
    cells.for_each(|cell| observed[cell] += 1);
    assert_fits(what, &observed, &vec![1.0 / count as f64; count]);
}

fn integers(device: Device) -> Outcome {
    let random = &mut Random::new(3, device);
    for (low, high) in [(1, 6), (0, 1), (-3, 61), (i32::MAX - 4, i32::MAX), (9, 5)] {
        let draws = random.integers(low, high, &[DRAWS], DType::I32)?.to_vec::<i32>()?;
        let cells = draws.iter().map(|x| (x - low.min(high)) as usize);
        assert_even("small ranges", cells, low.abs_diff(high) as usize + 1);
    }
    // A remainder would make the first third of these twice as likely.
    let draws = random.integers(i32::MIN, (1 << 30) - 1, &[DRAWS], DType::I32)?.to_vec::<i32>()?;
    assert_even("wide i32", draws.iter().map(|x| (x.abs_diff(i32::MIN) >> 28) as usize), 12);
    let draws = random.integers(0, (3i64 << 61) - 1, &[DRAWS], DType::I64)?.to_vec::<i64>()?;
    assert_even("wide i64", draws.iter().map(|x| (x >> 59) as usize), 12);
    assert_even("low bits", draws.iter().map(|x| (x & 15) as usize), 16);
    let draws = random.integers(i8::MIN, i8::MAX, &[DRAWS], DType::I8)?.to_vec::<i8>()?;
    assert_even("every i8", draws.iter().map(|&x| usize::from(x as u8)), 256);

    let tops = Array::from_slice(&[0, 2], &[2], device)?;
    let draws = random.integers(0, &tops, &[1000, 2], DType::I32)?.to_vec::<i32>()?;
    assert!(draws.iter().step_by(2).all(|&x| x == 0));
    assert_even("ends from an array", draws[1..].iter().step_by(2).map(|&x| x as usize), 3);
    Ok(())
}

fn permutations(device: Device) -> Outcome {
    let random = &mut Random::new(4, device);
    let order = random.permutation(DRAWS)?.cast(DType::I32)?.to_vec::<i32>()?;
    let tenth = |x: usize| 10 * x / DRAWS;
    let cells = order.iter().enumerate().map(|(n, &x)| 10 * tenth(n) + tenth(x as usize));
    assert_even("places against values", cells, 100);
    let mut sorted = order;
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..DRAWS as i32));
    assert_eq!(random.permutation(0)?.shape(), [0]);
    Ok(())
}

fn fuses(device: Device) -> Outcome {
    let centres = Array::from_slice(&[0f32, 100.0], &[2, 1], device)?;
    let normal = Distribution::Normal { mean: centres.into(), sd: 1.into() };
    let draws = Random::new(8, device).sample(&normal, &[2, DRAWS], DType::F32)?;
    let means = draws.mean(1)?;
    assert_eq!(means.explain()?.steps.len(), 1);
    let means = means.to_vec::<f32>()?;
    assert!(means[0].abs() < 0.025 && (means[1] - 100.0).abs() < 0.025, "{means:?}");
    // Computed again in another kernel, they have the same bits.
    let greatest = draws.max(..)?.to_scalar::<f32>()?;
    assert_eq!(draws.to_vec::<f32>()?.into_iter().fold(0.0, f32::max), greatest);
    Ok(())
}

fn refusals(device: Device) -> Outcome {
    let random = &mut Random::new(9, device);
    let three = Array::from_slice(&[1f32, 2.0, 3.0], &[3], device)?;
    let poisson = Distribution::Poisson { mean: (&three).into() };
    let refused = [
        (random.sample(&poisson, &[2], DType::F32), ErrorKind::Shape),
        (random.sample(&poisson, &[], DType::F32), ErrorKind::Shape),
        (
            random.sample(&Distribution::StudentT { df: 1.into() }, &[2], DType::F32),
            ErrorKind::Unsupported,
        ),
        (random.uniform(&[2], DType::I32), ErrorKind::DType),
        (random.bits(&[2], DType::F32), ErrorKind::DType),
        (random.integers(0, 1.5, &[2], DType::I32), ErrorKind::DType),
        (random.integers(0, &three, &[3], DType::I32), ErrorKind::DType),
        (random.integers(0, 256, &[2], DType::U8), ErrorKind::Value),
        (Random::from_state(&three).and_then(|x| x.state()), ErrorKind::DType),
    ];
    for (outcome, kind) in refused {
        assert_eq!(outcome.unwrap_err().kind(), kind);
    }
    assert_eq!(random.state()?.to_vec::<u32>()?, [9, 0, 0], "a refused draw is not counted");
    Ok(())
}
