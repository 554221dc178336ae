//@ Moves the rows that `eliminate.wgsl` chose to the top, and those that were there to their
//@ positions. No other row moves. A part is one column, and a thread has one pivot.
fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let row = min(member, params.count - 1u);
    let position = u32(data[positions_at(row, 0u)]);
    let rising = data[matrix_at(u32(data[pivots_at(row, 0u)]), part)];
    let sinking = data[matrix_at(row, part)];
    storageBarrier();
    if live && member == row {
        data[matrix_at(row, part)] = rising;
        if position >= params.count { data[matrix_at(position, part)] = sinking; }
    }
}
