//! The `.Call`s that build and read arrays. R code has checked the arguments, and sets every
//! attribute of a result but its class, dtype and `dim`.

use crate::collector;
use crate::handle::{resident, wrap};
use crate::host;
use crate::kind::{Kind, MAX_EXACT};
use crate::object::Object;
use crate::operand::{Operand, Promotion, meeting_site};
use crate::placement::Site;
use crate::request::{Answer, Request};
use crate::rules::{self, elementwise};
use crate::session::call;
use crate::vector::Vector;
use crate::wait::happens;
use anygpu::{Error, ErrorKind, Result};
use extendr_api::prelude::{List, Rinternals, Robj, extendr, extendr_module};

#[extendr]
fn place(x: Robj, dtype: Option<&str>, device: Option<&str>) -> Robj {
    call(|| {
        let x = Operand::new(&x)?;
        let kind = dtype.map_or(Ok(x.kind), Kind::named)?;
        let site = device.map_or_else(|| x.home_as(kind), |name| Site::chosen(name, kind))?;
        let placed = if x.kind.is_long_integer() && kind.is_floating() {
            // To ask for a float by name is to ask for rounding.
            Vector::of(x.on(site.device, x.kind)?.array.cast(kind.0)?)
        } else {
            x.on(site.device, kind)
        };
        wrap(placed?, Site { is_plain: false, ..site }, x.has_dim)
    })
}

/// Puts `x`, which `caller` computed from `operands`, where an op on the device would have left it.
#[extendr]
fn place_among(x: Robj, operands: List, caller: &str) -> Robj {
    call(|| {
        let (x, objects) = (Operand::new(&x)?, operands.values().collect::<Vec<_>>());
        let operands =
            objects.iter().filter_map(Object::of).map(Operand::of).collect::<Result<Vec<_>>>()?;
        let operands: Vec<_> = operands.iter().collect();
        let site = meeting_site(caller, &operands)?;
        wrap(x.on(site.device, Promotion::of(&operands).at_precision(x.kind))?, site, x.has_dim)
    })
}

/// Whether `x` has values on a device, for [`download`] to fetch.
#[extendr]
fn prepare_download(x: Robj) -> Robj {
    call(|| {
        let vector = Object::of(&x).map(|x| resident(&x)).transpose()?.flatten();
        Ok(vector.map(|(vector, _)| host::prepare_download(&vector)).transpose()?.is_some().into())
    })
}

/// Fills `fresh`, a new vector of the type and length of `x`.
#[extendr]
fn download(x: Robj, fresh: Robj) -> Robj {
    call(|| {
        let (x, room) = (Operand::new(&x)?.alone()?, Operand::new(&fresh)?.object);
        // SAFETY: R code made `fresh` for this call.
        host::download(&x, unsafe { room.into_bytes() })?;
        Ok(fresh.clone())
    })
}

/// Any op of a family in [`rules::family`]. A result has a `dim` if it has several axes, and is
/// `NULL` where the answer is left to base R.
#[extendr]
fn operate(family: &str, op: &str, operands: List, options: List) -> Robj {
    call(|| {
        let operands: Vec<Robj> = operands.values().collect();
        let request = Request::new(op, &operands, &options)?;
        let wrapped = |x: Vector| {
            if rules::is_stored(family, op) {
                collector::promise(x.array.len().saturating_mul(x.array.dtype().width()));
            }
            let has_dim = x.array.rank() > 1;
            wrap(x, request.site, has_dim)
        };
        Ok(match rules::family(family)?(&request).map_err(with_shapes_as_dim)? {
            Answer::LeftToBase => ().into(),
            Answer::One(x) if ["elementwise", "index", "linear"].contains(&family) => {
                wrapped(unrounded(op, x, request.operands.iter())?)?
            }
            Answer::One(x) => wrapped(x)?,
            Answer::Several(all) => {
                List::from_values(all.into_iter().map(wrapped).collect::<Result<Vec<_>>>()?).into()
            }
            Answer::Pair(x, y) => List::from_values([wrapped(x)?, wrapped(y)?]).into(),
        })
    })
}

/// The engine writes R's `dim = c(2, 3)` as `[3, 2]`.
fn with_shapes_as_dim(error: Error) -> Error {
    if error.kind() != ErrorKind::Shape {
        return error;
    }
    let text = error.to_string();
    let mut pieces = text.split('[');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_shape = |list: &str| list.split(", ").all(|extent| extent.parse::<usize>().is_ok());
        message += &match piece.split_once(']').filter(|(list, _)| is_shape(list)) {
            Some((list, rest)) => list.rsplit(", ").collect::<Vec<_>>().join(" x ") + rest,
            None => format!("[{piece}"),
        };
    }
    Error::new(error.kind(), message)
}

/// Arithmetic on 64-bit integers that had to be done in doubles. This waits, and fails if the result
/// is too large to be sure of.
fn unrounded<'a>(
    op: &str,
    result: Vector,
    mut operands: impl Iterator<Item = &'a Operand<'a>>,
) -> Result<Vector> {
    if result.kind == Kind::DOUBLE && operands.any(|x| x.kind.is_long_integer()) {
        let size = result.array.abs()?;
        if happens(&(size.ge(MAX_EXACT)? & size.lt(f64::INFINITY)?)?)? {
            let message = format!(
                "`{op}` works on these 64-bit integers in doubles, which may round a result at or \
                 beyond 2^53; to allow that, use gpu_cast(x, \"f64\")"
            );
            return Err(Error::new(ErrorKind::Value, message));
        }
    }
    Ok(result)
}

/// `NULL` if there is no rule for such operands.
fn apply_operator(op: &str, x: &Operand, y: &Operand) -> Result<Robj> {
    let op_name = if op == "^" && y.is_plain_two() { "square" } else { op };
    let site = meeting_site(op, &[x, y])?;
    let shaper = if y.has_dim && !x.has_dim || y.len > x.len { y } else { x };
    let result =
        elementwise::operator(op_name, [x, y], site.device, |_, x| x.recycled(&shaper.shape))?;
    let Some(result) = result else { return Ok(().into()) };
    wrap(unrounded(op, result, [x, y].into_iter())?, site, shaper.has_dim)
}

#[extendr]
fn binary(op: &str, e1: Robj, e2: Robj) -> Robj {
    call(|| apply_operator(op, &Operand::new(&e1)?, &Operand::new(&e2)?))
}

/// An operand with nothing but labels to carry over, and so nothing for R code to do.
fn bare(x: &Robj) -> Option<Object<'_>> {
    Object::of(x).filter(|object| !object.has_other_attributes)
}

/// For the common cases, which need no R code. Any other, an error too, gives `NULL`.
fn shortcut(work: impl Fn() -> Result<Robj>) -> Robj {
    let result = call(work);
    if result.is_string() { ().into() } else { result }
}

/// [`binary`] for equal shapes, or a shorter vector that is recycled a whole number of times.
#[extendr]
fn bare_binary(op: &str, e1: Robj, e2: Robj) -> Robj {
    shortcut(|| {
        let (Some(x), Some(y)) = (bare(&e1), bare(&e2)) else { return Ok(().into()) };
        let (x, y) = (Operand::of(x)?, Operand::of(y)?);
        let recycles =
            |short: &Operand, long: &Operand| !short.has_dim && long.len.is_multiple_of(short.len);
        let is_alike = x.shape == y.shape && x.has_dim == y.has_dim;
        let is_lone_array = |x: &Operand| x.has_dim && x.len == 1;
        let simple = x.len.min(y.len) > 0
            && (is_alike
                || recycles(&x, &y) && !is_lone_array(&y)
                || recycles(&y, &x) && !is_lone_array(&x));
        let result = if simple { apply_operator(op, &x, &y)? } else { ().into() };
        let lends = |z: &&Operand| {
            z.object.has_labels
                && z.len == x.len.max(y.len)
                && z.has_dim == (x.has_dim || y.has_dim)
        };
        if let Some(lender) = [&x, &y].into_iter().find(lends).filter(|_| !result.is_null()) {
            lender.object.lend_labels(&result);
        }
        Ok(result)
    })
}

fn apply_function(op: &str, x: Option<Object>) -> Result<Robj> {
    let Some(x) = x.map(Operand::of).transpose()? else { return Ok(().into()) };
    let result = elementwise::unary(op, &x)?;
    let Some(result) = result else { return Ok(().into()) };
    let result = wrap(result, x.home()?, x.has_dim)?;
    if x.object.has_labels {
        x.object.lend_labels(&result);
    }
    Ok(result)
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

/// Whether a logical array has a TRUE.
#[extendr]
fn has_true(x: Robj) -> Robj {
    call(|| Ok(happens(&Operand::new(&x)?.alone()?.array.eq(1)?)?.into()))
}

extendr_module! {
    mod calls;
    fn has_true;
    fn place;
    fn place_among;
    fn prepare_download;
    fn download;
    fn operate;
    fn binary;
    fn bare_binary;
    fn unary;
    fn bare_unary;
}
