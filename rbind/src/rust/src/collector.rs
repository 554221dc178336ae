//! R's collector cannot see device memory, so it is run here when that has grown.

use extendr_api::eval_string;
use std::cell::Cell;
use std::time::Instant;

/// Growth beyond three times what is live, within these bounds, is collected whatever that costs.
const HEADROOM: (u64, u64) = (256 << 20, 4 << 30);
/// Growth beyond this is collected if that is cheap, since a reused buffer beats a fresh one.
const WORTH_COLLECTING: u64 = 16 << 20;
/// Pending results are collected when they would take this much, or the headroom if that is more.
const MOST_PROMISED: u64 = 1 << 30;
/// Cheap means that the time since the last collection is this many times what it took.
const REST: u32 = 20;

thread_local! {
    /// The least in use since the last full collection.
    static LIVE: Cell<u64> = const { Cell::new(0) };
    /// The least in use since the last collection of any kind.
    static RECENT: Cell<u64> = const { Cell::new(0) };
    static RESTED_AT: Cell<Option<Instant>> = const { Cell::new(None) };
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

fn bytes_in_use() -> u64 {
    anygpu::stats().bytes_in_use
}

fn run(collection: &str) {
    // Should R fail to collect, the allocation that needs the room will say so.
    let _ = eval_string(collection);
    RECENT.set(bytes_in_use());
}

pub fn collect_all() {
    run("base::gc(FALSE, full = TRUE)");
    LIVE.set(bytes_in_use());
}

/// Dead temporaries are young, and a young collection is many times quicker than a full one.
fn collect_young() {
    let start = Instant::now();
    run("base::gc(FALSE, full = FALSE)");
    RESTED_AT.set(Some(Instant::now() + REST * start.elapsed()));
}

pub fn relieve_pressure() {
    let in_use = bytes_in_use();
    let (live, recent) = (LIVE.get().min(in_use), RECENT.get().min(in_use));
    LIVE.set(live);
    RECENT.set(recent);
    let headroom = (3 * live).clamp(HEADROOM.0, HEADROOM.1);
    if in_use > live + headroom {
        collect_young();
        if bytes_in_use() > live + headroom / 4 * 3 {
            collect_all();
        }
    } else if promised() > headroom.max(MOST_PROMISED) {
        collect_all();
        PROMISED.take();
    } else if in_use.saturating_add(promised()) >= recent + WORTH_COLLECTING
        && RESTED_AT.get().is_none_or(|at| Instant::now() > at)
    {
        collect_young();
    }
}
