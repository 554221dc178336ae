//@ The engine supplies `elements(i)`, the fused expression for LANES elements beginning at i, and
//@ `store(i, values)`. Buffers are padded, so the last thread may store a whole vector too.
const THREADS = {{THREADS}}u;

fn run_group(group: u32, thread: u32) {
    let first = (group * THREADS + thread) * {{LANES}}u;
    if first < params.len {
        store(first, elements(first));
    }
}
