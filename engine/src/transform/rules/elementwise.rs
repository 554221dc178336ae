//! The derivative of each function of single elements.

use super::distributions;
use crate::array::Array;
use crate::array::trace::chain;
use crate::error::Result;
use crate::graph::ScalarOp;
use anygpu_shaders::Function;
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, PI};

/// The cotangent of operand `n` of `x`, from `g`, that of the result `y`. `None` stands for zeros.
pub fn pullback(
    op: ScalarOp,
    x: &[Array],
    y: &Array,
    g: &Array,
    n: usize,
) -> Result<Option<Array>> {
    // A slope that is the same all along an axis is worked out once.
    let once = |x: &Array| {
        let mut repeated = (0..x.rank()).filter(|&axis| x.layout().stride(axis) == 0);
        repeated.try_fold(x.clone(), |x, axis| x.slice(axis, ..1))
    };
    let x = x.iter().map(once).collect::<Result<Vec<_>>>()?;
    let (a, b) = (&x[0], &x[x.len() - 1]);
    use ScalarOp::*;
    let slope = match (op, n) {
        (Cast, _) => return g.cast(a.dtype()).map(Some),
        (Add, _) | (Sub | Rem, 0) => return Ok(Some(g.clone())),
        (Neg | Sub, _) => return g.neg().map(Some),
        (Select, 1) => return a.select(g, 0).map(Some),
        (Select, _) => return a.select(0, g).map(Some),
        (Mul, _) => Ok(x[1 - n].clone()),
        (Div, 0) => 1.0 / b,
        (Div, _) => y.div(b)?.neg(),
        (Rem, _) => a.floor_div(b)?.neg(),
        (Abs, _) => a.sign(),
        (Sqrt, _) => 0.5 / y,
        (Exp, _) => Ok(y.clone()),
        (Log, _) => 1.0 / a,
        (Pow, 0) => chain(b, &a.pow(b.sub(1)?)?),
        (Pow, _) => y * a.eq(0)?.select(1, a)?.log(),
        // Equals share it.
        (Minimum | Maximum, _) => a.eq(b)?.select(0.5, x[1 - n].ne(y)?.cast(y.dtype())?),
        (Call(function), _) => match slope(function, &x, y, n)? {
            Some(slope) => Ok(slope),
            None => return Ok(None),
        },
        // These are flat, or have no float on one side.
        (Floor | Bitcast | IsNan | NanPayload | Not | CountOnes | Eq | Lt | Le, _)
        | (And | Or | Xor | ShiftLeft | ShiftRight, _) => return Ok(None),
    };
    chain(g, &slope?).map(Some)
}

/// `None` where it is zero wherever it exists.
fn slope(function: Function, x: &[Array], y: &Array, n: usize) -> Result<Option<Array>> {
    let (a, b) = (&x[0], &x[x.len() - 1]);
    let one_less_square = |x: &Array| (1.0 - x)? * (1.0 + x);
    let bell = |x: &Array| x.mul(x)?.neg()?.exp()?.mul(FRAC_2_SQRT_PI);
    use Function::*;
    let slope = match (function, n) {
        (Chain, _) => Ok(x[1 - n].clone()),
        (ProductPart | QuotientPart, _) => {
            let (z, w) = (x[0].complex(&x[1])?, x[2].complex(&x[3])?);
            let slope = match (function, n) {
                (ProductPart, 0 | 1) => w,
                (ProductPart, _) => z,
                (_, 0 | 1) => (1.0 / w)?,
                _ => z.div(&w)?.div(w)?.neg()?,
            };
            if n.is_multiple_of(2) { Ok(slope.real()) } else { slope.imag().neg() }
        }
        (Expm1, _) => a.exp(),
        (Log1p, _) => 1.0 / (1.0 + a)?,
        (Log2, _) => (1.0 / LN_2) / a,
        (Log10, _) => (1.0 / LN_10) / a,
        (LogBase, 0) => 1.0 / (a * b.log())?,
        (LogBase, _) => y.neg()? / (b * b.log()),
        (Rsqrt, _) => (y / a)? * -0.5,
        (Cbrt, _) => (1.0 / 3.0) / (y * y)?,
        (Hypot, _) => y.eq(0)?.select(0, x[n].div(y)?),
        (Sin, _) => a.cos(),
        (Cos, _) => a.sin()?.neg(),
        (Tan, _) => 1.0 + (y * y)?,
        (Sinpi, _) => a.cospi()? * PI,
        (Cospi, _) => a.sinpi()? * -PI,
        (Tanpi, _) => (1.0 + (y * y)?)? * PI,
        (Asin, _) => one_less_square(a)?.rsqrt(),
        (Acos, _) => one_less_square(a)?.rsqrt()?.neg(),
        (Atan, _) => 1.0 / (1.0 + (a * a)?)?,
        (Atan2, _) => {
            let radius = a.hypot(b)?;
            (if n == 0 { b.clone() } else { a.neg()? } / &radius)? / radius
        }
        (Sinh, _) => a.cosh(),
        (Cosh, _) => a.sinh(),
        (Tanh, _) => one_less_square(y),
        (Asinh, _) => 1.0 / a.hypot(1)?,
        (Acosh, _) => (a - 1)?.rsqrt()? * (a + 1)?.rsqrt(),
        (Atanh, _) => 1.0 / one_less_square(a)?,
        (Gamma, _) => y * a.digamma(),
        (Lgamma, _) => a.digamma(),
        (Digamma, _) => a.trigamma(),
        (Trigamma, _) => tetragamma(a),
        (Lbeta, _) => x[n].digamma()? - (a + b)?.digamma(),
        (Lchoose, 0) => {
            // It sums 1 / (a - j) over j below k, and a negative `a` is kept from the poles.
            let (k, is_negative) = (b.round()?, a.lt(0)?);
            let first = is_negative.select(a.neg()?, a.add(1)?)?;
            first.digamma()? - first.add(is_negative.select(&k, k.neg()?)?)?.digamma()
        }
        (Erf, _) => bell(a),
        (Erfc, _) => bell(a)?.neg(),
        (Erfinv, _) => 1.0 / bell(y)?,
        (Erfcinv, _) => -1.0 / bell(y)?,
        (Lchoose | Trunc | Round | Sign | RoundDigits | Signif, _) => return Ok(None),
        _ => return distributions::slope(function, x, y, n),
    };
    slope.map(Some)
}

/// The derivative of trigamma, by its recurrence and then its series. It is composed, so that it has
/// derivatives of its own.
fn tetragamma(x: &Array) -> Result<Array> {
    const SHIFT: i32 = 10;
    /// `(2k + 1) B(2k)` from `k = 7` down to 1.
    const SERIES: [f64; 7] = [17.5, -691.0 / 210.0, 5.0 / 6.0, -0.3, 1.0 / 6.0, -1.0 / 6.0, 0.5];
    let is_negative = x.lt(0)?;
    let start = is_negative.select((1.0 - x)?, x)?;
    let r = (1.0 / start.add(SHIFT)?)?;
    let square = r.mul(&r)?;
    let series = SERIES.iter().try_fold(r.mul(0)?, |sum, &term| sum.add(term)?.mul(&square))?;
    let mut sum = series.add(&r)?.add(1)?.mul(&square)?;
    for step in (0..SHIFT).rev() {
        let r = (1.0 / start.add(step)?)?;
        sum = sum.add(r.mul(&r)?.mul(r.mul(2)?)?)?;
    }
    let sine = x.sinpi()?;
    let reflected = x.cospi()?.mul(2.0 * PI.powi(3))?.div(sine.mul(&sine)?.mul(&sine)?)?;
    is_negative.select(reflected, 0)?.add(sum)?.neg()
}
