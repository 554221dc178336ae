//! Eigenvalues, singular values and pseudo-inverses.

use super::for_each;
use super::matrix::{Matrix, Trial};
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device, StepKind};
use fastrand::Rng;

cases! { shared: symmetric_eigen, svd }
cases! { shared on cpu gpu: pseudo_inverse }
cases! { shared on gpu: the_host_gets_only_the_serial_stage }

/// `U diag(values) V'`, once the values are seen to descend.
fn recomposed(u: &Matrix, values: &Matrix, v: &Matrix) -> Matrix {
    assert!(values.values.is_sorted_by(|a, b| a >= b), "{values:?}");
    u.map(|x, _, column| x * values.values[column]).times(&v.transposed())
}

fn symmetric_eigen(device: Device) -> Outcome {
    for_each(device, [&[0, 1, 3, 13, 40, 67], &[2, 16, 17, 32, 33, 130, 300]], |trial, size| {
        let mut matrices: Vec<_> =
            trial.hard_matrices(size, size).iter().map(Matrix::mirrored).collect();
        let middle = (size / 2) as f64;
        matrices.extend([
            Matrix::with_spectrum(size, |n| [2.0, -1.0, 0.0][n % 3]),
            Matrix::with_spectrum(size, |n| 1.0 + trial.epsilon() * n as f64),
            Matrix::diagonal(size, size, |n| (n % 5) as f64),
            // Wilkinson's, whose eigenvalues come in very close pairs.
            Matrix::new(size, size, |i, j| match i.abs_diff(j) {
                0 => (i as f64 - middle).abs(),
                distance => f64::from(distance == 1),
            }),
        ]);
        let lower = trial.upload(&mut matrices).lower_triangle(0)?;
        let eigen = lower.symmetric_eigen()?;
        let [values, vectors, alone] =
            [eigen.values, eigen.vectors, lower.symmetric_eigenvalues()?].map(|x| trial.read(&x));
        for (n, a) in matrices.iter().enumerate() {
            let residual = a.minus(&recomposed(&vectors[n], &values[n], &vectors[n]));
            trial.assert_small(&format!("A - V D V' {n}"), &residual, a.norm());
            trial.assert_orthonormal(&format!("V {n}"), &vectors[n]);
            let gaps = Matrix::diagonal(size, size, |k| alone[n].values[k] - values[n].values[k]);
            trial.assert_small(&format!("values alone {n}"), &gaps, a.norm());
        }
        Ok(())
    })
}

fn svd(device: Device) -> Outcome {
    let few = [[0, 3], [1, 1], [7, 3], [20, 45], [63, 59]];
    let more = [[0, 0], [3, 0], [1, 6], [6, 1], [2, 2], [16, 16], [17, 17], [140, 140], [900, 200]];
    for_each(device, [&few, &more], |trial, [rows, columns]| {
        let (mut matrices, size) = (trial.hard_matrices(rows, columns), rows.min(columns));
        let repeated = Matrix::diagonal(columns, rows, |n| [2.0, 1.0, 0.0][n % 3]);
        matrices.extend([repeated.transposed(), repeated.reflected(1).transposed().reflected(2)]);
        let batch = trial.upload(&mut matrices);
        let svd = batch.svd()?;
        let [u, values, v, alone] =
            [svd.u, svd.values, svd.v, batch.singular_values()?].map(|x| trial.read(&x));
        for (n, a) in matrices.iter().enumerate() {
            assert!(values[n].rows == size && values[n].values.iter().all(|&value| value >= 0.0));
            let residual = a.minus(&recomposed(&u[n], &values[n], &v[n]));
            trial.assert_small(&format!("A - U D V' {n}"), &residual, a.norm());
            trial.assert_orthonormal(&format!("U {n}"), &u[n]);
            trial.assert_orthonormal(&format!("V {n}"), &v[n]);
            let gaps = Matrix::diagonal(size, size, |k| alone[n].values[k] - values[n].values[k]);
            trial.assert_small(&format!("values alone {n}"), &gaps, a.norm());
        }
        Ok(())
    })
}

fn pseudo_inverse(device: Device) -> Outcome {
    for_each(
        device,
        [&[[7, 3]], &[[0, 2], [1, 1], [20, 45], [60, 60]]],
        |trial, [rows, columns]| {
            let with_values = |value: &dyn Fn(usize) -> f64| {
                Matrix::diagonal(columns, rows, value).reflected(1).transposed().reflected(2)
            };
            let spectra: [&dyn Fn(usize) -> f64; 3] =
                [&|n| 1.0 + (n % 4) as f64, &|n| [2.0, 0.0, 0.5][n % 3], &|_| 0.0];
            let inverses = trial.upload(&mut spectra.map(with_values)).pseudo_inverse(None)?;
            for (value, found) in spectra.into_iter().zip(trial.read(&inverses)) {
                let expected = with_values(&|n| if value(n) == 0.0 { 0.0 } else { 1.0 / value(n) });
                trial.assert_small(
                    "pseudo-inverse",
                    &found.transposed().minus(&expected),
                    expected.norm(),
                );
            }
            Ok(())
        },
    )
}

fn the_host_gets_only_the_serial_stage(device: Device) -> Outcome {
    let on_host = |array: Array| -> anygpu::Result<Vec<&str>> {
        let steps = array.explain()?.steps.into_iter();
        let routines = steps.filter(|step| step.kind == StepKind::Routine && step.device != device);
        Ok(routines.flat_map(|step| step.ops).collect())
    };
    let trial = Trial { dtype: DType::F32, device };
    let large = trial.upload(&mut [Matrix::random(300, 300, &mut Rng::with_seed(1))]);
    assert_eq!(on_host(large.symmetric_eigen()?.vectors)?, ["tridiagonal_eigen"]);
    assert_eq!(on_host(large.svd()?.u)?, ["tridiagonal_eigen"]);
    let many_small = large.reshape(&[900, 10, 10])?;
    for whole in [large.cholesky()?, large.inverse()?, large.qr()?.q()?, many_small.svd()?.u] {
        assert_eq!(on_host(whole)?, [""; 0]);
    }
    Ok(())
}
