//! Matrix products.

use super::Array;
use crate::cpu;
use crate::device::Device;
use crate::error::{Result, bail, error};
use crate::graph::{DType, Dims, Layout, MatmulShape, Primitive, broadcast_shapes, checked_len};

/// Guesses and not measurements, so that every run chooses alike and gives the same bits.
const ROUND_TRIP_SECONDS: f64 = 300e-6;
const TRANSFER_BYTES_PER_SECOND: f64 = 3e9;

impl Array {
    /// The matrix product, by NumPy's rules: a vector is a row on the left and a column on the
    /// right, and any axes before the last two are a batch, which broadcasts.
    ///
    /// Transposed and sliced operands are read in place.
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        self.check_same_device("matmul", other)?;
        let mismatch =
            |why| error!(Shape, "matmul: shapes {:?} and {:?} {why}", self.shape(), other.shape());
        if self.rank() == 0 || other.rank() == 0 {
            return Err(mismatch("must each have an axis"));
        }
        let dtype = self.dtype().promote(other.dtype()).promote(DType::I32);
        let (mut left, mut right) = (self.cast(dtype)?, other.cast(dtype)?);
        if self.rank() == 1 {
            left = left.insert_axis(0)?;
        }
        if other.rank() == 1 {
            right = right.insert_axis(1)?;
        }
        let ([left_batch @ .., rows, depth], [right_batch @ .., right_depth, columns]) =
            (left.shape(), right.shape())
        else {
            bail!(Internal, "matmul: a vector was not made a matrix");
        };
        if depth != right_depth {
            return Err(mismatch("differ in their inner extent"));
        }
        let batch = broadcast_shapes(left_batch, right_batch);
        let mut shape = batch.ok_or_else(|| mismatch("have batches that do not broadcast"))?;

        let extents = [*rows, *columns, *depth];
        let has_tiles = dtype.is_float() && extents.iter().all(|&extent| extent > 1);
        let product = if has_tiles && !self.device().emulates(dtype) {
            Self::tiled_product(&left, &right, &shape, extents)?
        } else if has_tiles && left.is_faster_on_cpu(&right, &shape, extents) {
            let [left, right] = Self::moved_together(&left, &right, Device::cpu())?;
            Self::tiled_product(&left, &right, &shape, extents)?.to_device(self.device())?
        } else {
            // Tiles would not help: a product with a vector is bound by memory, and an emulated one
            // by arithmetic. As a sum it fuses with all around it.
            let terms = left.insert_axis(left.rank())?.mul(right.insert_axis(right.rank() - 2)?)?;
            terms.sum(shape.len() + 1)?
        };
        shape.extend((self.rank() > 1).then_some(*rows));
        shape.extend((other.rank() > 1).then_some(*columns));
        product.reshape(&shape)
    }

    /// Whether a product of emulated doubles is done sooner by way of the CPU. A browser has no
    /// threads for that, and cannot wait for it in the middle of a loop.
    fn is_faster_on_cpu(&self, right: &Self, batch: &[usize], extents: [usize; 3]) -> bool {
        let count = |extents: &[usize]| {
            batch.iter().chain(extents).map(|&extent| extent as f64).product::<f64>()
        };
        let (terms, results) = (count(&extents), count(&extents[..2]));
        let bytes = 8.0 * (self.len() as f64 + right.len() as f64 + results);
        let on_cpu =
            ROUND_TRIP_SECONDS + bytes / TRANSFER_BYTES_PER_SECOND + cpu::matmul_seconds(terms);
        // What is fused into a sum need not fit the GPU, but what travels must.
        let fits = |len| self.device().place().fits(DType::F64, len);
        cfg!(not(target_family = "wasm"))
            && [results as usize, self.len(), right.len()].into_iter().all(fits)
            && self.device().gpu().is_some_and(|gpu| on_cpu < gpu.emulation_seconds(terms))
    }

    fn tiled_product(
        left: &Self,
        right: &Self,
        batch: &[usize],
        extents: [usize; 3],
    ) -> Result<Self> {
        let [rows, columns, depth] = extents;
        let batched = |matrix: [usize; 2]| batch.iter().copied().chain(matrix).collect::<Dims>();
        let shape = batched([rows, columns]);
        checked_len("matmul", &shape)?;

        // The kernel reads from memory, where a constant has no place.
        let in_memory = |operand: &Self, matrix| match operand.constant_value() {
            Some(_) => {
                operand.viewed(Layout::row_major(&[])).copy()?.broadcast_to(&batched(matrix))
            }
            None => operand.broadcast_to(&batched(matrix)),
        };
        let (left, right) = (in_memory(left, [rows, depth])?, in_memory(right, [depth, columns])?);
        let (batch_axes, first): (Dims, usize) = ((0..batch.len()).collect(), batch.len());
        let inputs = [
            (&left, left.layout.access(&[&batch_axes, &[first], &[first + 1]])),
            (&right, right.layout.access(&[&batch_axes, &[first + 1], &[first]])),
        ];
        let primitive =
            Primitive::Matmul(MatmulShape { batch: batch.iter().product(), rows, columns, depth });
        Self::pending(primitive, inputs, left.dtype(), Layout::row_major(&shape), left.device())
    }
}
