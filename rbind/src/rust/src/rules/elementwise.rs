//! R's operators and elementwise functions.

use crate::vector::{Kind, Vector};
use anygpu::{Array, Error, ErrorKind, Result};

fn unknown(op: &str) -> Error {
    Error::new(ErrorKind::Internal, format!("`{op}` is not one of R's operators"))
}

/// The kind to which an operator converts both operands, given the wider of theirs.
pub fn working_kind(op: &str, wider: Kind, float: Kind) -> Kind {
    match op {
        "&" | "|" => Kind::Logical,
        "/" | "^" => float,
        _ => wider.max(Kind::Integer),
    }
}

/// Both operands have the working kind.
pub fn binary(op: &str, x: &Vector, y: &Vector) -> Result<Vector> {
    let (a, b) = (&x.array, &y.array);
    let either_missing = || x.is_missing()? | y.is_missing()?;
    let comparison =
        |holds: Result<Array>| Vector::from_flags(holds?)?.na_where(&either_missing()?);
    match op {
        "==" => comparison(a.eq(b)),
        "!=" => comparison(a.ne(b)),
        "<" => comparison(a.lt(b)),
        "<=" => comparison(a.le(b)),
        ">" => comparison(a.gt(b)),
        ">=" => comparison(a.ge(b)),
        // NA is the least integer, so it wins a minimum unless the other side settles the answer.
        "&" => Ok(x.with((a.eq(0)? | b.eq(0)?)?.select(0, a.minimum(b)?)?)),
        "|" => Ok(x.with((a.eq(1)? | b.eq(1)?)?.select(1, a.minimum(b)?)?)),
        _ if x.kind.is_float() => Ok(x.with(float_arithmetic(op, a, b)?)),
        _ => {
            let (result, undefined) = integer_arithmetic(op, a, b)?;
            x.with(result).na_where(&(undefined | either_missing())?)
        }
    }
}

fn float_arithmetic(op: &str, a: &Array, b: &Array) -> Result<Array> {
    match op {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%%" => a % b,
        "%/%" => a.floor_div(b),
        "^" => {
            // Unlike C, R takes a negative base, even an infinite one, only to finite whole powers,
            // and drops the sign where zero is the base or an infinite base gives zero.
            let undefined = (a.lt(0)? & (b.floor()?.lt(b)? | b.abs()?.eq(f64::INFINITY)?))?;
            let unsigned = (a.eq(0)? | (a.eq(f64::NEG_INFINITY)? & b.lt(0)?))?;
            undefined.select(f64::NAN, unsigned.select(a.abs()?, a)?.pow(b)?)
        }
        "square" => a * a,
        _ => Err(unknown(op)),
    }
}

/// The wrapped result, and where R gives NA.
fn integer_arithmetic(op: &str, a: &Array, b: &Array) -> Result<(Array, Array)> {
    Ok(match op {
        "+" => {
            let sum = (a + b)?;
            let overflowed = sum.lt(a)?.ne(b.lt(0)?)?;
            (sum, overflowed)
        }
        "-" => return integer_arithmetic("+", a, &b.neg()?),
        "*" => {
            let product = (a * b)?;
            let overflowed = (a.ne(0)? & product.floor_div(a)?.ne(b))?;
            (product, overflowed)
        }
        "%%" => ((a % b)?, b.eq(0)?),
        "%/%" => (a.floor_div(b)?, b.eq(0)?),
        _ => return Err(unknown(op)),
    })
}

/// `None` for a function that has no rule here.
pub fn unary(op: &str, x: &Vector) -> Result<Option<Vector>> {
    let on =
        |kind: Kind, f: fn(&Array) -> Result<Array>| Ok(Vector::new(f(&x.to(kind)?.array)?, kind));
    let (number, float) = (x.kind.max(Kind::Integer), x.kind.float());
    let infinite = || x.array.abs()?.eq(f64::INFINITY);
    let result = match op {
        "+" => x.to(number),
        // Both wrap the least integer to itself, so NA stays NA.
        "-" => on(number, Array::neg),
        "abs" => on(number, Array::abs),
        "sqrt" => on(float, Array::sqrt),
        "exp" => on(float, Array::exp),
        "log" => on(float, Array::log),
        "floor" => on(float, Array::floor),
        "ceiling" => on(float, Array::ceil),
        "!" => Vector::from_flags(x.array.eq(0)?)?.na_where(&x.is_missing()?),
        "is.na" => Vector::from_flags(x.is_missing()?),
        "is.nan" => Vector::from_flags((x.is_missing()? & !x.is_na()?)?),
        "is.infinite" => Vector::from_flags(infinite()?),
        "is.finite" => Vector::from_flags((x.is_missing()? | infinite())?.not()?),
        _ => return Ok(None),
    };
    result.map(Some)
}

/// The kind of `ifelse()`'s result, which depends on the branches that the test takes. Where the
/// branches are of one kind it does not wait to see.
pub fn ifelse_kind(test: &Vector, yes: Kind, no: Kind) -> Result<Kind> {
    if yes == no {
        return Ok(yes);
    }
    let taken = [test.array.eq(1)?.max(..)?, test.array.eq(0)?.max(..)?];
    anygpu::eval(&taken.each_ref())?;
    let mut kind = Kind::Logical;
    for (taken, branch) in taken.iter().zip([yes, no]) {
        if taken.to_scalar::<bool>()? {
            kind = kind.max(branch);
        }
    }
    Ok(kind)
}

pub fn ifelse(test: &Vector, yes: &Vector, no: &Vector) -> Result<Vector> {
    yes.with(test.array.eq(1)?.select(&yes.array, &no.array)?).na_where(&test.is_missing()?)
}
