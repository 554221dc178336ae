//! Every function of the maths library, against finite differences. The conformance suite has the rest.

use crate::array::Array;
use crate::device::Device;
use crate::error::Result;
use crate::graph::DType;
use crate::transform::gradient;
use anygpu_shaders::{Function, Slot};

/// A function is checked at those of these that it takes. Whole numbers are for the counts.
const POINTS: [[f64; 4]; 7] = [
    [0.3, 0.2, 1.7, -0.8],
    [1.6, 0.7, 2.3, 3.1],
    [-0.6, 1.3, 2.4, 0.5],
    [-2.3, 2.2, 0.6, -1.9],
    [13.7, 3.2, 1.4, 0.0],
    [2.0, 3.0, 0.3, 2.0],
    [3.0, 0.6, 0.4, 1.0],
];
const STEP: f64 = 1e-5;

#[derive(Debug)]
struct Case {
    function: Function,
    /// One bit for each bool.
    options: usize,
}

impl Case {
    fn value(&self, floats: &[Array]) -> Result<Array> {
        let (mut floats, mut options) = (floats.iter(), self.options << 1);
        let operand = |slot: &Slot| match slot {
            Slot::Float => Ok(floats.next().expect("three are enough").clone()),
            Slot::Bool => {
                options >>= 1;
                Array::full(&[], options & 1 == 1, DType::Bool, Device::cpu())
            }
            Slot::I32 => Array::full(&[], 77, DType::I32, Device::cpu()),
            Slot::U32 => Array::full(&[], 77, DType::U32, Device::cpu()),
        };
        let operands =
            self.function.parameters().iter().map(operand).collect::<Result<Vec<_>>>()?;
        Array::call("test", self.function, &operands, DType::F64)
    }

    /// The derivative by each of some operands in turn.
    fn derivative(&self, by: &[usize], floats: &[Array]) -> Result<Array> {
        let Some((&n, earlier)) = by.split_last() else { return self.value(floats) };
        Ok(gradient(floats, |x| self.derivative(earlier, x))?.swap_remove(n))
    }

    fn at(&self, by: &[usize], point: &[f64]) -> f64 {
        let scalar = |&x: &f64| Array::full(&[], x, DType::F64, Device::cpu()).unwrap();
        let floats: Vec<_> = point.iter().map(scalar).collect();
        self.derivative(by, &floats).and_then(|y| y.to_scalar()).unwrap()
    }

    /// `None` where it jumps, or is not defined on both sides.
    fn difference(&self, by: &[usize], n: usize, point: &[f64]) -> Option<f64> {
        let [below, here, above] = [-STEP, 0.0, STEP].map(|step| {
            let mut moved = point.to_vec();
            moved[n] += step;
            self.at(by, &moved)
        });
        let (left, right) = ((here - below) / STEP, (above - here) / STEP);
        ((left - right).abs() < 1e-2 * (1.0 + left.abs().min(right.abs())))
            .then_some((left + right) / 2.0)
    }

    /// For each derivative that it compares: what is wrong with it, if anything.
    fn check(&self, point: &[f64]) -> Vec<Option<String>> {
        // Such a draw is not the quantile of a fixed uniform, so only its mean has the rule's slope.
        let is_rejection =
            matches!(self.function, Function::RandomGamma | Function::RandomChiSquared);
        let smooth: Vec<_> =
            (0..point.len()).filter(|&n| self.difference(&[], n, point).is_some()).collect();
        let mut faults = Vec::new();
        for &n in &smooth {
            let second = smooth.iter().map(|&first| vec![first]);
            for by in [vec![]].into_iter().chain(second) {
                let Some(expected) = self.difference(&by, n, point) else { continue };
                let found = self.at(&[&by[..], &[n]].concat(), point);
                let tolerance = if is_rejection && n == 0 { 0.2 } else { 1e-6 };
                let is_close = (found - expected).abs() <= tolerance * (1.0 + expected.abs());
                let fault =
                    || format!("{self:?} at {point:?} by {by:?}, {n}: {found}, not {expected}");
                faults.push((!is_close).then(fault));
            }
        }
        faults
    }
}

#[test]
fn every_function_has_a_rule_that_is_right_to_second_order() {
    let mut faults = Vec::new();
    for &function in Function::ALL.iter().filter(|function| function.result() == Slot::Float) {
        let count = |kind| function.parameters().iter().filter(|&&slot| slot == kind).count();
        for options in 0..1 << count(Slot::Bool) {
            let case = Case { function, options };
            let compared: Vec<_> =
                POINTS.iter().flat_map(|point| case.check(&point[..count(Slot::Float)])).collect();
            assert!(!compared.is_empty() || count(Slot::Float) == 0, "no point suits {case:?}");
            faults.extend(compared.into_iter().flatten());
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
