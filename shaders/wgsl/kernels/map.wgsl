//@ The engine supplies `elements(i)`, the fused expression for LANES elements beginning at i, and
//@ `store(i, values)`. Buffers are padded, so the last thread may store a whole vector too.
@compute @workgroup_size({{THREADS}})
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let first = ((group.y * grid.x + group.x) * {{THREADS}}u + thread) * {{LANES}}u;
    if first < params.len {
        store(first, elements(first));
    }
}
