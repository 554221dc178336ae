// Values in the `memory` of a kernel of gpu_sapply(). The words of neighbouring threads are adjacent.

fn place(area: i32, k: i32) -> vec2<i32> { return vec2(FIRST_AREA_ROW + area * room + k, room); }

// `at` has the row of the first word, and the rows from there to any second.
fn load_i32(at: vec2<i32>) -> i32 { return memory[in_row(at.x)]; }

fn store_i32(at: vec2<i32>, x: i32) { memory[in_row(at.x)] = x; }

fn load_f32(at: vec2<i32>) -> f32 { return bitcast<f32>(load_i32(at)); }

fn store_f32(at: vec2<i32>, x: f32) { store_i32(at, bitcast<i32>(x)); }

fn load_f64(at: vec2<i32>) -> f64 {
    return bitcast<f64>(u64_from_words(u32(load_i32(at)), u32(load_i32(at + at.y))));
}

fn store_f64(at: vec2<i32>, x: f64) {
    store_i32(at, i32(u32(bits_f64(x))));
    store_i32(at + at.y, i32(u32(bits_f64(x) >> 32u)));
}
