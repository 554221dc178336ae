//! The functions that R computes in floating point.

use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use anygpu::{Array, Result};

/// The engine's form of a function of one real number.
pub fn of_one(name: &str) -> Option<fn(&Array) -> Result<Array>> {
    macro_rules! same_name {
        ($($function:ident)*) => {
            match name {
                "ceiling" => Some(Array::ceil),
                "signif" => Some(|x| x.signif(6)),
                $(stringify!($function) => Some(Array::$function),)*
                _ => None,
            }
        };
    }
    same_name!(
        sign floor trunc round sqrt rsqrt cbrt exp expm1 log log1p log2 log10
        sin cos tan sinpi cospi tanpi asin acos atan sinh cosh tanh asinh acosh atanh
        gamma lgamma digamma trigamma erf erfc erfinv erfcinv
    )
}

pub fn of_two(request: &Request) -> Result<Answer> {
    let kind = request.promotion(2).floating();
    let operands = request.recycled(kind.widened())?;
    let (a, b) = (&operands[0].array, &operands[1].array);
    let result = match request.op {
        "log" => a.log_base(b),
        "round" => a.round_digits(b),
        "signif" => a.signif(b),
        "atan2" => a.atan2(b),
        "lbeta" => a.lbeta(b),
        "lchoose" => a.lchoose(b),
        op => Err(unknown(op)),
    };
    Ok(Vector::of(result?.cast(kind.0)?)?.into())
}
