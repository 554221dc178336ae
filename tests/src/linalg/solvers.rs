//! Linear systems, least squares, determinants, norms and Kronecker products.

use super::for_each;
use super::matrix::{Matrix, Trial};
use crate::oracle::Host;
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device, Norm, Triangle};
use fastrand::Rng;

cases! { shared: triangular_systems, square_systems, least_squares }
cases! { shared on cpu gpu: determinants, norms_and_kronecker }
cases! { shared on cpu: vectors_and_batches_broadcast, condition_estimates }

/// A backward error, which is small however ill-conditioned `A` is.
#[track_caller]
fn assert_solves(trial: Trial, what: &str, [a, x, b]: [&Matrix; 3]) {
    trial.assert_small(what, &a.times(x).minus(b), a.norm() * x.norm());
}

fn triangular_systems(device: Device) -> Outcome {
    let sizes = [
        &[[0, 2], [1, 1], [19, 3], [70, 37], [150, 2]][..],
        &[[2, 0], [3, 100], [32, 1], [300, 70]],
    ];
    for_each(device, sizes, |trial, [size, count]| {
        let rng = &mut Rng::with_seed(1);
        let mut heavy =
            || Matrix::random(size, size, rng).map(|x, i, j| x + f64::from(4 * u8::from(i == j)));
        let mut matrices = [heavy(), heavy()];
        let mut sides = [(); 2].map(|()| Matrix::random(size, count, rng));
        let (a, b) = (trial.upload(&mut matrices), trial.upload(&mut sides));
        for (triangle, turned) in
            [(Triangle::Lower, false), (Triangle::Upper, false), (Triangle::Lower, true)]
        {
            let view = if turned { a.matrix_transpose()? } else { a.clone() };
            for (n, x) in trial.read(&view.solve_triangular(&b, triangle)?).iter().enumerate() {
                let whole = if turned { matrices[n].transposed() } else { matrices[n].clone() };
                let is_read = |i, j| if triangle == Triangle::Lower { i >= j } else { i <= j };
                let read = whole.map(|x, i, j| if is_read(i, j) { x } else { 0.0 });
                assert_solves(trial, "T X - B", [&read, x, &sides[n]]);
            }
        }
        Ok(())
    })
}

fn square_systems(device: Device) -> Outcome {
    for_each(device, [&[0, 6, 70], &[1, 2, 33, 300]], |trial, size| {
        let rng = &mut Rng::with_seed(1);
        let decay = |n: usize| trial.epsilon().powf(0.5 * n as f64 / size as f64);
        let mut matrices =
            [Matrix::random(size, size, rng), Matrix::with_spectrum(size, decay).reflected(4)];
        let mut sides = [(); 2].map(|()| Matrix::random(size, 3, rng));
        let (a, b) = (trial.upload(&mut matrices), trial.upload(&mut sides));
        let [solved, turned, inverse] =
            [a.solve(&b)?, a.lu()?.solve_transposed(&b)?, a.inverse()?].map(|x| trial.read(&x));
        let identity = Matrix::diagonal(size, size, |_| 1.0);
        for (n, a) in matrices.iter().enumerate() {
            assert_solves(trial, "A X - B", [a, &solved[n], &sides[n]]);
            assert_solves(trial, "A' X - B", [&a.transposed(), &turned[n], &sides[n]]);
            assert_solves(trial, "A inverse(A) - I", [a, &inverse[n], &identity]);
        }
        Ok(())
    })
}

fn least_squares(device: Device) -> Outcome {
    let sizes = [&[[301, 37], [5, 9]][..], &[[0, 0], [3, 0], [0, 3], [1, 1], [40, 40], [70, 200]]];
    for_each(device, sizes, |trial, [rows, columns]| {
        let rng = &mut Rng::with_seed(1);
        let mut matrices = [(); 2].map(|()| Matrix::random(rows, columns, rng));
        let mut sides = [(); 2].map(|()| Matrix::random(rows, 2, rng));
        let solved = trial.upload(&mut matrices).least_squares(&trial.upload(&mut sides))?;
        for ((a, b), x) in matrices.iter().zip(&sides).zip(trial.read(&solved)) {
            let slope = a.transposed().times(&a.times(&x).minus(b));
            trial.assert_small("A' (A X - B)", &slope, a.norm() * (a.norm() * x.norm() + b.norm()));
        }
        Ok(())
    })?;
    let ones = Array::from_slice(&[1.0, 1.0, 1.0, 1.0], &[1, 4], device)?;
    let least = ones.least_squares(&Array::from_slice(&[8.0], &[1], device)?)?.to_vec::<f64>()?;
    assert!(least.iter().all(|x| (x - 2.0).abs() < 1e-14), "{least:?}");
    Ok(())
}

fn determinants(device: Device) -> Outcome {
    for_each(device, [&[6, 70], &[1, 2, 33, 101]], |trial, size| {
        // Three reflections turn the sign.
        let value = |n: usize| [-2.0, 0.5, 1.5, 0.75][n % 4];
        let regular = Matrix::diagonal(size, size, value).reflected(1);
        let singular = regular.map(|x, _, column| if column == size / 2 { 0.0 } else { x });
        let expected = -(0..size).map(value).product::<f64>();
        let a = trial.upload(&mut [regular.clone(), singular, regular.scaled(trial.huge())]);
        let log = a.log_determinant()?;
        let [plain, signs, logs] =
            [a.determinant()?, log.sign, log.log_magnitude].map(|x| Host::read(&x).values);
        let tolerance = 8.0 * size as f64 * trial.epsilon();
        assert!((plain[0] / expected - 1.0).abs() < tolerance, "{plain:?}, not {expected}");
        assert_eq!((plain[1].to_bits(), logs[1]), (0, f64::NEG_INFINITY));
        assert_eq!(signs, [expected.signum(), 0.0, expected.signum()]);
        let huge = expected.abs().ln() + size as f64 * trial.huge().ln();
        assert!((logs[0] - expected.abs().ln()).abs() < tolerance, "{logs:?}");
        assert!((logs[2] / huge - 1.0).abs() < tolerance, "{logs:?}");
        Ok(())
    })?;
    let empty = Array::full(&[2, 0, 0], 0, DType::F64, device)?;
    assert_eq!(empty.determinant()?.to_vec::<f64>()?, [1.0; 2]);
    Ok(())
}

fn condition_estimates(device: Device) -> Outcome {
    let (trial, rng) = (Trial { dtype: DType::F64, device }, &mut Rng::with_seed(1));
    for (size, most) in [(12, 1.001), (65, 5.0)] {
        let mut matrices: Vec<_> = (0..100).map(|_| Matrix::random(size, size, rng)).collect();
        let a = trial.upload(&mut matrices);
        let condition = a.norm(Norm::One)?.mul(a.inverse()?.norm(Norm::One)?)?;
        let ratios = a.lu()?.reciprocal_condition()?.mul(condition)?.to_vec::<f64>()?;
        assert!(ratios.iter().all(|ratio| (0.999..most).contains(ratio)), "{ratios:?}");
    }
    Ok(())
}

fn vectors_and_batches_broadcast(device: Device) -> Outcome {
    let a = Array::from_slice(&[0, 2, 1, 0, 4, 0, 0, 1], &[2, 1, 2, 2], device)?;
    let x = a.solve(&Array::from_slice(&[4.0, 8.0], &[2], device)?)?;
    assert_eq!((x.shape(), x.to_vec::<f64>()?), (&[2, 1, 2][..], vec![8.0, 2.0, 1.0, 8.0]));
    let x = a.least_squares(&Array::iota(&[3, 2, 1], DType::F32, device)?)?;
    let expected = [1.0, 0.0, 3.0, 1.0, 5.0, 2.0, 0.0, 1.0, 0.5, 3.0, 1.0, 5.0];
    assert_eq!((x.shape(), x.to_vec::<f32>()?), (&[2, 3, 2, 1][..], expected.to_vec()));
    assert_eq!(a.slice(0, ..0)?.inverse()?.shape(), [0, 1, 2, 2]);
    Ok(())
}

fn norms_and_kronecker(device: Device) -> Outcome {
    for_each(device, [&[()], &[]], |trial, ()| {
        // Its rows are orthogonal, with lengths 3 and 6.
        let matrix = Matrix { rows: 2, columns: 3, values: vec![1.0, 2.0, -2.0, 4.0, 2.0, 4.0] };
        let factors = [1.0, trial.huge(), 1.0 / trial.huge(), 0.0];
        let a = trial.upload(&mut factors.map(|factor| matrix.scaled(factor)));
        let norms =
            [Norm::One, Norm::Infinity, Norm::Frobenius, Norm::Max, Norm::Spectral, Norm::Nuclear];
        for (norm, expected) in norms.into_iter().zip([6.0, 10.0, 45f64.sqrt(), 4.0, 6.0, 9.0]) {
            for (found, factor) in Host::read(&a.norm(norm)?).values.into_iter().zip(factors) {
                let error = (found - expected * factor).abs();
                assert!(error <= 8.0 * trial.epsilon() * expected * factor, "{norm:?}: {found}");
            }
            assert_eq!(Host::read(&a.slice(1, ..0)?.norm(norm)?).values, [0.0; 4]);
        }
        Ok(())
    })?;
    let left = Array::from_slice(&[1, 2, 3, 4], &[2, 1, 2], device)?;
    let product = left.kronecker(&Array::from_slice(&[1, 10, 100, 0], &[2, 2], device)?)?;
    assert_eq!(product.shape(), [2, 2, 4]);
    assert_eq!(
        product.to_vec::<i32>()?,
        [1, 10, 2, 20, 100, 0, 200, 0, 3, 30, 4, 40, 300, 0, 400, 0]
    );
    Ok(())
}
