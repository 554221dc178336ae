//! The commonest calls, for arrays with no attribute to carry over. Checking those in R code takes
//! longer than many kernels do. Whatever is declined here, an error too, goes on to the R code, which
//! is the definition: a test holds the two to the same results.

use crate::argument::{Argument, Unprotected};
use crate::calls::{answer, apply_function, apply_operator, wrap_result};
use crate::handle::{self, wrap_unprotected};
use crate::object::{Object, Values};
use crate::operand::Operand;
use crate::placement::Site;
use crate::request::{Answer, Operands, Options, Request};
use crate::runs::{Found, classified};
use crate::vector::Vector;
use crate::{collector, host, session};
use anygpu::{Error, Result};
use smallvec::{SmallVec, smallvec};

/// R cannot be left to fail an allocation under a Rust frame, so longer results are its to make.
const SHORT_DOWNLOAD: usize = 1 << 16;

struct Declined;

impl From<Error> for Declined {
    fn from(_: Error) -> Self {
        Self
    }
}

type Attempt<T = Unprotected> = Result<T, Declined>;

fn require(holds: bool) -> Attempt<()> {
    holds.then_some(()).ok_or(Declined)
}

/// For `.External()`, with the name of a shortcut, an op, and up to three values. `NULL` declines.
#[unsafe(no_mangle)]
extern "C" fn anygpu_shortcut(arguments: Argument) -> Unprotected {
    let [shortcut, op, x, y, z] = arguments.unpacked();
    let attempt = || {
        let (shortcut, op) = shortcut.text().zip(op.text()).ok_or(Declined)?;
        match shortcut {
            "binary" => binary(op, labelled(x)?, labelled(y)?),
            "unary" => apply_function(op, labelled(x)?)?.ok_or(Declined),
            "scan" => scan(op, bare(x)?),
            "product" => product(op, bare(x)?, bare(y)?),
            "outer" => outer(op, bare(x)?, bare(y)?),
            "keep" | "reduce" => summary(op, bare(x)?, (y, shortcut == "keep"), flag(z)?),
            "view" => view(op, bare(x)?, y),
            "select" => select(bare(x)?, y, flag(z)?),
            "assign" => assign(bare(x)?, y, bare(z)?),
            "download" => download(x),
            _ => Err(Declined),
        }
    };
    let result = session::contained(|| {
        collector::relieve_pressure();
        Ok(attempt().ok())
    });
    result.ok().flatten().unwrap_or_else(Unprotected::null)
}

/// An operand that has some values, and perhaps labels.
fn labelled(x: Argument<'_>) -> Attempt<Operand<'_>> {
    let object = Object::of(x).filter(|object| !object.has_other_attributes && object.len > 0);
    Ok(Operand::of(object.ok_or(Declined)?)?)
}

/// The same without labels, and with a `dim` only if it has several axes.
fn bare(x: Argument<'_>) -> Attempt<Operand<'_>> {
    let x = labelled(x)?;
    require(!x.object.has_labels && x.object.dim.len() != 1 && !x.object.has_named_dim())?;
    Ok(x)
}

fn plain(x: Argument<'_>) -> Option<Object<'_>> {
    Object::of(x).filter(|x| x.handle.is_null() && !x.has_class)
}

fn flag(x: Argument) -> Attempt<bool> {
    match plain(x).filter(|x| !x.is_numeric() && x.len == 1).ok_or(Declined)?.values()? {
        Values::Integers(values) if matches!(values[0], 0 | 1) => Ok(values[0] == 1),
        _ => Err(Declined),
    }
}

/// Plain numbers that are whole, and from 1 to `greatest`.
fn counts(x: Argument, greatest: usize) -> Attempt<SmallVec<[f64; 4]>> {
    let object = plain(x).filter(Object::is_numeric);
    let numbers = object.ok_or(Declined)?.values()?.to_doubles().ok_or(Declined)?;
    let is_count =
        |&number: &f64| (1.0..=greatest as f64).contains(&number) && number.fract() == 0.0;
    require(!numbers.is_empty() && numbers.iter().all(is_count))?;
    Ok(numbers)
}

/// Options by name, as R code would give them.
type Numbers<'a> = &'a [(&'a str, &'a [f64])];

fn by_rule<'a>(rule: (&str, &'a str), operands: Operands<'a>, options: Numbers<'a>) -> Attempt {
    by_rule_and(rule, operands, options, Ok)
}

fn by_rule_and<'a>(
    (family, op): (&str, &'a str),
    operands: Operands<'a>,
    options: Numbers<'a>,
    finish: impl FnOnce(Vector) -> Result<Vector>,
) -> Attempt {
    require(operands.iter().any(|x| x.object.has_class))?;
    let request = Request::new(op, operands, Options::Numbers(options))?;
    match answer(family, &request)? {
        Answer::One(result) => Ok(wrap_result(family, &request, finish(result)?)?),
        _ => Err(Declined),
    }
}

/// For equal shapes, or a shorter vector that is recycled a whole number of times.
fn binary(op: &str, x: Operand, y: Operand) -> Attempt {
    let recycles = |short: &Operand, long: &Operand| {
        !short.has_dim && long.len.is_multiple_of(short.len) && !(long.has_dim && long.len == 1)
    };
    require(x.shape == y.shape && x.has_dim == y.has_dim || recycles(&x, &y) || recycles(&y, &x))?;
    let result = apply_operator(op, &x, &y)?.ok_or(Declined)?;
    let lends = |z: &&Operand| {
        z.object.has_labels && z.len == x.len.max(y.len) && z.has_dim == (x.has_dim || y.has_dim)
    };
    if let Some(lender) = [&x, &y].into_iter().find(lends) {
        lender.object.lend_labels(&result);
    }
    Ok(result)
}

/// For a matrix with another, or with a vector that conforms as a column.
fn product<'a>(op: &'a str, x: Operand<'a>, y: Operand<'a>) -> Attempt {
    let (rows, depth) = match (op, &*x.shape) {
        ("crossprod", &[rows, depth]) | (_, &[depth, rows]) => (rows, depth),
        _ => return Err(Declined),
    };
    require(match (op, &*y.shape) {
        ("tcrossprod", &[inner, _]) | ("%*%" | "crossprod", &[_, inner] | &[inner]) => {
            inner == depth
        }
        _ => false,
    })?;
    by_rule(("linear", op), smallvec![x, y], &[("rows", &[rows as f64])])
}

fn outer<'a>(op: &'a str, x: Operand<'a>, y: Operand<'a>) -> Attempt {
    require(!x.has_dim && !y.has_dim)?;
    by_rule(("elementwise", op), smallvec![x, y], &[])
}

/// Of a vector of floats.
fn scan<'a>(op: &'a str, x: Operand<'a>) -> Attempt {
    require(!x.has_dim && x.kind.0.is_float())?;
    by_rule(("scan", op), smallvec![x], &[("axis", &[1.0])])
}

/// Of floats. `axes` are those to keep, or else those to reduce, and `NULL` reduces all.
fn summary(op: &str, x: Operand, (axes, keeps): (Argument, bool), na_rm: bool) -> Attempt {
    require(x.kind.0.is_float())?;
    let mut margin = SmallVec::new();
    if !axes.is_null() {
        margin = counts(axes, x.object.dim.len())?;
        require((1..margin.len()).all(|n| !margin[..n].contains(&margin[n])))?;
        if !keeps {
            let all = (1..=x.shape.len()).map(|axis| axis as f64);
            margin = all.filter(|axis| !margin.contains(axis)).collect();
        }
    }
    by_rule(("reduce", op), smallvec![x], &[("margin", &margin), ("na_rm", &[na_rm.into()])])
}

fn view(op: &str, x: Operand, shape: Argument) -> Attempt {
    if op == "transpose" {
        require(x.shape.len() == 2)?;
        return by_rule(("structure", "permute"), smallvec![x], &[("axes", &[2.0, 1.0])]);
    }
    let shape = counts(shape, i32::MAX as usize)?;
    if op == "broadcast" {
        return by_rule(("structure", op), smallvec![x], &[("shape", &shape)]);
    }
    require(x.is_resident())?;
    let shape: SmallVec<[usize; 4]> = shape.iter().rev().map(|&extent| extent as usize).collect();
    let (site, values) = (Site { is_plain: false, ..x.home()? }, x.alone()?);
    Ok(wrap_unprotected(values.with(values.array.reshape(&shape)?), site, shape.len() > 1)?)
}

/// A run with some elements for each index in a list, which is one for each axis, or one in all.
fn runs(x: &Operand, indices: Argument) -> Attempt<SmallVec<[[f64; 3]; 4]>> {
    let indices: SmallVec<[_; 4]> = indices.elements().ok_or(Declined)?.collect();
    let extents = if indices.len() == 1 { std::slice::from_ref(&x.len) } else { &x.shape[..] };
    require(!x.is_plain() && indices.len() == extents.len())?;
    let run = |(&index, &extent): (&Argument, &usize)| {
        if index.inherits(c"anygpu_whole_axis") && extents.len() > 1 {
            return Ok([1.0, extent as f64, 1.0]);
        }
        let index = plain(index).filter(|index| index.is_numeric() && index.dim.is_empty());
        match classified(index, extent as f64) {
            Found::Run(run) if run[1] > 0.0 => Ok(run),
            _ => Err(Declined),
        }
    };
    indices.iter().zip(extents.iter().rev()).map(run).collect()
}

fn select(x: Operand, indices: Argument, drops: bool) -> Attempt {
    let runs = runs(&x, indices)?;
    by_rule_and(("subset", "block"), smallvec![x], &[("runs", runs.as_flattened())], |block| {
        let extents = block.array.shape().iter().copied();
        let kept: SmallVec<[_; 4]> = extents.filter(|&extent| extent > 1 || !drops).collect();
        Ok(block.with(block.array.reshape(if kept.is_empty() { &[1] } else { &kept })?))
    })
}

fn assign<'a>(x: Operand<'a>, indices: Argument, value: Operand<'a>) -> Attempt {
    let runs = runs(&x, indices)?;
    require(runs.iter().map(|run| run[1] as usize).product::<usize>().is_multiple_of(value.len))?;
    by_rule(("subset", "assign_block"), smallvec![x, value], &[("runs", runs.as_flattened())])
}

fn download(x: Argument) -> Attempt {
    let is_simple = |x: &Object| !x.has_other_attributes && !x.has_labels && !x.has_named_dim();
    let x = Object::of(x).filter(|x| x.has_class && x.len <= SHORT_DOWNLOAD && is_simple(x));
    let x = x.ok_or(Declined)?;
    let (vector, _) = handle::resident(&x)?.ok_or(Declined)?;
    Ok(x.plain_likeness(|room| host::download(&vector, room))?)
}
