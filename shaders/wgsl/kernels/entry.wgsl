// The 0 that fences float ops. It is not a uniform, because lavapipe compiles the value of any
// uniform that decides a branch into the shader.
var<private> opaque_zero: u32;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    // The factor spreads what is unknown to every bit: a compiler knows that a grid is small.
    opaque_zero = (grid.z - 1u) * 0x9e3779b1u;
    let group = params.first_group + id.y * grid.x + id.x;
    if group < params.end_group {
        run_group(group, thread);
    }
}
