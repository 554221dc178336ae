//! Which of a few tiles suits an adapter's large products, found by trying them. All give the same
//! bits, so the outcome changes nothing but time.

use super::adapter::Adapter;
use super::emit::{self, Capabilities, Tile};
use super::{Buffer, Compiled, Gpu};
use crate::error::{Result, bail};
use crate::graph::{DType, Layout, MatmulShape};
use crate::plan::{Expr, Kernel, Load, Output, Value, Work};
use crate::support::disk::CacheFile;
use pollster::block_on;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// The rows and columns of the product that is tried, which fill a large GPU.
const SIDE: usize = 2048;
/// It takes about this long on a typical adapter of its kind, where doubles cost so many singles.
const PRODUCT_SECONDS: f64 = 2e-3;
const DOUBLE_COST: usize = 8;
const ROUNDS: usize = 5;
/// After this long no further tile is compiled, and after twice as long no third or later round begins.
const PATIENCE: Duration = Duration::from_millis(750);
/// Another tile replaces the usual one only if it takes less than this share of the time.
const CLEAR_WIN: f64 = 0.95;
/// How much of each result is compared.
const COMPARED_BYTES: usize = 1 << 20;

pub struct Tuning {
    /// Names the adapter and its driver.
    identity: String,
    /// For f32 and f64.
    fastest: [OnceLock<Tile>; 2],
}

impl Tuning {
    /// `None` if it is turned off, or would only time the host.
    pub fn of(adapter: &Adapter) -> Result<Option<Self>> {
        let is_on = match std::env::var("ANYGPU_TUNE").unwrap_or_default().as_str() {
            "" | "on" => !adapter.is_software(),
            "off" => false,
            other => bail!(Device, "ANYGPU_TUNE is {other:?}; it can be on or off"),
        };
        let identity = [adapter.description(), adapter.api(), adapter.driver_version()].join(" ");
        Ok(is_on.then(|| Self { identity, fastest: Default::default() }))
    }
}

impl Gpu {
    /// The tile for this kernel, if it is a product that has a choice. The first may wait for a trial.
    pub(super) fn tuned_tile(&self, kernel: &Kernel) -> Option<Tile> {
        let (tuning, Work::Matmul { shape, dtype, .. }) = (self.tuning.as_ref()?, &kernel.work)
        else {
            return None;
        };
        if shape.cooperates || !Tile::is_large(shape) {
            return None;
        }
        let tiles = Tile::large(*dtype, &self.capabilities);
        Some(*tuning.fastest[usize::from(*dtype == DType::F64)].get_or_init(|| {
            let file = CacheFile::new("tile", &format!("{} {tiles:?}", tuning.identity));
            recalled(&file.read().unwrap_or_default(), &tiles).unwrap_or_else(|| {
                // A trial that fails, as for want of memory, is left to the next process.
                let found = self.fastest_tile(*dtype, &tiles);
                found.inspect(|tile| file.write(&record_of(tile))).unwrap_or(tiles[0])
            })
        }))
    }

    fn fastest_tile(&self, dtype: DType, tiles: &[Tile]) -> Result<Tile> {
        let cost = if dtype == DType::F64 { DOUBLE_COST } else { 1 };
        let depth = (self.speed * PRODUCT_SECONDS) as usize / (SIDE * SIDE * cost);
        Trial::new(self, dtype, SIDE, depth.clamp(128, 1024))?.fastest(tiles, PATIENCE)
    }
}

fn record_of(tile: &Tile) -> Vec<u8> {
    format!("{tile:?}\n").into_bytes()
}

fn recalled(record: &[u8], tiles: &[Tile]) -> Option<Tile> {
    tiles.iter().copied().find(|tile| record_of(tile) == record)
}

/// A square product of values that round at every step.
struct Trial<'a> {
    gpu: &'a Gpu,
    kernel: Kernel,
    operands: Buffer,
    results: Buffer,
}

impl<'a> Trial<'a> {
    fn new(gpu: &'a Gpu, dtype: DType, side: usize, depth: usize) -> Result<Self> {
        let values = (0..side * depth).map(|n| xxh3_64(&n.to_le_bytes()) as i64 as f64 / 1e19);
        let operands = match dtype {
            DType::F64 => gpu.upload(bytemuck::cast_slice(&values.collect::<Vec<_>>())),
            _ => gpu.upload(bytemuck::cast_slice(&values.map(|x| x as f32).collect::<Vec<_>>())),
        }?;
        let accesses = [
            Layout::row_major(&[side, depth]).access(&[&[], &[0], &[1]]),
            Layout::row_major(&[depth, side]).access(&[&[], &[1], &[0]]),
        ];
        let shape = MatmulShape { batch: 1, rows: side, columns: side, depth, cooperates: false };
        let kernel = Kernel {
            work: Work::Matmul {
                shape,
                dtype,
                operands: accesses.map(|access| Load { input: 0, access }),
            },
            body: vec![Value { dtype, expr: Expr::Result(0) }],
            len: side * side,
            inputs: vec![(dtype, side * depth)],
            outputs: vec![Output { value: 0, written: true }],
        };
        Ok(Self { gpu, kernel, operands, results: gpu.allocate(side * side * dtype.width())? })
    }

    /// The usual tile comes first.
    fn fastest(mut self, tiles: &[Tile], patience: Duration) -> Result<Tile> {
        let start = Instant::now();
        let (usual, usual_digest) = self.enter(tiles[0])?;
        let mut entrants = vec![(tiles[0], usual, Duration::MAX)];
        for &tile in tiles[1..].iter().take_while(|_| start.elapsed() < patience) {
            // A driver that refuses a tile, or rounds it differently, loses the use of it.
            if let Ok((compiled, digest)) = self.enter(tile)
                && digest == usual_digest
            {
                entrants.push((tile, compiled, Duration::MAX));
            }
        }
        // They take turns, because an idle GPU's clocks rise all the while.
        for _ in (0..ROUNDS).take_while(|&round| round < 2 || start.elapsed() < 2 * patience) {
            for (_, compiled, best) in &mut entrants {
                *best = self.time(compiled)?.min(*best);
            }
        }
        entrants[0].2 = entrants[0].2.mul_f64(CLEAR_WIN);
        Ok(entrants.iter().min_by_key(|(.., time)| *time).map_or(tiles[0], |(tile, ..)| *tile))
    }

    /// A tile's shader, and the digest of what it writes over zeros.
    fn enter(&mut self, tile: Tile) -> Result<(Compiled, u64)> {
        let compiled = self.compile(tile)?;
        self.results = self.gpu.upload(&vec![0; self.result_bytes()])?;
        self.time(&compiled)?;
        Ok((compiled, self.digest()?))
    }

    fn result_bytes(&self) -> usize {
        self.kernel.len * self.kernel.inputs[0].0.width()
    }

    fn compile(&self, tile: Tile) -> Result<Compiled> {
        let capabilities = Capabilities { tuned_tile: Some(tile), ..self.gpu.capabilities };
        self.gpu.ready(emit::emit(&self.kernel, capabilities))
    }

    fn time(&self, compiled: &Compiled) -> Result<Duration> {
        block_on(self.gpu.finish())?;
        let start = Instant::now();
        let mut batch = self.gpu.batch();
        batch.launch(compiled, &[Some(&self.operands), Some(&self.results)], &[])?;
        batch.submit()?;
        drop(batch);
        block_on(self.gpu.finish())?;
        Ok(start.elapsed())
    }

    /// Of the latest results.
    fn digest(&self) -> Result<u64> {
        let bytes = COMPARED_BYTES.min(self.result_bytes());
        let mut hasher = Xxh3::new();
        block_on(self.gpu.download(&self.results, 0..bytes, &mut |chunk| hasher.update(chunk)))?;
        Ok(hasher.digest())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{Profile, adapters};

    fn open_gpu() -> Gpu {
        let adapter = block_on(adapters()).first().expect("an adapter; a software one will do");
        block_on(Gpu::open(adapter, Profile::Full, usize::MAX)).unwrap()
    }

    /// With edges, a short first slab, and a depth that is split.
    #[test]
    fn every_large_tile_gives_the_same_bits() {
        let gpu = open_gpu();
        for dtype in [DType::F32, DType::F64] {
            if dtype == DType::F64 && !gpu.has_doubles() {
                continue;
            }
            let mut trial = Trial::new(&gpu, dtype, 131, 541).unwrap();
            let tiles = Tile::large(dtype, &gpu.capabilities);
            let digests: Vec<_> = tiles.iter().map(|&tile| trial.enter(tile).unwrap().1).collect();
            assert!(digests.len() > 1 && digests.iter().all(|digest| *digest == digests[0]));
            assert_ne!(digests[0], xxh3_64(&vec![0; trial.result_bytes()]));
        }
    }

    #[test]
    fn a_trial_picks_one_of_its_tiles_and_with_no_time_the_usual_one() {
        let gpu = open_gpu();
        let tiles = &Tile::large(DType::F32, &gpu.capabilities)[..2];
        let fastest = |seconds| {
            let trial = Trial::new(&gpu, DType::F32, 128, 64).unwrap();
            trial.fastest(tiles, Duration::from_secs(seconds)).unwrap()
        };
        assert!(tiles.contains(&fastest(600)));
        assert_eq!(fastest(0), tiles[0]);
    }

    #[test]
    fn a_damaged_record_is_ignored() {
        let tiles = Tile::large(DType::F32, &Capabilities::PORTABLE);
        let record = record_of(&tiles[1]);
        assert_eq!(recalled(&record, &tiles), Some(tiles[1]));
        for damaged in [&record[..0], &record[..record.len() - 3], &[0xff; 40]] {
            assert_eq!(recalled(damaged, &tiles), None);
        }
    }
}
