@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let group = params.first_group + id.y * grid.x + id.x;
    if group < params.end_group {
        run_group(group, thread);
    }
}
