//! Arrays as plain vectors of doubles, with every op a loop over coordinates.

use anygpu::DType;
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
        DType::I32 => f64::from(value as i64 as i32),
        DType::F32 => f64::from(value as f32),
        _ => value,
    }
}

fn for_each_index(shape: &[usize], mut visit: impl FnMut(&[usize])) {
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
            DType::I32 => f64::from(rng.i32(-9..=9)),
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
