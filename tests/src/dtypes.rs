//! Every dtype: storage, casts, bit casts and arithmetic. Integers are checked in i128.

use crate::check::{assert_same, assert_within_ulps};
use crate::errors::assert_fails;
use crate::oracle::{self, Host, wrapped};
use crate::targets::{Outcome, cases, real_dtypes};
use anygpu::{Array, DType, Device, ErrorKind, Result, bf16, f16};
use fastrand::Rng;

cases! { shared: views_of_every_dtype, casts_among_all, halves_convert_exactly, integer_ops, bit_casts,
half_arithmetic, literals, signed_and_unsigned_compare_exactly, narrow_reductions }
cases! { shared: widened_integers_keep_their_sign }
cases! { alone: narrow_dtypes_are_packed }

fn integers() -> impl Iterator<Item = DType> {
    real_dtypes().filter(|dtype| dtype.is_integer())
}

fn upload(values: &[i128], dtype: DType, device: Device) -> Result<Array> {
    let bytes: Vec<u8> =
        values.iter().flat_map(|x| x.to_le_bytes().into_iter().take(dtype.width())).collect();
    Array::from_bytes(&bytes, dtype, &[values.len()], device)
}

fn download(array: &Array) -> Result<Vec<i128>> {
    let (mut values, dtype) = (Vec::new(), array.dtype());
    let value = |bytes: &[u8]| {
        wrapped(bytes.iter().rev().fold(0, |high, &byte| high << 8 | i128::from(byte)), dtype)
    };
    array.read_bytes(|bytes| values.extend(bytes.chunks(dtype.width()).map(value)))?;
    Ok(values)
}

/// Each power of two that some dtype ends at, with its neighbours, and some that round awkwardly.
fn edges(dtype: DType) -> Vec<i128> {
    let powers = [0, 1, 3, 5, 6, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63].map(|n| 1i128 << n);
    let near = powers.into_iter().flat_map(|x| [x - 1, x, x + 1, -x, -x - 1]);
    let awkward = [(1 << 30) + (1 << 22) + 1, (1 << 60) + (1 << 36) + 1, 2049, 65519, 65520];
    let mut values: Vec<i128> = near.chain(awkward).map(|x| wrapped(x, dtype)).collect();
    values.sort_unstable();
    values.dedup();
    values
}

fn views_of_every_dtype(device: Device) -> Outcome {
    for dtype in real_dtypes() {
        let host = Host::random(&[7, 9], dtype, &mut Rng::with_seed(1));
        let x = host.on(device);
        assert_same("whole", &x, &host);
        assert_same("rows that start inside a word", &x.slice(0, 3..6)?, &host.take(0, 3..6));
        assert_same("transposed", &x.transpose(), &host.permute(&[1, 0]));
        let ones = Array::full(&[3, 5], 1, dtype, device)?;
        assert_same("constant", &ones, &Host::from_fn(&[3, 5], dtype, |_| 1.0));
    }
    Ok(())
}

fn narrow_dtypes_are_packed(device: Device) -> Outcome {
    let x = Array::iota(&[1 << 20], DType::I32, device)?;
    for &dtype in DType::ALL {
        let (before, cast) = (anygpu::stats().bytes_in_use, x.add(1)?.cast(dtype)?);
        let both_parts = if dtype.is_complex() { cast.mul(&cast)? } else { cast };
        anygpu::eval(&[&both_parts])?;
        assert_eq!(anygpu::stats().bytes_in_use - before, (dtype.width() as u64) << 20, "{dtype}");
    }
    Ok(())
}

fn casts_among_all(device: Device) -> Outcome {
    let odd = [
        0.5,
        -0.5,
        1.5,
        -2.5,
        1e10,
        -1e10,
        1e30,
        -1e30,
        1e300,
        1e-7,
        -0.0,
        f64::NAN,
        f64::INFINITY,
    ];
    // Rounding this to f32 first would leave a tie.
    let twice_rounded =
        [1.0 + 2f64.powi(-11) + 2f64.powi(-40), 1.0 + 2f64.powi(-8) + 2f64.powi(-40)];
    for from in real_dtypes() {
        let whole = if from.is_integer() { edges(from) } else { edges(DType::I64) };
        let floats: Vec<f64> =
            whole.iter().map(|&x| x as f64).chain(odd).chain(twice_rounded).collect();
        let host =
            Host::vector(if from.is_integer() { &floats[..whole.len()] } else { &floats }, from);
        let x = if from.is_integer() { upload(&whole, from, device)? } else { host.on(device) };
        let casts = real_dtypes().map(|to| x.cast(to)).collect::<Result<Vec<_>>>()?;
        anygpu::eval(&casts.iter().collect::<Vec<_>>())?;

        for (to, cast) in real_dtypes().zip(&casts) {
            let what = format!("{from} to {to}");
            let constant =
                |n: usize| Array::from_bytes(&bytes_of(&x.at(0, n)?)?, from, &[], device)?.cast(to);
            for n in (0..x.len()).step_by(if device == Device::cpu() { 1 } else { x.len() }) {
                assert_same(
                    &format!("constant {what}"),
                    &constant(n)?,
                    &Host::read(&cast.at(0, n)?),
                );
            }
            if to.is_integer() {
                let greatest = wrapped(-1, to).max((1 << (8 * to.width() - 1)) - 1);
                let saturated = |x: &f64| (*x as i128).clamp(wrapped(greatest + 1, to), greatest);
                let expected: Vec<i128> = match from.is_integer() {
                    true => whole.iter().map(|&x| wrapped(x, to)).collect(),
                    false => host.values.iter().map(saturated).collect(),
                };
                assert_eq!(download(cast)?, expected, "{what}");
            } else if from.is_integer() {
                // Bits that f64 would drop are kept as one sticky bit, so that it rounds only once.
                let sticky = |x: i128| {
                    if x.abs() >> 53 == 0 || to == DType::F64 {
                        x
                    } else {
                        x >> 11 << 11 | i128::from(x & 0x7ff != 0) << 11
                    }
                };
                let values: Vec<f64> = whole.iter().map(|&x| sticky(x) as f64).collect();
                assert_same(&what, cast, &Host::vector(&values, to));
            } else {
                assert_same(&what, cast, &host.map(to, |x| x));
            }
        }
    }
    Ok(())
}

fn bytes_of(array: &Array) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    array.read_bytes(|bytes| all.extend_from_slice(bytes))?;
    Ok(all)
}

/// Every half, and the singles at and around each midpoint between two.
fn halves_convert_exactly(device: Device) -> Outcome {
    let patterns: Vec<u16> = (0..=u16::MAX).collect();
    let widen: [fn(u16) -> f32; 2] = [|x| f16::from_bits(x).into(), |x| bf16::from_bits(x).into()];
    for (dtype, widen) in [DType::F16, DType::BF16].into_iter().zip(widen) {
        let halves = Array::from_slice(&patterns, &[1 << 16], device)?.bitcast(dtype)?;
        let values: Vec<f64> = patterns.iter().map(|&x| widen(x).into()).collect();
        assert_same("widened", &halves.cast(DType::F32)?, &Host::vector(&values, DType::F32));

        let midpoints = values.windows(2).map(|pair| (pair[0] / 2.0 + pair[1] / 2.0) as f32);
        let singles: Vec<f64> =
            midpoints.flat_map(|x| [x.next_down(), x, x.next_up()]).map(f64::from).collect();
        let singles = Host::vector(&singles, DType::F32);
        assert_same("narrowed", &singles.on(device).cast(dtype)?, &singles.map(dtype, |x| x));
    }
    Ok(())
}

fn integer_ops(device: Device) -> Outcome {
    type Op = (&'static str, fn(&Array, &Array) -> Result<Array>, fn(i128, i128, u32) -> i128);
    fn floored(a: i128, b: i128) -> i128 {
        if b == 0 { 0 } else { (a * b.signum()).div_euclid(b.abs()) }
    }
    let ops: [Op; 17] = [
        ("add", |a, b| a + b, |a, b, _| a + b),
        ("sub", |a, b| a - b, |a, b, _| a - b),
        ("mul", |a, b| a * b, |a, b, _| a.wrapping_mul(b)),
        ("floor_div", |a, b| a.floor_div(b), |a, b, _| floored(a, b)),
        ("rem", |a, b| a % b, |a, b, _| if b == 0 { 0 } else { a - b * floored(a, b) }),
        ("minimum", |a, b| a.minimum(b), |a, b, _| a.min(b)),
        ("maximum", |a, b| a.maximum(b), |a, b, _| a.max(b)),
        ("and", |a, b| a & b, |a, b, _| a & b),
        ("or", |a, b| a | b, |a, b, _| a | b),
        ("xor", |a, b| a ^ b, |a, b, _| a ^ b),
        (
            "shift_left",
            |a, b| a << b,
            |a, b, bits| if (0..bits.into()).contains(&b) { a << b } else { 0 },
        ),
        (
            "shift_right",
            |a, b| a >> b,
            |a, b, bits| a >> if (0..bits.into()).contains(&b) { b } else { 127 },
        ),
        ("lt", |a, b| a.lt(b)?.cast(a.dtype()), |a, b, _| (a < b).into()),
        ("neg", |a, b| a.neg()?.broadcast_to(&[a.len(), b.len()]), |a, _, _| -a),
        ("abs", |a, b| a.abs()?.broadcast_to(&[a.len(), b.len()]), |a, _, _| a.abs()),
        ("not", |a, b| a.not()?.broadcast_to(&[a.len(), b.len()]), |a, _, _| !a),
        (
            "count_ones",
            |a, b| a.count_ones()?.broadcast_to(&[a.len(), b.len()]),
            |a, _, bits| (a << (128 - bits)).count_ones().into(),
        ),
    ];
    for dtype in integers() {
        let values = edges(dtype);
        let b = upload(&values, dtype, device)?;
        let a = b.insert_axis(1)?;
        let results =
            ops.iter().map(|(_, op, _)| op(&a, &b)?.flatten()).collect::<Result<Vec<_>>>()?;
        anygpu::eval(&results.iter().collect::<Vec<_>>())?;
        for ((name, _, exact), result) in ops.iter().zip(&results) {
            assert_eq!(result.dtype(), dtype, "{name}");
            for (n, got) in download(result)?.into_iter().enumerate() {
                let (a, b) = (values[n / values.len()], values[n % values.len()]);
                assert_eq!(
                    got,
                    wrapped(exact(a, b, 8 * dtype.width() as u32), dtype),
                    "{name}({a}, {b}) in {dtype}"
                );
            }
        }
    }
    Ok(())
}

fn bit_casts(device: Device) -> Outcome {
    // The last eight are a signalling NaN as f64 and, in part, as f32 and f16.
    let bytes: Vec<u8> = (0..40u8)
        .map(|n| n.wrapping_mul(77))
        .chain([1, 0x7c, 0x80, 0x7f, 0, 0, 0xf0, 0x7f])
        .collect();
    let dtypes = [
        DType::U8,
        DType::I8,
        DType::F16,
        DType::I16,
        DType::F32,
        DType::I32,
        DType::F64,
        DType::I64,
    ];
    for (n, &from) in dtypes.iter().enumerate() {
        for to in [dtypes[n ^ 1], dtypes[(n + 3) % 8]] {
            let (wider, pieces) = (
                to.width() > from.width(),
                to.width().max(from.width()) / to.width().min(from.width()),
            );
            let count = bytes.len() / to.width().max(from.width());
            let shape =
                |split: bool| if split && pieces > 1 { vec![count, pieces] } else { vec![count] };
            let cast = Array::from_bytes(&bytes, from, &shape(wider), device)?.bitcast(to)?;
            assert_eq!((cast.dtype(), cast.shape()), (to, &*shape(!wider)));
            assert_eq!(bytes_of(&cast)?, bytes, "{from} as {to}");
        }
    }
    let x = Array::from_slice(&[1u8, 2, 3], &[3], device)?;
    assert_fails(x.bitcast(DType::U16), ErrorKind::Shape, "needs a last axis of 2");
    assert_fails(x.bitcast(DType::Bool), ErrorKind::DType, "does not take bool");
    assert_eq!(
        Array::from_bytes(&[0, 1, 7], DType::Bool, &[3], device)?.not()?.to_vec::<bool>()?,
        [true, false, false]
    );
    Ok(())
}

fn half_arithmetic(device: Device) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for dtype in [DType::F16, DType::BF16] {
        let [a, b] = [(); 2].map(|()| Host::random(&[1001], dtype, rng));
        let (x, y) = (a.on(device), b.on(device));
        let product = a.zip(&b, dtype, |a, b| a * b);
        assert_same("each op rounds", &(&x * &y)?.add(&x)?, &product.zip(&a, dtype, |p, a| p + a));
        let widened = x.exp()?.cast(DType::F32)?;
        let unit = 1 << if dtype == DType::F16 { 13 } else { 16 };
        assert_within_ulps("exp", &widened, &a.map(dtype, f64::exp).map(DType::F32, |x| x), unit);

        let ones = Array::full(&[64, 4096], 1, dtype, device)?
            .mul(Array::iota(&[4096], dtype, device)?.ge(0)?)?;
        let totals = Host::from_fn(&[64], dtype, |_| 4096.0);
        assert_same("sums are carried in f32", &ones.sum(1)?, &totals);
        assert_same(
            "and so are products",
            &ones.matmul(&ones.transpose())?,
            &totals.broadcast_to(&[64, 64]),
        );
    }
    Ok(())
}

fn literals(device: Device) -> Outcome {
    let bytes = Array::from_slice(&[200u8, 1], &[2], device)?;
    assert_eq!((&bytes + 100)?.to_vec::<u8>()?, [44, 101]);
    assert_eq!((&bytes / 400)?.dtype(), DType::F32);
    assert_eq!((&bytes * 0.5)?.to_vec::<f32>()?, [100.0, 0.5]);
    assert_fails(&bytes + 256, ErrorKind::Value, "add: 256 is outside the range of u8");
    assert_fails(bytes.lt(-1), ErrorKind::Value, "-1 is outside the range of u8");
    let long = Array::from_slice(&[1i64, 2], &[2], device)?;
    assert_eq!(long.add((1i64 << 62) + 1)?.to_vec::<i64>()?, [(1 << 62) + 2, (1 << 62) + 3]);
    assert_eq!(Array::full(&[], u64::MAX, DType::U64, device)?.to_scalar::<u64>()?, u64::MAX);
    assert_eq!(
        (Array::full(&[], 1, DType::F16, device)? * 0.1)?.to_scalar::<f16>()?,
        f16::from_f64(0.1)
    );
    Ok(())
}

fn signed_and_unsigned_compare_exactly(device: Device) -> Outcome {
    let (signed, unsigned) = (edges(DType::I64), edges(DType::U64));
    let (a, b) = (
        upload(&signed, DType::I64, device)?.insert_axis(1)?,
        upload(&unsigned, DType::U64, device)?,
    );
    let holds = |f: fn(&i128, &i128) -> bool| -> Vec<bool> {
        signed.iter().flat_map(|a| unsigned.iter().map(move |b| f(a, b))).collect()
    };
    assert_eq!(a.lt(&b)?.to_vec::<bool>()?, holds(i128::lt));
    assert_eq!(b.le(&a)?.to_vec::<bool>()?, holds(i128::ge));
    assert_eq!(a.eq(&b)?.to_vec::<bool>()?, holds(i128::eq));
    Ok(())
}

fn narrow_reductions(device: Device) -> Outcome {
    for dtype in integers() {
        let host = Host::random(&[300, 37], dtype, &mut Rng::with_seed(3)).map(dtype, |x| 13.0 * x);
        let x = host.on(device);
        let total = [DType::I32, DType::U32][usize::from(dtype.is_unsigned())].promote(dtype);
        assert_same("sum", &x.sum(0)?, &host.reduce(&[0], total, |terms| terms.iter().sum()));
        let greatest = |terms: &[f64]| terms.iter().copied().fold(f64::MIN, oracle::maximum);
        assert_same("max", &x.max(1)?, &host.reduce(&[1], dtype, greatest));
        let corner = host.take(0, 0..37);
        assert_same("matmul", &x.matmul(&corner.on(device))?, &host.matmul(&corner));
    }
    Ok(())
}

fn widened_integers_keep_their_sign(device: Device) -> Outcome {
    let wide = upload(&[-3, 3, -7], DType::I32, device)?.cast(DType::I64)?;
    assert_eq!(download(&wide.abs()?)?, [3, 3, 7]);
    assert_eq!(download(&wide.floor_div(2)?)?, [-2, 1, -4]);
    Ok(())
}
