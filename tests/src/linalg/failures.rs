//! Matrices that cannot be factored, and arguments that do not fit.

use super::matrix::Matrix;
use super::{for_each, runs_all};
use crate::targets::{Outcome, cases};
use anygpu::{Array, DType, Device, ErrorKind, Norm, Qr, Result, Triangle};

cases! { shared: bad_matrices_are_errors }
cases! { shared on cpu: bad_arguments_are_errors_at_the_call }

#[track_caller]
fn assert_fails(result: Result<Array>, text: &str) {
    let error = anygpu::eval(&[&result.expect("nothing is read until then")]).expect_err(text);
    assert!(error.kind() == ErrorKind::Value && error.to_string().contains(text), "{error}");
}

fn bad_matrices_are_errors(device: Device) -> Outcome {
    for_each(device, [&[6, 70], &[3, 33]], |trial, size| {
        let (good, late) = (Matrix::with_spectrum(size, |n| 1.0 + n as f64), size - 2);
        let spoilt =
            |f: &dyn Fn(f64, usize, usize) -> f64| trial.upload(&mut [good.clone(), good.map(f)]);
        let sides = trial.upload(&mut [(); 2].map(|()| Matrix::new(size, 3, |_, _| 1.0)));

        let indefinite = spoilt(&|x, i, j| if [i, j] == [late; 2] { -x } else { x });
        assert_fails(indefinite.cholesky(), &format!("minor of order {} is not", late + 1));
        let singular = spoilt(&|x, _, j| if j == late { 0.0 } else { x });
        assert_fails(singular.solve(&sides), &format!("exactly singular: pivot {}", late + 1));
        assert_fails(
            singular.solve_triangular(&sides, Triangle::Upper),
            &format!("element {}", late + 1),
        );
        let dependent = spoilt(&|x, i, j| if j == late { good[[i, 0]] / 3.0 } else { x });
        assert_fails(dependent.inverse(), "singular");
        assert_fails(dependent.least_squares(&sides), &format!("column {} depends", late + 1));
        let graded = spoilt(&|x, _, j| if j == late { x * trial.epsilon() / 8.0 } else { x });
        assert_fails(graded.solve(&sides), "computationally singular");
        anygpu::eval(&[&graded.lu()?.solve(&sides)?])?;

        let places = [[late, 0], [size - 1; 2], [0, 0]];
        for (n, bad) in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].into_iter().enumerate() {
            for &place in if runs_all(device) { &places } else { &places[n..=n] } {
                let a = spoilt(&|x, i, j| if [i, j] == place { bad } else { x });
                assert_fails(a.cholesky(), "not positive definite");
                let (eigen, svd) = (a.symmetric_eigen()?, a.svd()?);
                for result in [
                    a.solve(&sides),
                    a.lu()?.upper(),
                    a.qr()?.q(),
                    Ok(eigen.vectors),
                    Ok(svd.values),
                ] {
                    assert_fails(result, "infinite or missing values");
                }
                let finite = a.determinant()?.is_finite()?.to_vec::<bool>()?;
                assert!(!finite[1], "{bad} at {place:?}");
            }
        }
        Ok(())
    })
}

fn bad_arguments_are_errors_at_the_call(device: Device) -> Outcome {
    let ones = |shape: &[usize]| Array::full(shape, 1, DType::F32, device).unwrap();
    let (square, wide, vector) = (ones(&[2, 3, 3]), ones(&[2, 3]), ones(&[3]));
    let shapes = [
        ("cholesky", wide.cholesky()),
        ("cholesky", vector.cholesky()),
        ("inverse", wide.inverse()),
        ("determinant", wide.determinant()),
        ("symmetric_eigenvalues", wide.symmetric_eigenvalues()),
        ("singular_values", vector.singular_values()),
        ("norm", vector.norm(Norm::One)),
        ("solve", square.solve(&wide)),
        ("solve", square.solve(&ones(&[]))),
        ("solve", square.solve(&ones(&[3, 3, 1]))),
        ("solve", wide.qr()?.solve(&ones(&[2]))),
        ("solve_triangular", square.solve_triangular(&ones(&[2]), Triangle::Lower)),
        ("least_squares", wide.least_squares(&vector)),
        ("kronecker", square.kronecker(&ones(&[3, 1, 1]))),
        ("qr", Qr::from_parts(&wide, &vector).and_then(|qr| qr.q())),
    ];
    for (op, result) in shapes {
        let error = result.expect_err(op);
        assert!(error.kind() == ErrorKind::Shape && error.to_string().starts_with(op), "{error}");
    }
    assert_eq!(square.solve(&vector.complex(1)?).unwrap_err().kind(), ErrorKind::DType);
    assert_eq!(wide.pseudo_inverse(Some(f64::NAN)).unwrap_err().kind(), ErrorKind::Value);
    Ok(())
}
