//! The routines under `vmap` and `jit`.

use super::matrix::{Matrix, Trial};
use crate::oracle::Host;
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device, Jit, Result, vmap};

cases! { shared on cpu gpu: vmap_and_jit_agree_with_a_batch }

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
