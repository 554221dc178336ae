//! The `.Call`s that build and read arrays. R code has checked the arguments, and sets every
//! attribute of a result but its class, dtype and `dim`.

use crate::handle::{resident, wrap};
use crate::host;
use crate::object::Object;
use crate::operand::{Meeting, Operand};
use crate::placement::Site;
use crate::rules::{elementwise, reduce};
use crate::session::call;
use crate::vector::{Kind, Vector};
use anygpu::{Device, Result};
use extendr_api::prelude::{List, Rinternals, Robj, extendr, extendr_module};

#[extendr]
fn place(x: Robj, dtype: Option<&str>, device: Option<&str>) -> Robj {
    call(|| {
        let x = Operand::new(&x)?;
        let kind = dtype.map_or(Ok(x.kind), Kind::named)?;
        let site = match device {
            None => x.home_as(kind)?,
            Some("default") => Site::default_for(kind)?,
            Some(name) => Site::named(Device::open(name)?),
        };
        wrap(x.on(site.device, kind)?, site, x.has_dim)
    })
}

/// Puts `x`, which base R computed from `operands`, where an op on the device would have left it.
#[extendr]
fn place_among(x: Robj, operands: List) -> Robj {
    call(|| {
        let (x, objects) = (Operand::new(&x)?, operands.values().collect::<Vec<_>>());
        let operands =
            objects.iter().filter_map(Object::of).map(Operand::of).collect::<Result<Vec<_>>>()?;
        let meeting = Meeting::of("a base R function", &operands.iter().collect::<Vec<_>>())?;
        wrap(x.on(meeting.site.device, meeting.kind(&x))?, meeting.site, x.has_dim)
    })
}

/// Fills `fresh`, a new vector of the type and length of `x`. `NULL` if `x` is on the host already.
#[extendr]
fn download(x: Robj, fresh: Robj) -> Robj {
    call(|| {
        let (Some(x), Some(room)) = (Object::of(&x), Object::of(&fresh)) else {
            return Ok(().into());
        };
        let Some((vector, _)) = resident(&x)? else { return Ok(().into()) };
        // SAFETY: R code made `fresh` for this call.
        host::download(&vector, unsafe { room.into_bytes() })?;
        Ok(fresh.clone())
    })
}

fn apply_operator(op: &str, x: &Operand, y: &Operand) -> Result<Robj> {
    let meeting = Meeting::of(op, &[x, y])?;
    let kind = elementwise::working_kind(op, meeting.kind(x).max(meeting.kind(y)), meeting.float);
    let shaper = if y.has_dim && !x.has_dim || y.len > x.len { y } else { x };
    let [a, b] =
        [x, y].map(|operand| operand.on(meeting.site.device, kind)?.recycled(&shaper.shape));
    let op = if op == "^" && y.is_plain_two() { "square" } else { op };
    wrap(elementwise::binary(op, &a?, &b?)?, meeting.site, shaper.has_dim)
}

#[extendr]
fn binary(op: &str, e1: Robj, e2: Robj) -> Robj {
    call(|| apply_operator(op, &Operand::new(&e1)?, &Operand::new(&e2)?))
}

/// An operand with no attributes for R code to carry over.
fn bare(x: &Robj) -> Option<Object<'_>> {
    Object::of(x).filter(|object| !object.has_other_attributes)
}

/// For the common cases, which need no R code. Any other, an error too, gives `NULL`.
fn shortcut(work: impl Fn() -> Result<Robj>) -> Robj {
    let result = call(work);
    if result.is_string() { ().into() } else { result }
}

/// [`binary`] for equal shapes, or a scalar.
#[extendr]
fn bare_binary(op: &str, e1: Robj, e2: Robj) -> Robj {
    shortcut(|| {
        let (Some(x), Some(y)) = (bare(&e1), bare(&e2)) else { return Ok(().into()) };
        let (x, y) = (Operand::of(x)?, Operand::of(y)?);
        let is_scalar = |operand: &Operand| operand.len == 1 && !operand.has_dim;
        let simple = x.len.min(y.len) > 0 && (x.shape == y.shape || is_scalar(&x) || is_scalar(&y));
        if simple { apply_operator(op, &x, &y) } else { Ok(().into()) }
    })
}

fn apply_function(op: &str, x: Option<Object>) -> Result<Robj> {
    let Some(x) = x.map(Operand::of).transpose()? else { return Ok(().into()) };
    let result = elementwise::unary(op, &x.alone()?)?;
    result.map_or(Ok(().into()), |result| wrap(result, x.home()?, x.has_dim))
}

/// `NULL` if there is no rule for the op or for such an `x`.
#[extendr]
fn unary(op: &str, x: Robj) -> Robj {
    call(|| apply_function(op, Object::of(&x)))
}

#[extendr]
fn bare_unary(op: &str, x: Robj) -> Robj {
    shortcut(|| apply_function(op, bare(&x)))
}

#[extendr]
fn ifelse(test: Robj, yes: Robj, no: Robj) -> Robj {
    call(|| {
        let (test, yes, no) = (Operand::new(&test)?, Operand::new(&yes)?, Operand::new(&no)?);
        let meeting = Meeting::of("ifelse", &[&test, &yes, &no])?;
        let flags = test.on(meeting.site.device, Kind::Logical)?;
        let kind = elementwise::ifelse_kind(&flags, meeting.kind(&yes), meeting.kind(&no))?;
        let [yes, no] =
            [yes, no].map(|branch| branch.on(meeting.site.device, kind)?.recycled(&test.shape));
        wrap(elementwise::ifelse(&flags, &yes?, &no?)?, meeting.site, test.has_dim)
    })
}

/// The engine's axes, in its order, for R's in R's.
fn engine_axes(axes: &[i32], rank: usize) -> Vec<usize> {
    axes.iter().rev().map(|&axis| rank - axis as usize).collect()
}

/// Reduces over every axis but those in `margin`, which become the result's, in that order.
/// `NULL` where the answer is left to base R.
#[extendr]
fn summarise(op: &str, x: Robj, margin: Robj, na_rm: Robj) -> Robj {
    call(|| {
        let (Some(x), Some(na_rm)) = (Object::of(&x).filter(|x| x.len > 0), na_rm.as_bool()) else {
            return Ok(().into());
        };
        let x = Operand::of(x)?;
        let (site, x, margin) = (x.home()?, x.alone()?, margin.as_integer_slice().unwrap_or(&[]));
        let rank = x.array.rank();
        let mut order = engine_axes(margin, rank);
        order.extend((0..rank).filter(|axis| !margin.contains(&((rank - axis) as i32))));
        let reduced: Vec<usize> = (margin.len()..rank).collect();
        let result = reduce::reduce(op, &x.with(x.array.permute(&order)?), &reduced, na_rm)?;
        result.map_or(Ok(().into()), |result| wrap(result, site, margin.len() > 1))
    })
}

#[extendr]
fn permute(x: Robj, axes: &[i32]) -> Robj {
    call(|| {
        let x = Operand::new(&x)?;
        let (site, x) = (x.home()?, x.alone()?);
        wrap(x.with(x.array.permute(&engine_axes(axes, axes.len()))?), site, true)
    })
}

/// `op` is `%*%`, `crossprod` or `tcrossprod`. The result has `rows` rows, which settles how a
/// vector is to lie.
#[extendr]
fn multiply(op: &str, x: Robj, y: Robj, rows: f64) -> Robj {
    call(|| {
        let (x, y) = (Operand::new(&x)?, Operand::new(&y)?);
        let Meeting { site, float } = Meeting::of(op, &[&x, &y])?;
        let (rows, depth) = (rows as usize, x.len / rows as usize);
        // To the engine each matrix is its transpose, so the factors change places.
        let factor = |operand: &Operand, transposed: bool, shape: [usize; 2]| {
            let array = operand.on(site.device, float)?.array;
            if transposed { array.transpose() } else { array }.reshape(&shape)
        };
        let left = factor(&x, op == "crossprod", [depth, rows])?;
        let right = factor(&y, op == "tcrossprod", [y.len / depth, depth])?;
        wrap(Vector::new(right.matmul(&left)?, float), site, true)
    })
}

extendr_module! {
    mod calls;
    fn place;
    fn place_among;
    fn download;
    fn binary;
    fn bare_binary;
    fn unary;
    fn bare_unary;
    fn ifelse;
    fn summarise;
    fn permute;
    fn multiply;
}
