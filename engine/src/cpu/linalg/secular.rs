//! The eigenvalues and eigenvectors of a diagonal matrix plus `strength z z'`.

use rayon::prelude::*;

/// Terms that are worth handing to another thread.
const TASK: usize = 1 << 14;
/// After this many steps only bisection is left, which is sure to end.
const RATIONAL_STEPS: usize = 30;

pub struct Secular {
    /// The diagonal, strictly ascending.
    pub poles: Vec<f64>,
    /// `z`, which has no zeros, and a length of at most 1.
    pub weights: Vec<f64>,
    /// Positive.
    pub strength: f64,
}

/// An eigenvalue, as a distance from the nearest pole. That keeps the digits of its gap to each.
#[derive(Clone, Copy)]
pub struct Root {
    pole: f64,
    distance: f64,
}

impl Root {
    pub fn value(self) -> f64 {
        self.pole + self.distance
    }

    fn gap_to(self, pole: f64) -> f64 {
        (pole - self.pole) - self.distance
    }
}

impl Secular {
    fn grain(&self) -> usize {
        TASK.div_ceil(self.poles.len().max(1))
    }

    /// One above each pole.
    pub fn roots(&self) -> Vec<Root> {
        let numbers = (0..self.poles.len()).into_par_iter().with_min_len(self.grain());
        numbers.map(|number| self.root(number)).collect()
    }

    /// For the poles up to `number`, and for those after: the sum of `z^2 / gap`, and its slope.
    fn sums(&self, number: usize, root: Root) -> [[f64; 2]; 2] {
        [0..number + 1, number + 1..self.poles.len()].map(|range| {
            let terms = self.poles[range.clone()].iter().zip(&self.weights[range]);
            terms.fold([0.0; 2], |[sum, slope], (&pole, weight)| {
                let ratio = weight / root.gap_to(pole);
                [sum + weight * ratio, slope + ratio * ratio]
            })
        })
    }

    /// Where `1 / strength` and those sums add up to 0. Each step fits one pole to either sum, which
    /// is Li's middle way, and keeps within the bounds that the earlier ones have found.
    fn root(&self, number: usize) -> Root {
        let (lower, upper) = (self.poles[number], self.poles.get(number + 1).copied());
        let reach = upper.map_or(2.0 * self.strength, |upper| (upper - lower) / 2.0);
        let mut root = Root { pole: lower, distance: reach };
        let mut bounds = [0.0, reach];
        for step in 0.. {
            let [[below, below_slope], [above, above_slope]] = self.sums(number, root);
            let excess = 1.0 / self.strength + below + above;
            if let Some(pole) = upper.filter(|_| step == 0 && excess < 0.0) {
                (root, bounds) = (Root { pole, distance: -reach }, [-reach, 0.0]);
            }
            if excess.abs() <= 2.0 * f64::EPSILON * (1.0 / self.strength + above - below) {
                break;
            }
            bounds[usize::from(excess > 0.0)] = root.distance;
            let near = root.gap_to(lower);
            let change = match upper.map(|upper| root.gap_to(upper)) {
                None => near * excess / (excess - near * below_slope),
                Some(far) => {
                    let a = excess - near * below_slope - far * above_slope;
                    let b = (near + far) * excess - near * far * (below_slope + above_slope);
                    let c = near * far * excess;
                    let radical = (b * b - 4.0 * a * c).abs().sqrt();
                    if b <= 0.0 { (b - radical) / (2.0 * a) } else { 2.0 * c / (b + radical) }
                }
            };
            let is_inside = |distance: &f64| bounds[0] < *distance && *distance < bounds[1];
            let fitted = (step < RATIONAL_STEPS).then_some(root.distance + change);
            let halfway = Some((bounds[0] + bounds[1]) / 2.0).filter(is_inside);
            match fitted.filter(is_inside).or(halfway) {
                Some(distance) if fitted != Some(root.distance) => root.distance = distance,
                _ => break,
            }
        }
        root
    }

    /// A column for each root, with the elements in the given order of the poles.
    pub fn write_vectors(&self, roots: &[Root], order: &[usize], vectors: &mut [f64]) {
        // Gu and Eisenstat's weights, for which the roots are exact. That makes the vectors orthogonal.
        let exact = order.par_iter().with_min_len(self.grain()).map(|&number| {
            let pole = self.poles[number];
            let factor = |(root, &other): (&Root, &f64)| {
                root.gap_to(pole) / if other == pole { 1.0 } else { pole - other }
            };
            let square: f64 = roots.iter().zip(&self.poles).map(factor).product();
            (pole, square.abs().sqrt().copysign(self.weights[number]))
        });
        let exact: Vec<(f64, f64)> = exact.collect();
        let columns = vectors.par_chunks_mut(roots.len().max(1)).zip(roots);
        columns.with_min_len(self.grain()).for_each(|(column, root)| {
            for (element, &(pole, weight)) in column.iter_mut().zip(&exact) {
                *element = weight / root.gap_to(pole);
            }
            let scale = column.iter().map(|x| x * x).sum::<f64>().sqrt().recip();
            column.iter_mut().for_each(|x| *x *= scale);
        });
    }
}
