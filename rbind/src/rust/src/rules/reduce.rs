//! R's summaries, over any axes that are not empty.

use crate::vector::{Kind, NA_INTEGER, Vector};
use anygpu::{Array, DType, Result};

/// `None` where there is no rule, or where base R must warn: for `max()` of integers that `na.rm`
/// removes entirely.
pub fn reduce(op: &str, x: &Vector, axes: &[usize], na_rm: bool) -> Result<Option<Vector>> {
    match op {
        "sum" => sum(x, axes, na_rm).map(Some),
        "mean" => mean(&x.to(x.kind.float())?, axes, na_rm).map(Some),
        "min" | "max" => extreme(op == "max", x, axes, na_rm),
        "range" => {
            let ends = extreme(false, x, axes, na_rm)?.zip(extreme(true, x, axes, na_rm)?);
            let is_first = Array::from_slice(&[true, false], &[2], x.array.device())?;
            ends.map(|(low, high)| Ok(low.with(is_first.select(&low.array, high.array)?)))
                .transpose()
        }
        "any" | "all" if x.kind == Kind::Logical => {
            // One TRUE settles any(), and one FALSE settles all(), whatever is missing.
            let settling = i32::from(op == "any");
            let settled = x.array.eq(settling)?.max(axes)?;
            let result = x.with(settled.select(settling, 1 - settling)?);
            let unknown = (x.is_missing()?.max(axes)? & !settled)?;
            if na_rm { Ok(Some(result)) } else { result.na_where(&unknown).map(Some) }
        }
        _ => Ok(None),
    }
}

fn without_missing(x: &Vector, na_rm: bool, filler: f64) -> Result<Array> {
    if !na_rm {
        return Ok(x.array.clone());
    }
    x.is_missing()?.select(Array::full(&[], filler, x.array.dtype(), x.array.device())?, &x.array)
}

fn sum(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    if x.kind.is_float() {
        return Ok(x.with(without_missing(x, na_rm, 0.0)?.sum(axes)?));
    }
    if x.kind == Kind::Logical && x.array.len() <= i32::MAX as usize {
        let count = Vector::new(x.array.eq(1)?.sum(axes)?, Kind::Integer);
        return if na_rm { Ok(count) } else { count.na_where(&x.is_missing()?.max(axes)?) };
    }
    // The sum is an integer if it fits one, so this waits to see.
    let total = sum(&x.to(Kind::Double)?, axes, na_rm)?;
    let too_large = total.array.abs()?.gt(i32::MAX)?.max(..)?.to_scalar::<bool>()?;
    if too_large { Ok(total) } else { total.to(Kind::Integer) }
}

fn mean(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    let mean = if na_rm {
        let count_dtype =
            if x.array.len() <= i32::MAX as usize { DType::I32 } else { x.array.dtype() };
        let present = x.is_missing()?.not()?.cast(count_dtype)?.sum(axes)?;
        (without_missing(x, true, 0.0)?.sum(axes)? / present)?
    } else {
        x.array.mean(axes)?
    };
    // R's extra precision makes the mean of a constant exactly that constant, and code that centres
    // a column relies on it. The extremes come from the same pass.
    let least = without_missing(x, na_rm, f64::INFINITY)?.min(axes)?;
    let greatest = without_missing(x, na_rm, f64::NEG_INFINITY)?.max(axes)?;
    Ok(x.with(least.eq(greatest)?.select(least.add(0)?, mean)?))
}

fn extreme(greatest: bool, x: &Vector, axes: &[usize], na_rm: bool) -> Result<Option<Vector>> {
    let x = x.to(x.kind.max(Kind::Integer))?;
    let terms =
        without_missing(&x, na_rm, if greatest { f64::NEG_INFINITY } else { f64::INFINITY })?;
    let result = x.with(if greatest { terms.max(axes)? } else { terms.min(axes)? });
    if !na_rm {
        // NA wins over NaN, wherever each stands.
        return result.na_where(&x.is_na()?.max(axes)?).map(Some);
    }
    if x.kind.is_float() {
        return Ok(Some(result));
    }
    let nothing_left = x.array.max(axes)?.eq(NA_INTEGER)?.max(..)?;
    anygpu::eval(&[&result.array, &nothing_left])?;
    Ok((!nothing_left.to_scalar::<bool>()?).then_some(result))
}
