//! The steps of a random graph that index, scan, sort, assemble and change width.

use super::{Builder, Expected, MAX_LEN, Twin};
use crate::oracle::{self, Host};
use crate::targets::Outcome;
use anygpu::{Array, DType, Order};

impl Builder {
    pub(super) fn routine(&mut self, x: &Twin) -> Outcome {
        let rank = x.host.shape.len();
        let axis = self.rng.usize(..rank.max(1));
        match self.rng.u8(..12) {
            _ if rank == 0 => self.through_another_dtype(x),
            0 | 1 => self.through_another_dtype(x),
            2 => {
                let (shape, dtype, device) = (&x.host.shape, x.host.dtype, self.device);
                let mut count = 0..;
                let counted = Host::from_fn(shape, dtype, |_| f64::from(count.next().unwrap_or(0)));
                let expected = Expected::Exactly(x.host.zip(&counted, dtype, |a, b| a - b));
                self.push("- iota", [x], |[x]| x - Array::iota(shape, dtype, device), expected)
            }
            3 | 4 => self.take(x, axis),
            5 => self.scatter(x, axis),
            6 => self.scan(x, axis),
            7 => {
                let expected =
                    Expected::Exactly(x.host.each_line(axis, x.host.dtype, oracle::sorted));
                self.push("sort", [x], |[x]| x.sort(axis, Order::Ascending), expected)
            }
            8 if 2 * x.host.values.len() <= MAX_LEN => {
                let flipped = x.host.take(axis, (0..x.host.shape[axis]).rev());
                let expected = Expected::Exactly(x.host.joined(&flipped, axis));
                self.push(
                    "concatenate",
                    [x],
                    |[x]| Array::concatenate(&[x, &x.flip(axis)?], axis),
                    expected,
                )
            }
            9 if x.host.dtype.is_float() && x.host.values.iter().all(|x| x.is_finite()) => {
                self.fft(x, axis)
            }
            _ => self.update(x, axis),
        }
    }

    fn through_another_dtype(&mut self, x: &Twin) -> Outcome {
        let dtype = x.host.dtype;
        let others = if dtype.is_float() {
            [DType::F16, DType::BF16, DType::Bool]
        } else {
            [DType::I8, DType::U16, DType::I64]
        };
        let other = self.rng.choice(others).unwrap();
        // A flip in between makes the narrow values be read across their words.
        let flipped = |x: Array| if x.rank() > 0 { x.flip(0) } else { Ok(x) };
        let mut expected = x.host.map(other, |x| x).map(dtype, |x| x);
        if let Some(&extent) = expected.shape.first() {
            expected = expected.take(0, (0..extent).rev());
        }
        self.push(
            other.name(),
            [x],
            |[x]| flipped(x.cast(other)?)?.cast(dtype),
            Expected::Exactly(expected),
        )
    }

    fn indices(&mut self, count: usize, extent: usize) -> Twin {
        let host = Host::from_fn(&[count], DType::I32, |_| self.rng.usize(..extent) as f64);
        Twin { lazy: host.on(self.device), stepwise: host.on(self.device), host }
    }

    fn take(&mut self, x: &Twin, axis: usize) -> Outcome {
        let extent = x.host.shape[axis];
        let count = self.rng.usize(1..=extent);
        let indices = self.indices(count, extent);
        let expected =
            Expected::Exactly(x.host.take(axis, indices.host.values.iter().map(|&n| n as usize)));
        match self.rng.bool() {
            true => self.push("take", [x, &indices], |[x, at]| x.take(at, axis), expected),
            false => {
                self.push("take_or", [x, &indices], |[x, at]| x.take_or(at, axis, 0), expected)
            }
        }
    }

    fn scatter(&mut self, x: &Twin, axis: usize) -> Outcome {
        let (host, extent) = (&x.host, x.host.shape[axis]);
        let indices = self.indices(extent, extent);
        let shape: Vec<usize> =
            (0..host.shape.len()).map(|n| if n == axis { extent } else { 1 }).collect();
        let scattered = |host: &Host, f: fn(f64, f64) -> f64| {
            host.scattered(&indices.host.reshape(&shape), host, axis, f)
        };
        if self.rng.bool() {
            let expected = Expected::Exactly(scattered(host, |_, new| new));
            return self.push("scatter", [x, &indices], |[x, at]| x.scatter(at, x, axis), expected);
        }
        let [sum, scale] =
            [host, &host.map(host.dtype, f64::abs)].map(|host| scattered(host, |a, b| a + b));
        self.push(
            "scatter_add",
            [x, &indices],
            |[x, at]| x.scatter_add(at, x, axis),
            Expected::Sum(sum, scale),
        )
    }

    fn scan(&mut self, x: &Twin, axis: usize) -> Outcome {
        let (host, dtype) = (&x.host, x.host.dtype);
        if self.rng.bool() {
            let expected =
                host.each_line(axis, dtype, |line| oracle::running(line, oracle::maximum));
            return self.push("cummax", [x], |[x]| x.cummax(axis), Expected::Exactly(expected));
        }
        let sums = |line: &[f64]| {
            (1..=line.len()).map(|n| oracle::sum(line[..n].iter().copied())).collect()
        };
        let [sum, scale] =
            [host, &host.map(dtype, f64::abs)].map(|host| host.each_line(axis, dtype, sums));
        self.push("cumsum", [x], |[x]| x.cumsum(axis), Expected::Sum(sum, scale))
    }

    fn fft(&mut self, x: &Twin, axis: usize) -> Outcome {
        let (host, len) = (&x.host, x.host.shape[axis]);
        let real_parts =
            |line: &[f64]| (0..len).map(|k| oracle::fourier(line, &vec![0.0; len], k)[0]).collect();
        let sizes = |line: &[f64]| vec![line.iter().map(|x| x.abs()).sum(); len];
        let expected = Expected::Sum(
            host.each_line(axis, host.dtype, real_parts),
            host.each_line(axis, host.dtype, sizes),
        );
        self.push("fft", [x], |[x]| Ok(x.fft(axis)?.real()), expected)
    }

    /// The patch comes from the array itself, which an update in place must not spoil.
    fn update(&mut self, x: &Twin, axis: usize) -> Outcome {
        let (host, extent) = (&x.host, x.host.shape[axis]);
        let len = self.rng.usize(1..=extent);
        let [from, to] = [(); 2].map(|()| self.rng.usize(..=extent - len));
        let starts: Vec<usize> =
            (0..host.shape.len()).map(|n| if n == axis { to } else { 0 }).collect();
        let patch = host.take(axis, from..from + len).map(host.dtype, |x| 3.0 - x);
        let expected = Expected::Exactly(host.updated(&starts, &vec![1; starts.len()], &patch));
        self.push(
            "update",
            [x],
            |[x]| x.update(&starts, &(3 - x.slice(axis, from..from + len)?)?),
            expected,
        )
    }
}
