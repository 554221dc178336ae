//! Fourier transforms of any length.

use super::Array;
use crate::error::Result;
use crate::graph::{Class, DType, Lines, Routine};
use crate::support::cache::Cache;
use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

/// A GPU pass for a prime factor takes that many terms an element. Past this, Bluestein's is quicker.
const MAX_PRIME: usize = 61;

/// By device, dtype and length.
type Tables<T> = LazyLock<Cache<(usize, DType, usize), T>>;
static ROOTS: Tables<Array> = LazyLock::new(|| Cache::new(32));
/// The chirp, and the transform of its conjugate. They are as long as the data, so few are kept.
static CHIRPS: Tables<[Array; 2]> = LazyLock::new(|| Cache::new(2));

/// # Fourier transforms
///
/// ```
/// use anygpu::{Array, Complex, Device};
///
/// let x = Array::from_slice(&[1.0, 2.0, 3.0, 4.0], &[4], Device::cpu())?;
/// let spectrum = x.fft(0)?;
/// assert_eq!(spectrum.to_vec::<Complex<f64>>()?[1], Complex::new(-2.0, 2.0));
/// assert_eq!(spectrum.ifft(0)?.real().to_vec::<f64>()?, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), anygpu::Error>(())
/// ```
impl Array {
    /// The discrete Fourier transform along an axis, whose element `k` sums `x[j] exp(-2 pi i j k / n)`.
    /// The result is c128 for f64 and c128, and otherwise c64.
    pub fn fft(&self, axis: usize) -> Result<Self> {
        self.check_axis("fft", axis)?;
        let values = self.cast(self.dtype().at_least(Class::Complex))?;
        let len = self.shape()[axis];
        if len == 1 || self.is_empty() {
            return Ok(values);
        }
        let limit = self.page_len(values.dtype().part()) / 2;
        let rough_part = (2..=MAX_PRIME).fold(len, |mut rest, factor| {
            while rest.is_multiple_of(factor) {
                rest /= factor;
            }
            rest
        });
        if rough_part > 1 && self.device().gpu().is_some() {
            values.transform_by_chirp(axis)
        } else {
            values.line_by_line("fft", axis, limit, &|lines| lines.transform(axis))
        }
    }

    /// The inverse of [`Array::fft`], which divides by the length.
    pub fn ifft(&self, axis: usize) -> Result<Self> {
        self.check_axis("ifft", axis)?;
        let conjugate = self.conj()?.fft(axis)?;
        conjugate.each_part(|part| part.div(self.shape()[axis]))?.conj()
    }

    fn transform(&self, axis: usize) -> Result<Self> {
        let (lines, pairs) = (Lines::along(self.shape(), axis), self.interleaved()?);
        let (dtype, device) = (pairs.dtype(), self.device());
        Self::check_one_page("fft", dtype, pairs.len(), device)?;
        let table = || {
            let (fine, coarse) = lines.root_table();
            let powers = (0..fine).chain((0..coarse).map(|n| n * fine));
            Self::from_f64s(
                powers.flat_map(|power| root(power as u64, lines.len as u64)),
                dtype,
                device,
            )
        };
        let key = (device.place().device_id, dtype, lines.len);
        let roots = device.gpu().map(|_| ROOTS.get_or_make(&key, table)).transpose()?;
        let inputs: Vec<&Self> = [&pairs].into_iter().chain(roots.as_deref()).collect();
        Self::routine("fft", Routine::Fft(lines), &inputs, dtype, pairs.shape())?
            .paired(self.shape())
    }

    /// Bluestein's method. As `2 j k = j^2 + k^2 - (k - j)^2`, a transform is a convolution with a
    /// chirp, and transforms of any longer length can do that.
    fn transform_by_chirp(&self, axis: usize) -> Result<Self> {
        let (len, dtype, device) = (self.shape()[axis], self.dtype().part(), self.device());
        let long = (2 * len - 1).next_power_of_two();
        Self::check_one_page("fft", dtype, 2 * long, device)?;
        let tables = CHIRPS.get_or_make(&(device.place().device_id, dtype, len), || {
            let parts = (0..len as u64).flat_map(|k| root(k * k, 2 * len as u64));
            let chirp = Self::from_f64s(parts, dtype, device)?.paired(&[len])?;
            let ahead = chirp.conj()?.pad(&[[0, long - len]], 0)?;
            let filter =
                ahead.update(&[long - len + 1], &chirp.conj()?.slice(0, 1..)?.flip(0)?)?.fft(0)?;
            Ok([chirp, filter])
        })?;
        let [chirp, filter] = tables.each_ref().map(|table| table.along(axis, self.rank()));
        let (chirp, mut widths) = (chirp?, vec![[0, 0]; self.rank()]);
        widths[axis] = [0, long - len];
        // A transform keeps no infinity anyway, and the plain product is a shorter shader.
        let times = |z: &Self, w: &Self| z.complex_product(w, |a, b| a.mul(b));
        let spectrum = times(&times(self, &chirp)?.pad(&widths, 0)?.fft(axis)?, &filter?)?;
        times(&spectrum.ifft(axis)?.slice(axis, ..len)?, &chirp)
    }
}

/// The parts of `exp(-2 pi i power / order)`. Whole quarter turns are taken out first, exactly.
fn root(power: u64, order: u64) -> [f64; 2] {
    let fourfold = 4 * (power % order);
    let quarters = (fourfold + order / 2) / order;
    let rest = fourfold as i64 - (quarters * order) as i64;
    let (sine, cosine) = libm::sincos(FRAC_PI_2 * (rest as f64 / order as f64));
    match quarters % 4 {
        0 => [cosine, -sine],
        1 => [-sine, -cosine],
        2 => [-cosine, sine],
        _ => [sine, cosine],
    }
}
