//! R's operators and elementwise functions.

use super::maths;
use crate::kind::Kind;
use crate::operand::{Operand, Promotion};
use crate::request::{Answer, Request, unknown};
use crate::vector::Vector;
use crate::wait::widens;
use anygpu::{Array, Device, Error, Result};

/// The kind to which an operator converts both operands. `None` if it has no rule for them.
fn working_kind(op: &str, promotion: &Promotion) -> Option<Kind> {
    match op {
        "&" | "|" => Some(Kind::LOGICAL),
        "^" | "%%" | "%/%" | "<" | "<=" | ">" | ">=" if promotion.common().is_complex() => None,
        "/" | "^" | "square" => Some(promotion.floating()),
        _ => Some(promotion.common().number()),
    }
}

/// `lay` shapes the operand at a position to meet the other. `None` if there is no rule for them.
pub fn operator(
    op: &str,
    operands: [&Operand; 2],
    device: Device,
    lay: impl Fn(usize, &Vector) -> Result<Vector>,
) -> Result<Option<Vector>> {
    // A comparison can be NA, whatever the kind in which it is made.
    let compares = ["==", "!=", "<", "<=", ">", ">="].contains(&op);
    let promotion = if compares { Promotion::with_gaps } else { Promotion::of }(&operands);
    let Some(kind) = working_kind(op, &promotion) else { return Ok(None) };
    let take = |x: &Operand| match compares {
        true => x.with_gaps(device, kind),
        false => Ok((x.on(device, kind)?, None)),
    };
    let ((x, x_gaps), (y, y_gaps)) = (take(operands[0])?, take(operands[1])?);
    let mut result = binary(op, &lay(0, &x)?, &lay(1, &y)?)?;
    for (position, gaps) in [x_gaps, y_gaps].iter().enumerate() {
        if let Some(gaps) = gaps {
            result = result.na_where(&lay(position, gaps)?.array)?;
        }
    }
    Ok(Some(result))
}

/// Both operands have the working kind.
fn binary(op: &str, x: &Vector, y: &Vector) -> Result<Vector> {
    let (a, b) = (&x.array, &y.array);
    let either_missing = || x.is_missing()? | y.is_missing()?;
    let comparison = |holds: Result<Array>| Vector::of(holds?)?.na_where(&either_missing()?);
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
        _ if x.kind.is_floating() => Ok(x.with(unchecked_arithmetic(op, a, b)?)),
        "+" | "-" | "*" if x.kind.is_machine_integer() => {
            Ok(x.with(unchecked_arithmetic(op, a, b)?))
        }
        _ => {
            let (result, undefined) = integer_arithmetic(op, a, b)?;
            x.with(result).na_where(&(undefined | either_missing())?)
        }
    }
}

fn unchecked_arithmetic(op: &str, a: &Array, b: &Array) -> Result<Array> {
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
            let vanishes = (a.eq(f64::NEG_INFINITY)? & b.lt(0)?)?;
            undefined.select(f64::NAN, vanishes.select(f64::INFINITY, a.add(0)?)?.pow(b)?)
        }
        // R builds a complex power up from 1, which turns the partner of an infinite part to NaN.
        "square" if a.dtype().is_complex() => (a * a)? * 1,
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

/// `None` for a function that has no rule for such an operand, which is then not uploaded.
pub fn unary(op: &str, operand: &Operand) -> Result<Option<Vector>> {
    let kind = operand.kind;
    let x = |kind| operand.on(operand.home()?.device, kind);
    let on = |kind, f: fn(&Array) -> Result<Array>| Vector::of(f(&x(kind)?.array)?);
    let flags = |test: fn(&Vector) -> Result<Array>| Vector::of(test(&x(kind)?)?);
    let result = match op {
        "+" => x(kind.number()),
        // This and `abs` wrap the least integer to itself, so NA stays NA.
        "-" => on(kind.number(), Array::neg),
        "abs" if !kind.is_complex() => on(kind.number(), Array::abs),
        "abs" | "Mod" => on(kind.floating(), Array::abs),
        "as.double" if !kind.is_complex() => x(kind.floating()),
        "Re" => on(kind.floating(), |z| Ok(z.real())),
        "Im" => on(kind.floating(), |z| Ok(z.imag())),
        "Arg" if kind.is_complex() => on(kind, Array::angle),
        // To R, a real -0 is not on the negative axis.
        "Arg" => on(kind.floating(), |x| x.add(0)?.angle()),
        "Conj" => on(kind.floating(), Array::conj),
        "!" => x(kind).and_then(|x| Vector::of(x.array.eq(0)?)?.na_where(&x.is_missing()?)),
        "is.na" => flags(Vector::is_missing),
        "is.nan" => flags(|x| x.either_part(|part| part.is_missing()? & !part.is_na()?)),
        "is.infinite" => flags(|x| x.array.is_infinite()),
        "is.finite" => flags(|x| (x.is_missing()? | x.array.is_infinite()?)?.not()),
        _ => match maths::of_one(op) {
            Some(function) if !kind.is_complex() || ["sqrt", "exp", "log"].contains(&op) => {
                on(kind.floating(), function)
            }
            _ => return Ok(None),
        },
    };
    result.map(Some)
}

pub fn of_several(request: &Request) -> Result<Answer> {
    match request.op {
        "ifelse" => ifelse(request),
        "pmin" | "pmax" => parallel_extreme(request).map(Answer::One),
        _ => outer(request),
    }
}

/// The result has one of R's axes for each operand.
fn outer(request: &Request) -> Result<Answer> {
    let lay = |position, x: &Vector| {
        let row = x.array.flatten()?;
        Ok(x.with(if position == 0 { row } else { row.insert_axis(1)? }))
    };
    let operands = [&request.operands[0], &request.operands[1]];
    operator(request.op, operands, request.site.device, lay).map(Answer::from)
}

fn parallel_extreme(request: &Request) -> Result<Vector> {
    let kind = Promotion::with_gaps(&request.operands.iter().collect::<Vec<_>>()).common().number();
    let (shape, na_rm) = (request.longest_shape(), request.flag("na_rm")?);
    let mut has_gaps = false;
    let mut with_missing = |operand: &Operand| {
        let (x, gaps) = operand.with_gaps(request.site.device, kind)?;
        has_gaps |= gaps.is_some();
        let x = x.recycled(shape)?;
        let missing = gaps.map_or_else(|| x.is_missing(), |gaps| Ok(gaps.recycled(shape)?.array));
        Ok::<_, Error>((x.array, missing?))
    };
    let (mut best, mut missing) = with_missing(&request.operands[0])?;
    for operand in &request.operands[1..] {
        let (next, next_missing) = with_missing(operand)?;
        let beats = if request.op == "pmin" { next.lt(&best) } else { next.gt(&best) }?;
        let (forces, blocks) =
            if na_rm { (&missing, &next_missing) } else { (&next_missing, &missing) };
        best = forces.or(beats.and(blocks.not()?)?)?.select(next, best)?;
        missing = if na_rm { missing.and(next_missing) } else { missing.or(next_missing) }?;
    }
    // A machine integer has no NA, so a result that needs one is a double.
    if has_gaps && !na_rm && widens(&missing, true)? {
        return Vector::new(missing.select(0, best)?, kind).to(Kind::DOUBLE)?.na_where(&missing);
    }
    Ok(Vector::new(best, kind))
}

/// A test that is all NA gives logicals. For a longer test than this, that is not worth a wait.
const SHORT_TEST: usize = 8;

/// The operands are the two branches and then the test.
fn ifelse(request: &Request) -> Result<Answer> {
    let (test, promotion) = (request.operand_as(2, Kind::LOGICAL)?, request.promotion(2));
    let branches = [0, 1].map(|position| promotion.kind(&request.operands[position]));
    let mut kind = promotion.common();
    // R's type is the widest among the branches that the test takes, so this waits to see.
    let may_be_narrower = branches[0] != branches[1]
        || test.array.len() <= SHORT_TEST && request.flag("exact_type")?;
    if may_be_narrower && !branches.iter().any(|kind| kind.is_machine_integer()) {
        let (wider, taken) = (usize::from(branches[0] != kind), [1, 0]);
        let takes = |branch: usize| test.array.eq(taken[branch]);
        let is_wide = if branches[0] == branches[1] { takes(0)? | takes(1)? } else { takes(wider) };
        if !widens(&is_wide?, true)? {
            let other = branches[1 - wider];
            let is_taken = other != Kind::LOGICAL && widens(&takes(1 - wider)?, true)?;
            kind = if is_taken { other } else { Kind::LOGICAL };
        }
        if promotion.common().is_complex() && !kind.is_complex() {
            return Ok(Answer::LeftToBase);
        }
    }
    // A float test lends its precision to plain branches, as any partner does.
    let kind = request.promotion(3).at_precision(kind);
    let [yes, no] =
        [0, 1].map(|position| request.operand_as(position, kind)?.recycled(test.array.shape()));
    let chosen = test.array.eq(1)?.select(yes?.array, no?.array)?;
    Ok(Vector::new(chosen, kind).na_where(&test.is_missing()?)?.into())
}
