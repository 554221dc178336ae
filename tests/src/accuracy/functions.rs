//! From the names in the references to the engine's functions.

use anygpu::{Array, Distribution, Result, Tail};

pub fn evaluate(name: &str, options: &[String], x: &[Array]) -> Result<Array> {
    macro_rules! methods {
        ($($unary:ident)*; $($binary:ident)*) => {
            match name {
                $(stringify!($unary) => return x[0].$unary(),)*
                $(stringify!($binary) => return x[0].$binary(&x[1]),)*
                _ => {}
            }
        };
    }
    methods!(
        trunc round sign sqrt rsqrt cbrt exp expm1 log log1p log2 log10 sin cos tan sinpi cospi
        tanpi asin acos atan sinh cosh tanh asinh acosh atanh gamma lgamma digamma trigamma erf erfc
        erfinv erfcinv;
        round_digits signif pow hypot log_base atan2 lbeta lchoose
    );

    let has = |option: &str| options.iter().any(|word| word == option);
    let tail = if has("upper") { Tail::Upper } else { Tail::Lower };
    let distribution = distribution(&name[1..], &x[1..]);
    match (&name[..1], has("log")) {
        ("d", false) => distribution.density(&x[0]),
        ("d", true) => distribution.log_density(&x[0]),
        ("p", false) => distribution.cdf(&x[0], tail),
        ("p", true) => distribution.log_cdf(&x[0], tail),
        (_, false) => distribution.quantile(&x[0], tail),
        (_, true) => distribution.quantile_of_log(&x[0], tail),
    }
}

/// By R's name for it.
pub fn distribution<'a>(name: &str, parameters: &'a [Array]) -> Distribution<'a> {
    let (a, b) = ((&parameters[0]).into(), (&parameters[parameters.len() - 1]).into());
    match name {
        "norm" => Distribution::Normal { mean: a, sd: b },
        "logis" => Distribution::Logistic { location: a, scale: b },
        "unif" => Distribution::Uniform { min: a, max: b },
        "exp" => Distribution::Exponential { rate: a },
        "lnorm" => Distribution::LogNormal { meanlog: a, sdlog: b },
        "gamma" => Distribution::Gamma { shape: a, scale: b },
        "chisq" => Distribution::ChiSquared { df: a },
        "beta" => Distribution::Beta { a, b },
        "t" => Distribution::StudentT { df: a },
        "binom" => Distribution::Binomial { size: a, prob: b },
        "pois" => Distribution::Poisson { mean: a },
        _ => panic!("no distribution is called {name}"),
    }
}
