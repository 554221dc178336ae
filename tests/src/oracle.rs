//! Arrays as plain vectors of doubles, with every op a loop over coordinates.

use anygpu::{DType, bf16, f16};
use fastrand::Rng;

#[derive(Clone, Debug)]
pub struct Host {
    pub shape: Vec<usize>,
    pub dtype: DType,
    /// Row-major. Each is a value that `dtype` can hold.
    pub values: Vec<f64>,
}

/// The nearest value of a dtype. Integers wrap, as their arithmetic does.
pub fn representable(value: f64, dtype: DType) -> f64 {
    match dtype {
        DType::Bool => f64::from(value != 0.0),
        _ if dtype.is_integer() => wrapped(value as i128, dtype) as f64,
        DType::F16 => nearest_with(value, 11, -14, f16::MAX.into()),
        DType::BF16 => nearest_with(value, 8, -126, bf16::MAX.into()),
        DType::F32 => f64::from(value as f32),
        _ => value,
    }
}

pub fn wrapped(value: i128, dtype: DType) -> i128 {
    let unused = 128 - 8 * dtype.width();
    if dtype.is_unsigned() {
        ((value as u128) << unused >> unused) as i128
    } else {
        value << unused >> unused
    }
}

/// Rounds to a float format with these significant bits and this least normal exponent.
fn nearest_with(value: f64, bits: i32, least_exponent: i32, greatest: f64) -> f64 {
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(least_exponent, 200);
    let unit = 2f64.powi(exponent + 1 - bits);
    let rounded = (value / unit).round_ties_even() * unit;
    if rounded.abs() > greatest { rounded * f64::INFINITY } else { rounded }
}

pub fn for_each_index(shape: &[usize], mut visit: impl FnMut(&[usize])) {
    let mut index = vec![0; shape.len()];
    for _ in 0..shape.iter().product() {
        visit(&index);
        for axis in (0..shape.len()).rev() {
            index[axis] = (index[axis] + 1) % shape[axis];
            if index[axis] > 0 {
                break;
            }
        }
    }
}

impl Host {
    pub fn from_fn(shape: &[usize], dtype: DType, mut value: impl FnMut(&[usize]) -> f64) -> Self {
        let mut values = Vec::new();
        for_each_index(shape, |index| values.push(representable(value(index), dtype)));
        Self { shape: shape.to_vec(), dtype, values }
    }

    pub fn vector(values: &[f64], dtype: DType) -> Self {
        Self::from_fn(&[values.len()], dtype, |index| values[index[0]])
    }

    /// Floats in (-2, 2), integers in -9..=9, or fair bools.
    pub fn random(shape: &[usize], dtype: DType, rng: &mut Rng) -> Self {
        Self::from_fn(shape, dtype, |_| match dtype {
            DType::Bool => f64::from(rng.bool()),
            _ if dtype.is_unsigned() => f64::from(rng.u32(..=18)),
            _ if dtype.is_integer() => f64::from(rng.i32(-9..=9)),
            _ => 4.0 * rng.f64() - 2.0,
        })
    }

    /// Small whole numbers, whose sums and products are exact in any order.
    pub fn whole(shape: &[usize], dtype: DType, rng: &mut Rng) -> Self {
        Self::from_fn(shape, dtype, |_| f64::from(rng.i32(-4..=4)))
    }

    /// The element at the trailing part of `index`, with axes of extent 1 broadcast.
    pub fn at(&self, index: &[usize]) -> f64 {
        let own = index[index.len() - self.shape.len()..].iter().zip(&self.shape);
        self.values
            [own.fold(0, |flat, (&i, &extent)| flat * extent + if extent == 1 { 0 } else { i })]
    }

    pub fn map(&self, dtype: DType, f: impl Fn(f64) -> f64) -> Self {
        let values = self.values.iter().map(|&x| representable(f(x), dtype)).collect();
        Self { shape: self.shape.clone(), dtype, values }
    }

    pub fn zip(&self, other: &Self, dtype: DType, f: impl Fn(f64, f64) -> f64) -> Self {
        let shape = common_shape(&self.shape, &other.shape);
        Self::from_fn(&shape, dtype, |index| f(self.at(index), other.at(index)))
    }

    pub fn reshape(&self, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), ..self.clone() }
    }

    pub fn broadcast_to(&self, shape: &[usize]) -> Self {
        Self::from_fn(shape, self.dtype, |index| self.at(index))
    }

    pub fn permute(&self, axes: &[usize]) -> Self {
        let shape: Vec<usize> = axes.iter().map(|&axis| self.shape[axis]).collect();
        let mut source = vec![0; axes.len()];
        Self::from_fn(&shape, self.dtype, |index| {
            axes.iter().zip(index).for_each(|(&axis, &i)| source[axis] = i);
            self.at(&source)
        })
    }

    /// The listed positions of one axis.
    pub fn take(&self, axis: usize, positions: impl Iterator<Item = usize>) -> Self {
        let positions: Vec<usize> = positions.collect();
        let mut shape = self.shape.clone();
        shape[axis] = positions.len();
        Self::from_fn(&shape, self.dtype, |index| {
            let mut source = index.to_vec();
            source[axis] = positions[index[axis]];
            self.at(&source)
        })
    }

    pub fn reduce(&self, axes: &[usize], dtype: DType, f: impl Fn(&[f64]) -> f64) -> Self {
        let kept: Vec<usize> = (0..self.shape.len()).filter(|axis| !axes.contains(axis)).collect();
        let rows = self.permute(&[&kept, axes].concat());
        let terms: usize = axes.iter().map(|&axis| self.shape[axis]).product();
        let mut starts = (0..).map(|row| row * terms);
        Self::from_fn(&rows.shape[..kept.len()], dtype, |_| {
            f(&rows.values[starts.next().unwrap()..][..terms])
        })
    }

    /// Replaces each line along an axis by another, all of one length.
    pub fn each_line(&self, axis: usize, dtype: DType, f: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let mut axes: Vec<usize> = (0..self.shape.len()).filter(|&other| other != axis).collect();
        axes.push(axis);
        let (rows, len) = (self.permute(&axes), self.shape[axis]);
        let mut shape = rows.shape[..axes.len() - 1].to_vec();
        let lines = (0..shape.iter().product())
            .flat_map(|line: usize| f(&rows.values[line * len..][..len]));
        let values = lines.map(|x| representable(x, dtype)).collect();
        shape.push(f(&vec![0.0; len]).len());
        let back: Vec<usize> =
            (0..axes.len()).map(|n| axes.iter().position(|&axis| axis == n).unwrap()).collect();
        Self { shape, dtype, values }.permute(&back)
    }

    pub fn set(&mut self, index: &[usize], value: f64) {
        let flat = index.iter().zip(&self.shape).fold(0, |flat, (i, extent)| flat * extent + i);
        self.values[flat] = representable(value, self.dtype);
    }

    /// With `patch` at `starts`, its elements `steps` apart.
    pub fn updated(&self, starts: &[usize], steps: &[usize], patch: &Self) -> Self {
        let mut updated = self.clone();
        for_each_index(&patch.shape, |index| {
            let to: Vec<usize> =
                (0..index.len()).map(|n| starts[n] + steps[n] * index[n]).collect();
            updated.set(&to, patch.at(index));
        });
        updated
    }

    pub fn joined(&self, other: &Self, axis: usize) -> Self {
        let (mut shape, mut starts) = (self.shape.clone(), vec![0; self.shape.len()]);
        shape[axis] += other.shape[axis];
        let steps = vec![1; shape.len()];
        let first = Self::from_fn(&shape, self.dtype, |_| 0.0).updated(&starts, &steps, self);
        starts[axis] = self.shape[axis];
        first.updated(&starts, &steps, other)
    }

    /// Combines each of `values`, in turn, into the element that `indices` names on its line.
    pub fn scattered(
        &self,
        indices: &Self,
        values: &Self,
        axis: usize,
        f: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let mut scattered = self.clone();
        for_each_index(&values.shape, |index| {
            let mut to = index.to_vec();
            to[axis] = indices.at(index) as usize;
            scattered.set(&to, f(scattered.at(&to), values.at(index)));
        });
        scattered
    }

    /// Both have at least two axes.
    pub fn matmul(&self, other: &Self) -> Self {
        let ([left_batch @ .., rows, depth], [right_batch @ .., _, columns]) =
            (&*self.shape, &*other.shape)
        else {
            panic!("not matrices")
        };
        let batch = common_shape(left_batch, right_batch);
        let [left, right] = [(self, [*rows, *depth]), (other, [*depth, *columns])]
            .map(|(operand, matrix)| operand.broadcast_to(&[&batch[..], &matrix].concat()).values);
        let mut flat = 0..;
        Self::from_fn(&[batch, vec![*rows, *columns]].concat(), self.dtype, |_| {
            let n: usize = flat.next().unwrap();
            let (row, column) = (n / columns, n / columns / rows * depth * columns + n % columns);
            sum((0..*depth).map(|k| left[row * depth + k] * right[column + k * columns]))
        })
    }
}

pub fn common_shape(a: &[usize], b: &[usize]) -> Vec<usize> {
    let rank = a.len().max(b.len());
    let padded = |shape: &[usize]| [vec![1; rank - shape.len()], shape.to_vec()].concat();
    padded(a).into_iter().zip(padded(b)).map(|(a, b)| if a == 1 { b } else { a }).collect()
}

/// Neumaier's compensated sum.
pub fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0f64, 0.0);
    for term in terms {
        let next = total + term;
        lost += if total.abs() >= term.abs() { total - next + term } else { term - next + total };
        total = next;
    }
    if total.is_finite() { total + lost } else { total }
}

/// The running totals of a line.
pub fn running(line: &[f64], f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut totals = line.to_vec();
    (1..line.len()).for_each(|n| totals[n] = f(totals[n - 1], line[n]));
    totals
}

/// The positions that sort a line, stably, with NaN last.
pub fn order(line: &[f64], descending: bool) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..line.len()).collect();
    positions.sort_by(|&a, &b| match line[a].partial_cmp(&line[b]) {
        Some(order) if descending => order.reverse(),
        Some(order) => order,
        None => line[a].is_nan().cmp(&line[b].is_nan()),
    });
    positions
}

pub fn sorted(line: &[f64]) -> Vec<f64> {
    order(line, false).into_iter().map(|n| line[n]).collect()
}

/// The parts of the discrete Fourier transform at one frequency.
pub fn fourier(real: &[f64], imaginary: &[f64], k: usize) -> [f64; 2] {
    let len = real.len();
    let term = |j: usize| {
        let turns = (j * k % len) as f64 / len as f64;
        let (sine, cosine) = (-std::f64::consts::TAU * (turns - turns.round())).sin_cos();
        [real[j] * cosine - imaginary[j] * sine, real[j] * sine + imaginary[j] * cosine]
    };
    let terms: Vec<[f64; 2]> = (0..len).map(term).collect();
    [0, 1].map(|part| sum(terms.iter().map(|term| term[part])))
}

pub fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() {
        f64::NAN
    } else if b < a {
        b
    } else {
        a
    }
}

pub fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

/// The remainder with the divisor's sign.
pub fn modulo(a: f64, b: f64) -> f64 {
    let rest = a % b + 0.0;
    if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
}
