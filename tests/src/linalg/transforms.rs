//! The routines under `vmap` and `jit`, and derivatives where a formula could divide by zero.

use super::matrix::{Matrix, Trial};
use crate::oracle::Host;
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device, Jit, Norm, Result, gradient, vmap};

cases! { shared on cpu gpu: vmap_and_jit_agree_with_a_batch }
cases! { shared on cpu: gradients_exist_at_singular_matrices_and_repeated_values }

fn gradients_exist_at_singular_matrices_and_repeated_values(device: Device) -> Outcome {
    type Function = fn(&Array) -> Result<Array>;
    let identity = [1.0, 0.0, 0.0, 1.0];
    let cases: [(Function, [f64; 4], [f64; 4]); 7] = [
        (Array::determinant, [1.0, 2.0, 3.0, 6.0], [6.0, -3.0, -2.0, 1.0]),
        (Array::determinant, [0.0, 2.0, 0.0, 5.0], [5.0, 0.0, -2.0, 0.0]),
        (Array::determinant, [0.0; 4], [0.0; 4]),
        (|x| x.symmetric_eigen()?.values.pow(2), identity, [2.0, 0.0, 0.0, 2.0]),
        (|x| Ok(x.svd()?.values), identity, identity),
        (|x| x.norm(Norm::Nuclear), identity, identity),
        (|x| x.pseudo_inverse(None), identity, [-1.0; 4]),
    ];
    for (function, point, expected) in cases {
        let x = [Array::from_slice(&point, &[2, 2], device)?];
        let found = gradient(&x, |x| function(&x[0])?.sum(..))?[0].to_vec::<f64>()?;
        let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-13);
        assert!(is_close, "at {point:?}: {found:?}, not {expected:?}");
    }
    Ok(())
}

fn everything(x: &[Array]) -> Result<Vec<Array>> {
    let (a, svd) = (&x[0], x[0].svd()?);
    let vectors = a.symmetric_eigen()?.vectors.abs()?;
    Ok(vec![a.cholesky()?, a.inverse()?, a.qr()?.q()?, vectors, svd.values, svd.u.abs()?])
}

fn vmap_and_jit_agree_with_a_batch(device: Device) -> Outcome {
    let trial = Trial { dtype: DType::F64, device };
    let mut matrices = [1.0, 2.0].map(|x| Matrix::with_spectrum(19, |n| x + n as f64));
    let batch = [trial.upload(&mut matrices)];
    let (expected, compiled) = (everything(&batch)?, Jit::new(everything));
    for results in [vmap(&batch, &[Some(0)], everything)?, compiled.call(&batch)?] {
        for (result, expected) in results.iter().zip(&expected) {
            for (found, wanted) in trial.read(result).iter().zip(trial.read(expected)) {
                trial.assert_small("against a batch", &found.minus(&wanted), wanted.norm());
            }
        }
    }
    // The checks come last, so the routines themselves meet the NaN.
    let spoilt = Host { values: vec![f64::NAN; batch[0].len()], ..Host::read(&batch[0]) };
    let fault = compiled.call(&[spoilt.on(device)]).unwrap_err().to_string();
    assert!(fault.contains("infinite or missing values"), "{fault}");
    Ok(())
}
