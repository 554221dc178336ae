//! Reuse of device memory: fresh memory costs more to map and clear than most kernels take to run.

use super::stats::{BUFFERS_IN_USE, BYTES_IN_USE, BYTES_POOLED};
use super::{Bytes, lock};
use crate::error::{Result, bail};
use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};
use web_time::{Duration, Instant};

/// Free blocks may total this much even when little is in use.
const MIN_FREE_BYTES: usize = 512 << 20;
/// Or this much in a card's own memory, where a fresh block costs milliseconds and a full card says so.
const MIN_FREE_CARD_BYTES: usize = MIN_FREE_BYTES.saturating_mul(9);
/// Beyond that, they may total this many times the bytes in use: a little more than the R package
/// lets pile up before it collects.
const FREE_PER_USED: usize = 4;
const MAX_FREE_BLOCKS: usize = 4096;
const MAX_RELEASED: usize = 64;
/// A card that has to make again a block that it released keeps that much more, for this long.
const REGRET: Duration = Duration::from_secs(10);
/// Sizes are a multiple of this, so that a vector load at an array's end stays inside its block.
pub const GRANULE: usize = 256;

pub struct Pool<B> {
    /// The largest block; a multiple of [`GRANULE`].
    max_block: usize,
    /// The most that all blocks may total. Systems that overcommit kill a process and never refuse it.
    budget: usize,
    shelf: Mutex<Shelf<B>>,
}

struct Shelf<B> {
    /// Blocks with their sizes, the longest unused first.
    free: VecDeque<(usize, B)>,
    free_bytes: usize,
    used_bytes: usize,
    /// The most that the user lets all blocks total.
    limit: usize,
    is_closed: bool,
    /// The sizes of the blocks that a card has lately released for want of use.
    released: VecDeque<usize>,
    /// The bytes of those that it has had to make again, and when it last did.
    regretted: Option<(usize, Instant)>,
}

impl<B> Shelf<B> {
    fn regretted_bytes(&mut self) -> usize {
        self.regretted.take_if(|(_, since)| since.elapsed() > REGRET);
        self.regretted.map_or(0, |(bytes, _)| bytes)
    }

    /// Without this, a loop whose scratch memory dwarfs its inputs would allocate it at every step.
    fn note_miss(&mut self, size: usize) {
        if let Some(position) = self.released.iter().position(|&released| released == size) {
            self.released.remove(position);
            self.regretted = Some((self.regretted_bytes() + size, Instant::now()));
        }
    }

    fn release_surplus(&mut self, is_card: bool) {
        let least = if is_card { MIN_FREE_CARD_BYTES } else { MIN_FREE_BYTES };
        let usual = self.used_bytes.saturating_mul(FREE_PER_USED).max(least);
        let allowed = usual.saturating_add(self.regretted_bytes());
        while is_card && self.free_bytes > allowed {
            self.released.truncate(MAX_RELEASED - 1);
            self.released.push_front(self.free[0].0);
            self.take(0);
        }
        self.trim(allowed);
    }

    fn take(&mut self, position: usize) -> Option<B> {
        let (size, block) = self.free.remove(position)?;
        self.free_bytes -= size;
        BYTES_POOLED.subtract(size);
        Some(block)
    }

    fn trim(&mut self, max_free_bytes: usize) {
        let room = if self.is_closed { 0 } else { self.limit.saturating_sub(self.used_bytes) };
        let max_free_bytes = max_free_bytes.min(room);
        while self.free_bytes > max_free_bytes || self.free.len() > MAX_FREE_BLOCKS {
            self.take(0);
        }
    }
}

impl<B> Pool<B> {
    pub fn new(max_block: usize, budget: usize) -> Arc<Self> {
        let shelf = Shelf {
            free: VecDeque::new(),
            free_bytes: 0,
            used_bytes: 0,
            limit: usize::MAX,
            is_closed: false,
            released: VecDeque::new(),
            regretted: None,
        };
        Arc::new(Self { max_block, budget, shelf: Mutex::new(shelf) })
    }

    pub fn limit(&self) -> Option<usize> {
        Some(lock(&self.shelf).limit).filter(|&limit| limit < usize::MAX)
    }

    /// Blocks that are in use stay, even beyond it.
    pub fn set_limit(&self, limit: Option<usize>) {
        let mut shelf = lock(&self.shelf);
        shelf.limit = limit.unwrap_or(usize::MAX);
        shelf.trim(usize::MAX);
    }

    /// From now on it keeps no free block.
    pub fn close(&self) {
        let mut shelf = lock(&self.shelf);
        shelf.is_closed = true;
        shelf.trim(0);
    }

    pub fn used_bytes(&self) -> usize {
        lock(&self.shelf).used_bytes
    }

    /// A block of at least `bytes` (no more than `max_block`), with arbitrary contents.
    /// If `create` fails, it is tried once more after the free blocks are released.
    pub fn lease(
        self: &Arc<Self>,
        bytes: usize,
        mut create: impl FnMut(usize) -> Result<B>,
    ) -> Result<Lease<B>> {
        // Eight sizes to each doubling waste at most an eighth.
        let step = (1 << bytes.max(1).ilog2() >> 3).max(GRANULE);
        let size = bytes.max(1).next_multiple_of(step).min(self.max_block);
        let mut shelf = lock(&self.shelf);
        let Some(allowed) = shelf.limit.saturating_sub(shelf.used_bytes).checked_sub(size) else {
            bail!(OutOfMemory, "its memory limit is {}", Bytes(shelf.limit as u64));
        };
        let position = shelf.free.iter().rposition(|(free, _)| *free == size);
        let block = match position.and_then(|position| shelf.take(position)) {
            Some(block) => block,
            None => {
                let Some(room) = (self.budget - shelf.used_bytes).checked_sub(size) else {
                    bail!(OutOfMemory, "the machine has {} of memory", Bytes(self.budget as u64));
                };
                shelf.note_miss(size);
                shelf.trim(room.min(allowed));
                create(size).or_else(|_| {
                    shelf.trim(0);
                    create(size)
                })?
            }
        };
        shelf.used_bytes += size;
        BYTES_IN_USE.add(size);
        BUFFERS_IN_USE.add(1);
        Ok(Lease { block: Some(block), size, pool: self.clone() })
    }
}

/// A block that goes back to its pool when dropped.
pub struct Lease<B> {
    block: Option<B>,
    size: usize,
    pool: Arc<Pool<B>>,
}

impl<B> Deref for Lease<B> {
    type Target = B;

    fn deref(&self) -> &B {
        self.block.as_ref().expect("held until drop")
    }
}

impl<B> DerefMut for Lease<B> {
    fn deref_mut(&mut self) -> &mut B {
        self.block.as_mut().expect("held until drop")
    }
}

impl<B> Drop for Lease<B> {
    fn drop(&mut self) {
        let mut shelf = lock(&self.pool.shelf);
        shelf.used_bytes -= self.size;
        shelf.free_bytes += self.size;
        BYTES_IN_USE.subtract(self.size);
        BUFFERS_IN_USE.subtract(1);
        BYTES_POOLED.add(self.size);
        shelf.free.extend(self.block.take().map(|block| (self.size, block)));
        shelf.release_surplus(self.pool.budget == usize::MAX && !cfg!(target_family = "wasm"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::error;

    #[test]
    fn a_freed_block_serves_a_similar_size() {
        let pool = Pool::new(1 << 30, usize::MAX);
        drop(pool.lease(1_000_000, |_| Ok("first")).unwrap());
        assert_eq!(*pool.lease(1_000_100, |_| Ok("second")).unwrap(), "first");
        assert_eq!(pool.used_bytes(), 0);
    }

    #[test]
    fn used_and_free_blocks_together_keep_within_a_limit() {
        let pool = Pool::new(1 << 30, usize::MAX);
        let total = || {
            let shelf = lock(&pool.shelf);
            shelf.used_bytes + shelf.free_bytes
        };
        let held = pool.lease(4096, |_| Ok(())).unwrap();
        drop(pool.lease(8192, |_| Ok(())).unwrap());
        pool.set_limit(Some(8192));
        assert_eq!(total(), 4096);
        for bytes in [1024, 2048, 4096, 512] {
            drop(pool.lease(bytes, |_| Ok(())).unwrap());
            assert!(total() <= 8192);
        }
        assert!(pool.lease(4097, |_| Ok(())).is_err());
        pool.set_limit(Some(0));
        drop(held);
        assert_eq!(total(), 0);
    }

    #[test]
    #[cfg(not(target_family = "wasm"))]
    fn a_card_keeps_the_scratch_memory_of_a_loop_until_the_loop_ends() {
        const BLOCK: usize = 1 << 30;
        let pool = Pool::new(BLOCK, usize::MAX);
        let blocks_made_by_a_step = || {
            let mut made = 0;
            let mut create = |_| {
                made += 1;
                Ok(())
            };
            drop([(); 10].map(|()| pool.lease(BLOCK, &mut create).unwrap()));
            made
        };
        assert_eq!([(); 4].map(|()| blocks_made_by_a_step()), [10, 6, 0, 0]);
        lock(&pool.shelf).regretted.as_mut().unwrap().1 -= 2 * REGRET;
        drop(pool.lease(GRANULE, |_| Ok(())).unwrap());
        assert!(lock(&pool.shelf).free_bytes <= MIN_FREE_CARD_BYTES);
    }

    #[test]
    fn free_blocks_make_way_when_memory_runs_out() {
        let pool = Pool::new(1 << 30, usize::MAX);
        let memory = Arc::new(());
        let create = |_| match Arc::strong_count(&memory) {
            1 => Ok(memory.clone()),
            _ => Err(error!(OutOfMemory, "there is room for one block")),
        };
        drop(pool.lease(1000, create).unwrap());
        let held = pool.lease(9000, create).unwrap();
        assert!(pool.lease(1000, create).is_err());
        assert_eq!(pool.used_bytes(), held.size);
    }
}
