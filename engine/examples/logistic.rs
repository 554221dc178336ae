//! Logistic regression by gradient descent: `cargo run --release --example logistic`.

use anygpu::{Array, DType, Device, Result};

const ROWS: usize = 200_000;
const TRUTH: [f32; 4] = [1.0, -2.0, 0.5, 0.0];

/// Nothing runs in here. The result is two fused kernels, each one pass over `x`.
fn gradient(x: &Array, y: &Array, beta: &Array) -> Result<Array> {
    let mu = (1.0 / (1.0 + x.matmul(beta)?.neg()?.exp()?)?)?;
    x.transpose().matmul(&(y - mu)?)? / ROWS as f64
}

fn main() -> Result<()> {
    let device = Device::open("default")?;
    println!("device: {device}");

    let mut rng = fastrand::Rng::with_seed(1);
    let mut uniform = |shape: &[usize]| {
        let values: Vec<f32> = (0..shape.iter().product()).map(|_| rng.f32()).collect();
        Array::from_slice(&values, shape, device)
    };
    let x = ((uniform(&[ROWS, TRUTH.len()])? * 4)? - 2)?;
    let odds = x.matmul(&Array::from_slice(&TRUTH, &[TRUTH.len()], device)?)?.exp()?;
    let y = uniform(&[ROWS])?.lt((&odds / (&odds + 1))?)?;
    anygpu::eval(&[&x, &y])?;

    let mut beta = Array::full(&[TRUTH.len()], 0, DType::F32, device)?;
    println!("one gradient is {}", gradient(&x, &y, &beta)?.explain()?);
    for _ in 0..200 {
        beta = (&beta + gradient(&x, &y, &beta)? * 3)?;
    }
    let estimate = beta.to_vec::<f32>()?;
    println!("truth:    {TRUTH:.2?}\nestimate: {estimate:.2?}");
    assert!(estimate.iter().zip(TRUTH).all(|(estimate, truth)| (estimate - truth).abs() < 0.05));
    Ok(())
}
