//@ A band is SIZE lines of an operand, and a step is SIZE values of k. The fragment for each band and
//@ step is dense, with k innermost, and has zeros past the operand's edges. A thread writes one word.
const THREADS = {{THREADS}}u;
const SIZE = {{SIZE}}u;

fn half(batch: u32, line: u32, k: u32) -> u32 {
    if line >= params.lines || k >= params.depth { return 0u; }
    let at = {{START}} + line * params.line_stride + k * params.k_stride;
    return {{ELEMENT}};
}

fn run_group(group: u32, thread: u32) {
    let word = group * THREADS + thread;
    if word < params.len {
        let fragment = word / (SIZE * SIZE / 2u);
        let band = fragment / params.steps;
        let batch = band / params.bands;
        let line = (band - batch * params.bands) * SIZE + 2u * word / SIZE % SIZE;
        let k = (fragment - band * params.steps) * SIZE + 2u * word % SIZE;
        fragments[word] = half(batch, line, k) | (half(batch, line, k + 1u) << 16u);
    }
}
