//! Arithmetic, comparisons, select and casts.

use crate::check::{assert_equal, assert_same, assert_within_ulps};
use crate::oracle::{self, Host};
use crate::targets::{DTYPES, FLOATS, Outcome, cases};
use anygpu::{Array, DType, Device, Result};
use fastrand::Rng;

cases! { shared:
    float_ops_follow_ieee, integer_ops_wrap_and_round_down, floor_division_agrees_with_the_remainder,
    logic_and_select, casts, promotion, literals_keep_their_precision, nothing_is_reassociated_or_folded,
    nan_payloads_survive, every_length_is_right_to_the_last_element, more_groups_than_one_grid_axis,
}

type BinaryOp = fn(&Array, &Array) -> Result<Array>;
type Binary = (&'static str, BinaryOp, fn(f64, f64) -> f64);

pub const EXACT: [Binary; 5] = [
    ("add", |a, b| a + b, |a, b| a + b),
    ("sub", |a, b| a - b, |a, b| a - b),
    ("mul", |a, b| a * b, |a, b| a * b),
    ("minimum", |a, b| a.minimum(b), oracle::minimum),
    ("maximum", |a, b| a.maximum(b), oracle::maximum),
];

pub const COMPARISONS: [Binary; 6] = [
    ("eq", |a, b| a.eq(b), |a, b| f64::from(a == b)),
    ("ne", |a, b| a.ne(b), |a, b| f64::from(a != b)),
    ("lt", |a, b| a.lt(b), |a, b| f64::from(a < b)),
    ("le", |a, b| a.le(b), |a, b| f64::from(a <= b)),
    ("gt", |a, b| a.gt(b), |a, b| f64::from(a > b)),
    ("ge", |a, b| a.ge(b), |a, b| f64::from(a >= b)),
];

pub const SPECIAL: [f64; 17] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    -0.3,
    0.5,
    2.0,
    -2.0,
    3.0,
    -7.0,
    6.0,
    1e10,
    -1e-10,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// A column and a row, so that an op meets every pair.
pub fn all_pairs(values: &[f64], dtype: DType) -> (Host, Host) {
    let row = Host::vector(values, dtype);
    (row.reshape(&[values.len(), 1]), row)
}

/// GPUs may divide and take roots of f32 a little inexactly.
pub fn division_ulps(dtype: DType, device: Device) -> u64 {
    if dtype == DType::F32 && device != Device::cpu() { 2 } else { 0 }
}

fn float_ops_follow_ieee(device: Device) -> Outcome {
    for dtype in FLOATS {
        let random = Host::random(&[40], dtype, &mut Rng::with_seed(1));
        let (a, b) = all_pairs(&[&SPECIAL[..], &random.values].concat(), dtype);
        let (x, y) = (a.on(device), b.on(device));
        for (name, op, expected) in EXACT {
            assert_same(name, &op(&x, &y)?, &a.zip(&b, dtype, expected));
        }
        for (name, op, expected) in COMPARISONS {
            assert_same(name, &op(&x, &y)?, &a.zip(&b, DType::Bool, expected));
        }
        let ulps = division_ulps(dtype, device);
        assert_within_ulps("div", &(&x / &y)?, &a.zip(&b, dtype, |a, b| a / b), ulps);
        assert_within_ulps("sqrt", &y.sqrt()?, &b.map(dtype, f64::sqrt), ulps);
        assert_same("rem", &(&x % &y)?, &a.zip(&b, dtype, oracle::modulo));
        assert_same("neg", &(-&y)?, &b.map(dtype, |x| -x));
        assert_same("abs", &y.abs()?, &b.map(dtype, f64::abs));
        assert_same("floor", &y.floor()?, &b.map(dtype, f64::floor));
        assert_same("ceil", &y.ceil()?, &b.map(dtype, f64::ceil));
        assert_same("is_nan", &y.is_nan()?, &b.map(DType::Bool, |x| f64::from(x.is_nan())));
    }
    Ok(())
}

fn integer_ops_wrap_and_round_down(device: Device) -> Outcome {
    let values = [0, 1, -1, 2, -2, 3, -3, 6, 7, -7, 46341, i32::MAX, i32::MIN].map(f64::from);
    let (a, b) = all_pairs(&values, DType::I32);
    let (x, y) = (a.on(device), b.on(device));
    let only_integers: [Binary; 3] = [
        ("mul", |a, b| a * b, |a, b| f64::from((a as i64 * b as i64) as i32)),
        ("floor_div", |a, b| a.floor_div(b), |a, b| if b == 0.0 { 0.0 } else { (a / b).floor() }),
        ("rem", |a, b| a % b, |a, b| if b == 0.0 { 0.0 } else { oracle::modulo(a, b) }),
    ];
    for (name, op, expected) in EXACT.into_iter().filter(|op| op.0 != "mul").chain(only_integers) {
        assert_same(name, &op(&x, &y)?, &a.zip(&b, DType::I32, expected));
    }
    for (name, op, expected) in COMPARISONS {
        assert_same(name, &op(&x, &y)?, &a.zip(&b, DType::Bool, expected));
    }
    assert_same("neg", &(-&y)?, &b.map(DType::I32, |x| -x));
    assert_same("abs", &y.abs()?, &b.map(DType::I32, f64::abs));
    Ok(())
}

fn floor_division_agrees_with_the_remainder(device: Device) -> Outcome {
    for dtype in FLOATS {
        let whole: Vec<f64> = (-60..=60).filter(|&n| n != 0).map(f64::from).collect();
        let (a, b) = all_pairs(&[&whole[..], &[0.1, -0.1, 0.3, 0.7, 2.5]].concat(), dtype);
        let expected = a.zip(&b, dtype, |a, b| ((a - oracle::modulo(a, b)) / b).round());
        assert_equal("floor_div", &a.on(device).floor_div(b.on(device))?, &expected);

        let infinity = f64::INFINITY;
        let a = Host::vector(&[5.0, -5.0, infinity, 1.0, 0.0, f64::NAN], dtype);
        let b = Host::vector(&[infinity, infinity, 2.0, 0.0, 0.0, 1.0], dtype);
        let expected = Host::vector(&[0.0, -1.0, infinity, infinity, f64::NAN, f64::NAN], dtype);
        assert_equal("floor_div at the edges", &a.on(device).floor_div(b.on(device))?, &expected);
    }
    Ok(())
}

fn logic_and_select(device: Device) -> Outcome {
    let (a, b) = all_pairs(&[0.0, 1.0], DType::Bool);
    let (x, y) = (a.on(device), b.on(device));
    assert_same("and", &(&x & &y)?, &a.zip(&b, DType::Bool, f64::min));
    assert_same("or", &(&x | &y)?, &a.zip(&b, DType::Bool, f64::max));
    assert_same("not", &(!&y)?, &b.map(DType::Bool, |x| 1.0 - x));
    let rng = &mut Rng::with_seed(2);
    for dtype in DTYPES {
        let mask = Host::random(&[5, 7], DType::Bool, rng);
        let (yes, no) = (Host::random(&[7], dtype, rng), Host::random(&[5, 1], dtype, rng));
        let expected =
            Host::from_fn(&[5, 7], dtype, |i| if mask.at(i) != 0.0 { yes.at(i) } else { no.at(i) });
        assert_same("select", &mask.on(device).select(yes.on(device), no.on(device))?, &expected);
    }
    Ok(())
}

fn casts(device: Device) -> Outcome {
    let edges = [
        2.9,
        -2.9,
        16_777_217.0,
        2_147_483_520.0,
        2_147_483_647.0,
        -2_147_483_648.0,
        3e9,
        -3e9,
        1e300,
    ];
    for from in DTYPES {
        let source = Host::vector(&[&SPECIAL[..], &edges].concat(), from);
        for to in DTYPES {
            let expected =
                source.map(to, |x| if to == DType::I32 { f64::from(x as i32) } else { x });
            assert_same(&format!("{from} to {to}"), &source.on(device).cast(to)?, &expected);
        }
    }
    Ok(())
}

fn promotion(device: Device) -> Outcome {
    let of = |dtype| Host::vector(&[1.0, 0.0], dtype).on(device);
    let (flags, counts, singles) = (of(DType::Bool), of(DType::I32), of(DType::F32));
    let results = [
        ((&flags + &flags)?, [2.0, 0.0], DType::I32),
        ((&flags + 1)?, [2.0, 1.0], DType::I32),
        ((&counts * 0.5)?, [0.5, 0.0], DType::F32),
        ((&counts / 2)?, [0.5, 0.0], DType::F32),
        ((3 - &counts)?, [2.0, 3.0], DType::I32),
        ((&counts + &singles)?, [2.0, 0.0], DType::F32),
        ((1.5 - &singles)?, [0.5, 1.5], DType::F32),
        (flags.select(1, 2.5)?, [1.0, 2.5], DType::F32),
        (flags.sqrt()?, [1.0, 0.0], DType::F32),
    ];
    for (result, values, dtype) in results {
        assert_same("promotion", &result, &Host::vector(&values, dtype));
    }
    assert_same("f32 + f64", &(singles + of(DType::F64))?, &Host::vector(&[2.0, 0.0], DType::F64));
    Ok(())
}

fn literals_keep_their_precision(device: Device) -> Outcome {
    for dtype in FLOATS {
        let host = Host::vector(&[1.0, 3.0, 0.7], dtype);
        let x = host.on(device);
        let root = oracle::representable(2f64.sqrt(), dtype);
        let ulps = division_ulps(dtype, device);
        assert_within_ulps(
            "x / sqrt(2)",
            &(&x / 2f64.sqrt())?,
            &host.map(dtype, |x| x / root),
            ulps,
        );
        assert_same("x * Inf", &(&x * f64::INFINITY)?, &host.map(dtype, |_| f64::INFINITY));
        assert_same("x + NaN", &(&x + f64::NAN)?, &host.map(dtype, |_| f64::NAN));
        assert_same("x - -2", &(&x - -2)?, &host.map(dtype, |x| x + 2.0));
    }
    Ok(())
}

fn nothing_is_reassociated_or_folded(device: Device) -> Outcome {
    for dtype in FLOATS {
        let vector = |values: &[f64]| Host::vector(values, dtype);
        let (a, m) = (vector(&[1.0, 1.0]).on(device), vector(&[1.0, 1.0]).on(device));
        assert_same("a mask", &((&a * &m)? - 1e10 * (1.0 - &m)?)?, &vector(&[1.0, 1.0]));

        let (big, small) = (vector(&[1e20, -1e20]).on(device), vector(&[1.0, 3.0]).on(device));
        let lost = (&small - ((&big + &small)? - &big))?;
        assert_same("the lost part of a sum", &lost, &vector(&[1.0, 3.0]));

        let x = Host::random(&[100], dtype, &mut Rng::with_seed(3)).on(device);
        let product = Host::read(&(&x * &x)?).on(device);
        let zeros = vector(&[0.0; 100]);
        assert_same("no contraction", &((&x * &x)? - &product)?, &zeros);

        let odd = vector(&[f64::NAN, f64::INFINITY]).on(device);
        for folded in [odd.sub(&odd)?, odd.div(&odd)?, (&odd * 0)?, (&odd + -&odd)?] {
            assert_same("no folding", &folded, &vector(&[f64::NAN; 2]));
        }
        assert_same("x != x", &odd.ne(&odd)?, &Host::vector(&[1.0, 0.0], DType::Bool));
    }
    Ok(())
}

fn nan_payloads_survive(device: Device) -> Outcome {
    let singles = [f32::from_bits(0x7fc0_07a2), f32::NAN, 1.1];
    let mut arrays = vec![Array::from_slice(&singles, &[3], device)?];
    let doubles = [f64::from_bits(0x7ff0_0000_0000_07a2), f64::NAN, 1.1];
    arrays.push(Array::from_slice(&doubles, &[3], device)?);
    for x in arrays {
        for result in [x.clone(), x.neg()?, x.abs()?, x.maximum(0)?, x.exp()?, x.log()?] {
            assert_eq!(result.nan_payload()?.to_vec::<i32>()?, [1954, 0, 0], "{result:?}");
        }
    }
    Ok(())
}

fn every_length_is_right_to_the_last_element(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(4);
    for dtype in FLOATS {
        for len in [0, 1, 2, 3, 4, 5, 511, 512, 513, 1023, 1025, 32_769, 100_003] {
            let (a, b) = (Host::random(&[len], dtype, rng), Host::random(&[len], dtype, rng));
            let expected = a.zip(&b, dtype, |a, b| a * b).map(dtype, |x| x + 1.0);
            assert_same("a * b + 1", &((a.on(device) * b.on(device))? + 1)?, &expected);
        }
    }
    Ok(())
}

fn more_groups_than_one_grid_axis(device: Device) -> Outcome {
    let values: Vec<i32> = (0..17_000_001).collect();
    let x = Array::from_slice(&values, &[values.len()], device)?;
    assert!((&x + 1)?.to_vec::<i32>()?.into_iter().eq(1..=17_000_001));

    // Each of 70,000 workgroups has one small product.
    let matrices = x.slice(0, ..280_000)?.rem(7)?.cast(DType::F32)?.reshape(&[70_000, 2, 2])?;
    let host = Host::read(&matrices);
    assert_equal("batched products", &matrices.matmul(&matrices)?, &host.matmul(&host));
    Ok(())
}
