//! The derivatives of densities, CDFs, quantiles and draws.
//!
//! A family needs two things: the derivatives of its log density, and how a parameter shifts the
//! point that has a given probability. Quantiles and draws move by that shift, and a CDF by minus the
//! density times it.

use crate::array::trace::chain;
use crate::array::{Array, Distribution, Operand, Tail};
use crate::error::{Result, bail};
use crate::graph::DType;
use anygpu_shaders::Function;

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Normal,
    Logistic,
    Uniform,
    Exponential,
    LogNormal,
    Gamma,
    ChiSquared,
    Beta,
    Student,
    Binomial,
    Poisson,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Density,
    Cdf,
    Quantile,
    Draw,
}

fn classify(function: Function) -> Option<(Family, Role)> {
    use {Family::*, Function as F, Role::*};
    Some(match function {
        F::NormalDensity => (Normal, Density),
        F::NormalCdf => (Normal, Cdf),
        F::NormalQuantile => (Normal, Quantile),
        F::RandomNormal => (Normal, Draw),
        F::LogisticDensity => (Logistic, Density),
        F::LogisticCdf => (Logistic, Cdf),
        F::LogisticQuantile => (Logistic, Quantile),
        F::RandomLogistic => (Logistic, Draw),
        F::UniformDensity => (Uniform, Density),
        F::UniformCdf => (Uniform, Cdf),
        F::UniformQuantile => (Uniform, Quantile),
        F::RandomUniform => (Uniform, Draw),
        F::ExponentialDensity => (Exponential, Density),
        F::ExponentialCdf => (Exponential, Cdf),
        F::ExponentialQuantile => (Exponential, Quantile),
        F::RandomExponential => (Exponential, Draw),
        F::LogNormalDensity => (LogNormal, Density),
        F::LogNormalCdf => (LogNormal, Cdf),
        F::LogNormalQuantile => (LogNormal, Quantile),
        F::RandomLogNormal => (LogNormal, Draw),
        F::GammaDensity => (Gamma, Density),
        F::GammaCdf => (Gamma, Cdf),
        F::RandomGamma => (Gamma, Draw),
        F::ChiSquaredDensity => (ChiSquared, Density),
        F::ChiSquaredCdf => (ChiSquared, Cdf),
        F::RandomChiSquared => (ChiSquared, Draw),
        F::BetaDensity => (Beta, Density),
        F::BetaCdf => (Beta, Cdf),
        F::StudentDensity => (Student, Density),
        F::StudentCdf => (Student, Cdf),
        F::BinomialDensity => (Binomial, Density),
        F::BinomialCdf => (Binomial, Cdf),
        F::RandomBinomial => (Binomial, Draw),
        F::PoissonDensity => (Poisson, Density),
        F::PoissonCdf => (Poisson, Cdf),
        F::RandomPoisson => (Poisson, Draw),
        _ => return None,
    })
}

/// The derivative of `y` by operand `n`. `None` for a count, which cannot change by a little.
pub fn slope(function: Function, operands: &[Array], y: &Array, n: usize) -> Result<Option<Array>> {
    let Some((family, role)) = classify(function) else {
        bail!(Unsupported, "gradient: {} has no derivative", function.name());
    };
    let of_kind = |test: fn(DType) -> bool| operands.iter().filter(move |x| test(x.dtype()));
    let floats: Vec<Array> = of_kind(DType::is_float).cloned().collect();
    let mut options = of_kind(|dtype| dtype == DType::Bool).map(|x| Operand::from(x).known_value());
    let is_log = options.next_back() == Some(Some(1.0));
    let tail = if options.next() == Some(Some(0.0)) { Tail::Upper } else { Tail::Lower };
    let signed = |x: Array| if tail == Tail::Lower { Ok(x) } else { x.neg() };
    // Among the floats. For a draw, too, the parameters count from 1.
    let n = operands[..n].iter().filter(|x| x.dtype().is_float()).count()
        + usize::from(role == Role::Draw);
    let law = Law { family, parameters: floats[usize::from(role != Role::Draw)..].to_vec() };
    let is_count = matches!(family, Family::Binomial | Family::Poisson);
    if is_count && (role == Role::Draw || n < law.parameters.len()) {
        return Ok(None);
    }

    let x = &floats[0];
    // Outside the support a formula's slope means nothing.
    let from_log_slope = |slope: Array| match is_log {
        true => y.eq(f64::NEG_INFINITY)?.select(0, slope),
        false => chain(y, &y.eq(0)?.select(0, slope)?),
    };
    // A density, as a rate of change of `y`.
    let rate = |log_density: Array| match is_log {
        true => from_log_slope(signed(log_density.sub(y)?.exp()?)?),
        false => signed(log_density.exp()?),
    };
    let slope = match (role, n) {
        (Role::Density, _) => from_log_slope(law.score(x, n)?),
        (Role::Cdf, 0) => rate(law.distribution().log_density(x)?),
        (Role::Cdf, _) if family == Family::Poisson => {
            rate(law.distribution().log_density(&x.floor()?)?)?.neg()
        }
        (Role::Cdf, _) if family == Family::Binomial => {
            let fewer = law.with(1, law.parameters[0].sub(1)?);
            chain(&law.parameters[0], &rate(fewer.distribution().log_density(&x.floor()?)?)?)?.neg()
        }
        (Role::Cdf, _) if law.is_shape(n) => from_log_slope(law.log_cdf_by_shape(x, tail, n)?),
        (Role::Cdf, _) => {
            let rate = rate(law.distribution().log_density(x)?)?;
            chain(&rate, &rate.eq(0)?.select(0, law.shift(x, n)?)?)?.neg()
        }
        (Role::Quantile, 0) => {
            let log_density = law.distribution().log_density(y)?;
            signed(if is_log { x.sub(log_density) } else { log_density.neg() }?.exp()?)
        }
        (Role::Quantile | Role::Draw, _) => law.shift(y, n),
    };
    slope.map(Some)
}

/// A family with its parameters. Operand 0 of a function is the point, and these count from 1.
struct Law {
    family: Family,
    parameters: Vec<Array>,
}

impl Law {
    fn ends(&self) -> (&Array, &Array) {
        (&self.parameters[0], &self.parameters[self.parameters.len() - 1])
    }

    fn with(&self, n: usize, value: Array) -> Self {
        let mut parameters = self.parameters.clone();
        parameters[n - 1] = value;
        Self { family: self.family, parameters }
    }

    fn distribution(&self) -> Distribution<'_> {
        let (a, b) = (self.ends().0.into(), self.ends().1.into());
        match self.family {
            Family::Normal => Distribution::Normal { mean: a, sd: b },
            Family::Logistic => Distribution::Logistic { location: a, scale: b },
            Family::Uniform => Distribution::Uniform { min: a, max: b },
            Family::Exponential => Distribution::Exponential { rate: a },
            Family::LogNormal => Distribution::LogNormal { meanlog: a, sdlog: b },
            Family::Gamma => Distribution::Gamma { shape: a, scale: b },
            Family::ChiSquared => Distribution::ChiSquared { df: a },
            Family::Beta => Distribution::Beta { a, b },
            Family::Student => Distribution::StudentT { df: a },
            Family::Binomial => Distribution::Binomial { size: a, prob: b },
            Family::Poisson => Distribution::Poisson { mean: a },
        }
    }

    /// The derivative of the log density by operand `n`.
    fn score(&self, x: &Array, n: usize) -> Result<Array> {
        use Family::*;
        let (a, b) = self.ends();
        let standard = |x: &Array| (x - a)? / b;
        // At an end of the support, a power of 0 adds nothing.
        let over = |power: Array, x: Array| chain(&power, &(1.0 / x)?);
        match (self.family, n) {
            (Normal, 0) => standard(x)?.neg()? / b,
            (Normal, 1) => standard(x)? / b,
            (Normal, _) => (standard(x)?.pow(2)? - 1)? / b,
            (Logistic, 0) => standard(x)?.mul(-0.5)?.tanh()? / b,
            (Logistic, 1) => standard(x)?.mul(0.5)?.tanh()? / b,
            (Logistic, _) => ((standard(x)?.mul(0.5)?.tanh()? * standard(x))? - 1)? / b,
            (Uniform, 0) => a.mul(0),
            (Uniform, 1) => 1.0 / (b - a)?,
            (Uniform, _) => 1.0 / (a - b)?,
            (Exponential, 0) => a.neg(),
            (Exponential, _) => (1.0 / a)? - x,
            (LogNormal, _) => {
                let score = Self { family: Normal, parameters: self.parameters.clone() }
                    .score(&x.log()?, n)?;
                if n == 0 { (score - 1)? / x } else { Ok(score) }
            }
            (Gamma, 0) => over((a - 1)?, x.clone())? - (1.0 / b),
            (Gamma, 1) => (x / b)?.log()? - a.digamma(),
            (Gamma, _) => ((x / b)? - a)? / b,
            (ChiSquared, 0) => over(((a * 0.5)? - 1)?, x.clone())? - 0.5,
            (ChiSquared, _) => ((x * 0.5)?.log()? - (a * 0.5)?.digamma())? * 0.5,
            (Beta, 0) => over((a - 1)?, x.clone())? - over((b - 1)?, (1.0 - x)?),
            (Beta, 1) => (x.log()? - a.digamma())? + (a + b)?.digamma(),
            (Beta, _) => (x.neg()?.log1p()? - b.digamma())? + (a + b)?.digamma(),
            (Student, 0) => ((-1.0 - (1.0 / a)?)? * x)? / (1.0 + ((x * x)? / a)?),
            (Student, _) => {
                let square = (x * x)?;
                let digammas = (((a + 1)? * 0.5)?.digamma()? - (a * 0.5)?.digamma())?;
                ((digammas - (&square / a)?.log1p())? + ((&square - 1)? / (a + &square)))? * 0.5
            }
            (Binomial, _) => over(x.clone(), b.clone())? - over((a - x)?, (1.0 - b)?),
            (Poisson, _) => over(x.clone(), a.clone())? - 1,
        }
    }

    fn is_shape(&self, n: usize) -> bool {
        use Family::*;
        matches!((self.family, n), (Gamma, 1) | (ChiSquared | Beta | Student, _))
    }

    /// How parameter `n` moves the point `x`, if the probability below it is to stay.
    fn shift(&self, x: &Array, n: usize) -> Result<Array> {
        use Family::*;
        let (a, b) = self.ends();
        match (self.family, n) {
            (Normal | Logistic, 1) => Array::full(&[], 1, x.dtype(), x.device()),
            (Normal | Logistic, _) => (x - a)? / b,
            (Uniform, 1) => (b - x)? / (b - a),
            (Uniform, _) => (x - a)? / (b - a),
            (Exponential, _) => x.neg()? / a,
            (LogNormal, 1) => Ok(x.clone()),
            (LogNormal, _) => chain(x, &((x.log()? - a)? / b)?),
            (Gamma, 2) => x / b,
            _ => {
                let law = self.distribution();
                let ratio = (law.log_cdf(x, Tail::Lower)? - law.log_density(x))?.exp()?;
                x.eq(0)?.select(0, (ratio * self.log_cdf_by_shape(x, Tail::Lower, n))?.neg()?)
            }
        }
    }

    /// It has no closed form, so this is a central difference of order six, in doubles.
    fn log_cdf_by_shape(&self, x: &Array, tail: Tail, n: usize) -> Result<Array> {
        const STEPS: [f64; 6] = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0];
        const WEIGHTS: [f64; 6] = [-1.0, 9.0, -45.0, 45.0, -9.0, 1.0];
        let table =
            |values: [f64; 6]| Array::from_slice(&values, &[6], x.device())?.along(0, x.rank() + 1);
        let parameters =
            self.parameters.iter().map(|x| x.cast(DType::F64)).collect::<Result<_>>()?;
        let law = Self { family: self.family, parameters };
        let shape = law.parameters[n - 1].stop_gradient()?;
        // The scale on which the probability changes: a large gamma has a spread of its shape's root.
        let scale =
            if self.family == Family::Student { shape } else { shape.minimum(shape.sqrt()?)? };
        let step = scale.mul(0.01)?;
        let moved = law.with(n, law.parameters[n - 1].add(step.mul(table(STEPS)?)?)?);
        let logs = moved.distribution().log_cdf(&x.cast(DType::F64)?, tail)?;
        logs.mul(table(WEIGHTS)?)?.sum(0)?.div(step.mul(60)?)?.cast(x.dtype())
    }
}
