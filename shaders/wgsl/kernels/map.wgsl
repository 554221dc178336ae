//@ The engine supplies `elements(i)`, the fused expression for LANES elements beginning at i, and
//@ `store(i, values)`. Buffers are padded, so the last thread may store a whole vector too.
@compute @workgroup_size({{THREADS}})
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = params.first_group + id.y * grid.x + id.x;
    let first = (group * {{THREADS}}u + thread) * {{LANES}}u;
    if group < params.end_group && first < params.len {
        store(first, elements(first));
    }
}
