//! Means, spreads and order statistics. `axes` are the last of `x`, and are not empty.

use super::missing::{count_present, without_missing};
use super::order::keys;
use crate::kind::Kind;
use crate::vector::Vector;
use crate::wait::widens;
use anygpu::{Array, DType, Order, Result};

pub fn mean(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    let mean = if na_rm {
        // The sum of halves might not be one.
        let terms = without_missing(x, true, 0.0)?.cast(x.kind.widened().0)?;
        let (sum, count) = (terms.sum(axes)?, count_present(x, axes)?);
        let real = sum.real().div(&count)?;
        // A complex quotient would turn the partner of an infinite part to NaN.
        let mean = if x.kind.is_complex() { real.complex(sum.imag().div(count)?)? } else { real };
        mean.cast(x.kind.0)?
    } else {
        x.array.mean(axes)?
    };
    if x.kind.is_complex() {
        return Ok(x.with(mean));
    }
    // R's extra precision makes the mean of a constant exactly that constant, and code that centres
    // a column relies on it. The extremes come from the same pass.
    let values = x.with(x.array.stop_gradient()?);
    let least = without_missing(&values, na_rm, f64::INFINITY)?.min(axes)?;
    let greatest = without_missing(&values, na_rm, f64::NEG_INFINITY)?.max(axes)?;
    let exact = |mean: &[Array]| Ok(vec![least.eq(greatest)?.select(least.add(0)?, &mean[0])?]);
    // The derivative is the plain mean's, so a gradient computes none of this.
    Ok(x.with(anygpu::custom_gradient(&[mean], exact, |_, _, g| Ok(g.to_vec()))?.swap_remove(0)))
}

/// The position of the first value in this order, or NA where all are missing.
pub fn position_of_first(x: &Vector, axes: &[usize], order: Order) -> Result<Vector> {
    let keys = keys(x, order)?;
    let found = if order == Order::Ascending { keys.argmin(axes) } else { keys.argmax(axes) };
    Vector::from_indices(&found?)?.na_where(&x.is_missing()?.all(axes)?)
}

pub fn variance(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    let count: usize = axes.iter().map(|&axis| x.array.shape()[axis]).product();
    if !na_rm {
        let undefined = (x.is_missing()?.any(axes)? | (count < 2))?;
        return x.with(x.array.variance(axes, 1)?).na_where(&undefined);
    }
    // A value at the mean adds nothing to the squares.
    let kept = &x.array.shape()[..axes[0]];
    let centre = mean(x, axes, true)?.array.reshape(&[kept, &vec![1; axes.len()]].concat())?;
    let spread = x.is_missing()?.select(centre, &x.array)?.variance(axes, 0)?;
    let freedom = count_present(x, axes)?.sub(1)?;
    let variance = spread.mul(count)?.div(&freedom)?.cast(x.kind.0)?;
    x.with(variance).na_where(&freedom.lt(1)?)
}

/// Singles are first scaled by a power of two, since their variance leaves the range long before
/// its root does. Doubles overflow as base R's do.
pub fn sd(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    if x.kind.0 != DType::F32 {
        return Ok(x.with(variance(x, axes, na_rm)?.array.sqrt()?));
    }
    let greatest = without_missing(x, true, 0.0)?.abs()?.max(axes)?.clamp(1e-37, 1e37)?;
    let scale = greatest.bitcast(DType::U32)?.and(f32::INFINITY.to_bits())?.bitcast(DType::F32)?;
    let each = scale.reshape(&[scale.shape(), &vec![1; axes.len()]].concat())?;
    let scaled = variance(&x.with(x.array.div(each)?), axes, na_rm)?;
    // Arithmetic on singles may drop NA's payload.
    x.with(scaled.array.sqrt()?.mul(scale)?).na_where(&scaled.is_na()?)
}

pub fn log_sum_exp(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    Ok(x.with(without_missing(x, na_rm, f64::NEG_INFINITY)?.log_sum_exp(axes)?))
}

fn is_unknown(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Array> {
    if na_rm { x.is_missing()?.all(axes) } else { x.is_missing()?.any(axes) }
}

/// The last axis of the result, which is R's first, has the probabilities.
pub fn quantiles(x: &Vector, axes: &[usize], na_rm: bool, probabilities: &[f64]) -> Result<Vector> {
    let last = axes[0];
    let values = match na_rm {
        true => quantiles_of_present(x, last, probabilities)?,
        false => x.array.quantile(probabilities, axes)?.move_axis(0, last)?,
    };
    x.with(values).na_where(&is_unknown(x, axes, na_rm)?.insert_axis(last)?)
}

/// Each line has a length of its own, once its missing values are sorted to the end.
fn quantiles_of_present(x: &Vector, axis: usize, probabilities: &[f64]) -> Result<Array> {
    let (kept, reduced) = x.array.shape().split_at(axis);
    let lines = x.with(x.array.reshape(&[kept, &[reduced.iter().product()]].concat())?);
    let gaps = count_present(&lines, &[axis])?.sub(1)?.maximum(0)?.insert_axis(axis)?;
    let places =
        Array::from_slice(probabilities, &[probabilities.len()], x.array.device())?.mul(gaps)?;
    let sorted = lines.array.sort(axis, Order::Ascending)?;
    let at = |places: Array| sorted.take_along(&places.cast(DType::I32)?, axis);
    let (low, high) = (at(places.floor()?)?, at(places.ceil()?)?);
    let share = places.sub(places.floor()?)?;
    let between = low.mul((1 - &share)?)?.add(high.mul(&share)?)?.cast(x.kind.0)?;
    low.eq(&high)?.select(&low, between)
}

/// Integers and logicals keep their kind unless two are averaged, so this waits to see.
pub fn median(x: &Vector, axes: &[usize], na_rm: bool) -> Result<Vector> {
    let middle = quantiles(&x.to(x.kind.floating())?, axes, na_rm, &[0.5])?;
    let middle = middle.with(middle.array.at(axes[0], 0)?);
    if !matches!(x.kind, Kind::LOGICAL | Kind::INTEGER) {
        return Ok(middle);
    }
    let is_even = count_present(x, axes)?.and(1)?.eq(0)?;
    let has_even_length = axes.iter().any(|&axis| x.array.shape()[axis].is_multiple_of(2));
    let averages = widens(&(is_even & is_unknown(x, axes, na_rm)?.not()?)?, has_even_length)?;
    if averages { Ok(middle) } else { middle.to(x.kind) }
}
