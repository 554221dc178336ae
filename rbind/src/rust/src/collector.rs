//! R's collector cannot see device memory, so it is run here when that has grown.

use crate::placement;
use std::cell::Cell;
use std::ffi::c_int;
use std::time::{Duration, Instant};

/// Growth beyond three times what is live, within these bounds, is collected whatever that costs.
const HEADROOM: (u64, u64) = (256 << 20, 4 << 30);
/// Where a card's size is known, the upper bound is that over this.
const CARD_SHARES: u64 = 4;
/// A memory limit shrinks that, but no further than this.
const LEAST_HEADROOM: u64 = 1 << 20;
/// Growth beyond this is collected if that is cheap, since a reused buffer beats a fresh one.
const WORTH_COLLECTING: u64 = 16 << 20;
/// Each buffer counts for this much more. However small, it costs a driver time to make and to track.
const BUFFER_WEIGHT: u64 = 16 << 10;
/// Pending results are collected when they would take this much, or the headroom if that is more.
const MOST_PROMISED: u64 = 1 << 30;
/// Cheap means that the time since the last collection is this many times what it took.
const REST: u32 = 20;
/// A collection that frees no more buffers than this has cost a fast card more than filling them did.
const FEW_BUFFERS: u64 = 4;
/// The headroom shrinks again when it has not been reached for this long.
const CALM: Duration = Duration::from_secs(1);

unsafe extern "C" {
    /// In callback.c.
    safe fn anygpu_collect(is_full: c_int);
}

thread_local! {
    /// The least in use since the last full collection.
    static LIVE: Cell<u64> = const { Cell::new(0) };
    /// The least in use since the last collection of any kind.
    static RECENT: Cell<u64> = const { Cell::new(0) };
    /// When another young collection will be cheap, and another full one.
    static YOUNG_RESTED_AT: Cell<Option<Instant>> = const { Cell::new(None) };
    static FULL_RESTED_AT: Cell<Option<Instant>> = const { Cell::new(None) };
    /// A headroom that has been widened, and when that ends.
    static WIDENED: Cell<Option<(u64, Instant)>> = const { Cell::new(None) };
    /// The count of kernels, and the bytes that have been promised since it was that.
    static PROMISED: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

/// Notes a pending result that will be stored if R still holds it when it is computed. In a loop
/// such as `x[, j] <- y`, R would hold every version of `x`, and none could be updated in place.
pub fn promise(bytes: usize) {
    PROMISED.set((anygpu::stats().kernels, promised().saturating_add(bytes as u64)));
}

fn promised() -> u64 {
    let (kernels, bytes) = PROMISED.get();
    if bytes > 0 && kernels == anygpu::stats().kernels { bytes } else { 0 }
}

fn weight_in_use() -> u64 {
    let stats = anygpu::stats();
    stats.bytes_in_use + BUFFER_WEIGHT * stats.buffers_in_use
}

/// Returns when the next one will be cheap.
fn run(is_full: bool) -> Option<Instant> {
    let start = Instant::now();
    anygpu_collect(is_full.into());
    RECENT.set(weight_in_use());
    Some(Instant::now() + REST * start.elapsed())
}

fn has_passed(time: Option<Instant>) -> bool {
    time.is_none_or(|time| Instant::now() > time)
}

pub fn collect_all() {
    FULL_RESTED_AT.set(run(true));
    LIVE.set(weight_in_use());
    WIDENED.take();
}

/// Dead temporaries are young, and a young collection is many times quicker than a full one.
fn collect_young() {
    YOUNG_RESTED_AT.set(run(false));
}

fn headroom(live: u64) -> u64 {
    let widened = WIDENED.get().filter(|(_, end)| !has_passed(Some(*end)));
    let wanted = (3 * live).max(widened.map_or(0, |(bytes, _)| bytes.min(HEADROOM.1)));
    let most = placement::default_own_memory().map_or(HEADROOM.1, |card| card as u64 / CARD_SHARES);
    let usual = wanted.min(most).max(HEADROOM.0);
    // When base R asks for values the collector is off, so that must find room without a retry.
    let room = placement::default_memory_limit().map(|limit| (limit as u64).saturating_sub(live));
    room.map_or(usual, |room| usual.min(room / 2).max(LEAST_HEADROOM))
}

/// A fast card would spend most of a loop waiting for collections, so it gets more room until they are
/// cheap. That is so if a few results fill the room, or if the loop has a state: that survives a young
/// collection, and then only a full one finds it dead.
fn make_room(live: u64, headroom: u64) {
    let (is_early, buffers) = (!has_passed(YOUNG_RESTED_AT.get()), anygpu::stats().buffers_in_use);
    collect_young();
    let mut is_costly = is_early && buffers <= anygpu::stats().buffers_in_use + FEW_BUFFERS;
    let is_cheap = has_passed(FULL_RESTED_AT.get());
    // More may be live than was last counted, and the little room left would mean collecting at every call.
    let tolerated = if is_cheap { headroom / 8 } else { headroom / 4 * 3 };
    if weight_in_use() > live + tolerated {
        is_costly = !is_cheap;
        collect_all();
    }
    let next = if is_costly && placement::default_is_a_card() { 2 * headroom } else { headroom };
    let is_widened = next > (3 * live).max(HEADROOM.0);
    WIDENED.set(is_widened.then(|| (next, Instant::now() + CALM)));
}

pub fn relieve_pressure() {
    let in_use = weight_in_use();
    let (live, recent) = (LIVE.get().min(in_use), RECENT.get().min(in_use));
    LIVE.set(live);
    RECENT.set(recent);
    let headroom = headroom(live);
    if in_use > live + headroom {
        make_room(live, headroom);
    } else if promised() > headroom.max(MOST_PROMISED) {
        collect_all();
        PROMISED.take();
    } else if in_use.saturating_add(promised()) >= recent + WORTH_COLLECTING
        && has_passed(YOUNG_RESTED_AT.get())
    {
        collect_young();
    }
}
