//! A small neural network learns to tell the inside of a circle from the outside.

use anygpu::{Array, DType, Device, Distribution, Jit, Random, Result, Tail, gradient};

const RATE: f64 = 1.0;

/// The parameters are the weights and biases of two layers.
fn log_odds(parameters: &[Array], points: &Array) -> Result<Array> {
    let hidden = points.matmul(&parameters[0])?.add(&parameters[1])?.tanh()?;
    hidden.matmul(&parameters[2])? + &parameters[3]
}

fn main() -> Result<()> {
    let device = Device::open("default")?;
    let mut random = Random::new(1, device);
    let points = random.uniform(&[512, 2], DType::F32)?.mul(2)?.sub(1)?;
    let inside = points.pow(2)?.sum(1)?.lt(0.5)?;
    let mut parameters = vec![
        random.normal(&[2, 16], DType::F32)?,
        Array::full(&[16], 0, DType::F32, device)?,
        random.normal(&[16], DType::F32)?.div(4)?,
        Array::full(&[], 0, DType::F32, device)?,
    ];

    let loss = |parameters: &[Array]| {
        let margins = log_odds(parameters, &points)?.mul(inside.select(1.0, -1.0)?)?;
        let logistic = Distribution::Logistic { location: 0.into(), scale: 1.into() };
        logistic.log_cdf(&margins, Tail::Lower)?.mean(..)?.neg()
    };
    let step = Jit::new(|parameters: &[Array]| {
        let slopes = gradient(parameters, loss)?;
        parameters
            .iter()
            .zip(slopes)
            .map(|(parameter, slope)| parameter - slope.mul(RATE))
            .collect()
    });
    for _ in 0..600 {
        parameters = step.call(&parameters)?;
    }

    let accuracy: f32 =
        log_odds(&parameters, &points)?.gt(0)?.eq(&inside)?.mean(..)?.to_scalar()?;
    println!("Accuracy: {accuracy}");
    assert!(accuracy > 0.97);
    Ok(())
}
