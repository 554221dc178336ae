//@ Factors a block in workgroup memory. A thread has four elements of one row. Columns are scaled
//@ only at the end, so a step needs one barrier. A pivot that is not positive and finite becomes 0.
var<workgroup> tiles: array<Real, 4u * THREADS>;

fn slot(row: u32, column: u32) -> u32 { return 4u * leader + column * params.side + row; }

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let row = member % params.side;
    let first = member / params.side;
    let gap = params.side / 4u;
    let end = select(0u, row + 1u, live && row < params.size);
    for (var column = first; column < end; column += gap) {
        tiles[slot(row, column)] = data[block_at(row, column)];
    }
    for (var done = 0u; done < params.size; done++) {
        workgroupBarrier();
        let multiplier = tiles[slot(row, done)] / tiles[slot(done, done)];
        for (var column = first; column < end; column += gap) {
            if column > done {
                tiles[slot(row, column)] -= multiplier * tiles[slot(column, done)];
            }
        }
    }
    for (var column = first; column < end; column += gap) {
        let pivot = tiles[slot(column, column)];
        var value = Real();
        if bits_{{T}}(pivot) < INFINITY_{{T}} && pivot > Real() {
            let root = sqrt(pivot);
            value = select(tiles[slot(row, column)] / root, root, row == column);
        }
        data[block_at(row, column)] = value;
    }
}
