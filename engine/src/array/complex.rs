//! Complex arrays, as pairs of real ones. Their arithmetic is composed, so it fuses.

use super::{Array, Operand};
use crate::error::Result;
use crate::graph::{Class, DType, Scalar, ScalarOp};
use anygpu_shaders::Function;
use smallvec::SmallVec;
use std::sync::Arc;

/// # Complex numbers
///
/// ```
/// use anygpu::{Array, Complex, Device};
///
/// let z = Array::from_slice(&[3.0], &[], Device::cpu())?.complex(4)?;
/// assert_eq!(z.conj()?.to_scalar::<Complex<f64>>()?, Complex::new(3.0, -4.0));
/// assert_eq!(z.mul(&z)?.imag().to_scalar::<f64>()?, 24.0);
/// # Ok::<(), anygpu::Error>(())
/// ```
impl Array {
    /// Complex numbers with these real parts, and those imaginary ones.
    pub fn complex<'a>(&self, imaginary: impl Into<Operand<'a>>) -> Result<Self> {
        Self::float_op("complex", &[self.into(), imaginary.into()], |x| {
            let shape = Self::common_shape("complex", &[&x[0], &x[1]])?;
            Ok(x[0].broadcast_to(&shape)?.with_imaginary(x[1].broadcast_to(&shape)?))
        })
    }

    /// The real part, as a view. A real array is its own.
    #[must_use]
    pub fn real(&self) -> Self {
        self.viewed(self.layout.clone())
    }

    /// The imaginary part, as a view. That of a real array is zero.
    #[must_use]
    pub fn imag(&self) -> Self {
        match &self.imaginary {
            Some(part) => Self::clone(part),
            None => Self::constant(Scalar::default(), self.dtype(), self.shape(), self.device()),
        }
    }

    /// The complex conjugate. A real array is its own.
    pub fn conj(&self) -> Result<Self> {
        match &self.imaginary {
            Some(part) => Ok(self.real().with_imaginary(part.neg()?)),
            None => Ok(self.clone()),
        }
    }

    /// The angle from the positive real axis, from -pi to pi. Integers give f32.
    pub fn angle(&self) -> Result<Self> {
        self.imag().atan2(self.real())
    }

    /// Both are f32 or both f64, and they have one shape.
    pub(super) fn with_imaginary(self, imaginary: Self) -> Self {
        Self { imaginary: Some(Arc::new(imaginary)), ..self }
    }

    /// An array of `dtype` from a function that gives each of its parts in turn.
    pub(super) fn of_parts(dtype: DType, mut next: impl FnMut() -> Self) -> Self {
        let real = next();
        if dtype.is_complex() { real.with_imaginary(next()) } else { real }
    }

    /// Applies an op that does not mix real and imaginary parts.
    pub(super) fn each_part(&self, op: impl Fn(&Self) -> Result<Self>) -> Result<Self> {
        Self::part_by_part(&[self], |x| op(x[0]))
    }

    /// As [`Self::each_part`], for several arrays of one dtype.
    pub(super) fn part_by_part(
        arrays: &[&Self],
        op: impl Fn(&[&Self]) -> Result<Self>,
    ) -> Result<Self> {
        if arrays[0].imaginary.is_none() {
            return op(arrays);
        }
        let [real, imaginary] = [Self::real, Self::imag].map(|part| {
            let parts: Vec<Self> = arrays.iter().map(|array| part(array)).collect();
            op(&parts.iter().collect::<SmallVec<[_; 2]>>())
        });
        Ok(real?.with_imaginary(imaginary?))
    }

    /// A real array with one more axis, along which the two parts alternate.
    pub(crate) fn interleaved(&self) -> Result<Self> {
        let [real, imaginary] =
            [self.real(), self.imag()].map(|part| part.insert_axis(self.rank()));
        let (real, imaginary) = (real?, imaginary?);
        if real.same_node(&imaginary) && !self.is_empty() {
            let pairs = real.layout.with_last(2, 1);
            if pairs.slice(self.rank(), 1, 1, 1).row_major_access()
                == imaginary.layout.row_major_access()
            {
                return Ok(real.viewed(pairs));
            }
        }
        Self::iota(&[2], DType::I32, self.device())?.eq(0)?.select(real, imaginary)
    }

    /// The complex array of this shape whose parts alternate in this one.
    pub(crate) fn paired(&self, shape: &[usize]) -> Result<Self> {
        let pairs = self.reshape(&[self.len() / 2, 2])?;
        pairs.at(1, 0)?.with_imaginary(pairs.at(1, 1)?).reshape(shape)
    }

    /// `self * other` by a product of real arrays, elementwise or of matrices, with no care for infinities.
    pub(super) fn complex_product(
        &self,
        other: &Self,
        product: impl Fn(&Self, &Self) -> Result<Self>,
    ) -> Result<Self> {
        let (a, b, c, d) = (self.real(), self.imag(), other.real(), other.imag());
        let real = product(&a, &c)?.sub(product(&b, &d)?)?;
        Ok(real.with_imaginary(product(&a, &d)?.add(product(&b, &c)?)?))
    }
}

/// `None` for an op that complex numbers lack. The operands have one complex dtype.
pub(super) fn apply(op: ScalarOp, operands: &[&Array]) -> Option<Result<Array>> {
    let (z, w) = (operands[0], operands[operands.len() - 1]);
    let name = op.name();
    let both = |join: ScalarOp| {
        let parts = Array::part_by_part(operands, |x| Array::map(name, op, x))?;
        Array::simple_op(name, join, &[parts.real().into(), parts.imag().into()], Class::Bool)
    };
    Some(match op {
        ScalarOp::Neg | ScalarOp::Add | ScalarOp::Sub => {
            Array::part_by_part(operands, |x| Array::map(name, op, x))
        }
        ScalarOp::Eq => both(ScalarOp::And),
        ScalarOp::IsNan => both(ScalarOp::Or),
        ScalarOp::Mul => by_real_part(name, Function::ProductPart, z, w),
        ScalarOp::Abs => z.real().hypot(z.imag()),
        ScalarOp::Div => by_real_part(name, Function::QuotientPart, z, w),
        ScalarOp::Sqrt => analytic(operands, |z, _| square_root(z), |_, y| Ok(vec![(0.5 / y)?])),
        ScalarOp::Exp => analytic(operands, |z, _| exponential(z), |_, y| Ok(vec![y.clone()])),
        ScalarOp::Log => analytic(operands, |z, _| logarithm(z), |x, _| Ok(vec![(1.0 / &x[0])?])),
        ScalarOp::Pow => analytic(operands, power, |x, y| {
            Ok(vec![x[0].pow(x[1].sub(1)?)?.mul(&x[1])?, y.mul(x[0].log()?)?])
        }),
        _ => return None,
    })
}

/// An op that is linear in `z`, so that its imaginary part is its real one for `-i z`.
fn by_real_part(name: &str, part: Function, z: &Array, w: &Array) -> Result<Array> {
    let of = |a, b| Array::call(name, part, &[a, b, w.real(), w.imag()], z.dtype().part());
    Ok(of(z.real(), z.imag())?.with_imaginary(of(z.imag(), z.real().neg()?)?))
}

/// A function of one or two operands, with its complex derivatives by each. The selects that settle
/// its special cases would give other slopes there, as all along the real axis.
fn analytic(
    operands: &[&Array],
    function: fn(&Array, &Array) -> Result<Array>,
    slopes: fn(&[Array], &Array) -> Result<Vec<Array>>,
) -> Result<Array> {
    let rule = move |x: &[Array], y: &Array, cotangent: &Array| {
        let of_operand =
            |(x, slope): (&Array, Array)| cotangent.mul(slope.conj()?)?.summed_to(x.shape());
        x.iter().zip(slopes(x, y)?).map(of_operand).collect()
    };
    Array::with_simple_rule(operands, |x| function(&x[0], &x[x.len() - 1]), rule)
}

/// The root with a real part that is not negative. The sign of a zero picks the side of the cut.
fn square_root(z: &Array) -> Result<Array> {
    let (a, b) = (z.real(), z.imag());
    let larger = a.abs()?.mul(0.5)?.add(a.mul(0.5)?.hypot(b.mul(0.5)?)?)?.sqrt()?;
    let larger = b.is_infinite()?.select(f64::INFINITY, larger)?;
    let smaller = (larger.eq(0)? | b.is_infinite())?.select(&b, b.div(larger.mul(2)?)?)?;
    let is_below = b.bitcast(b.dtype().bits())?.shift_right(8 * b.dtype().width() - 1)?.eq(1)?;
    let on_the_left = smaller.abs()?.with_imaginary(is_below.select(larger.neg()?, &larger)?);
    a.lt(0)?.select(on_the_left, larger.with_imaginary(smaller))
}

fn exponential(z: &Array) -> Result<Array> {
    // A modulus that overflows may have a part that does not, so a large one is applied in halves.
    let (a, b) = (z.real(), z.imag());
    let is_large = a.gt(64)?;
    let size = is_large.select(a.mul(0.5)?, &a)?.exp()?;
    let scaled = |part: Array| part.mul(&size)?.mul(is_large.select(&size, 1)?);
    // Zero and infinity need no direction.
    let angle = (a.is_infinite()? & b.is_finite()?.not())?.select(0, &b)?;
    Ok(scaled(angle.cos()?)?.with_imaginary(b.eq(0)?.select(&b, scaled(angle.sin()?)?)?))
}

fn logarithm(z: &Array) -> Result<Array> {
    let (a, b, size) = (z.real(), z.imag(), z.abs()?);
    // Near the unit circle, the rounding of the modulus would be all that is left.
    let excess = a.sub(1)?.mul(a.add(1)?)?.add(b.mul(&b)?)?;
    let real = size.sub(1)?.abs()?.lt(0.25)?.select(excess.log1p()?.mul(0.5)?, size.log()?)?;
    Ok(real.with_imaginary(z.angle()?))
}

fn power(z: &Array, w: &Array) -> Result<Array> {
    let vanishes = (z.eq(0)? & w.real().gt(0))?;
    w.eq(0)?.select(1, vanishes.select(0, w.mul(z.log()?)?.exp()?)?)
}
