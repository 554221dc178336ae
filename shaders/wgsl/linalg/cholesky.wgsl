//@ Factors a block in workgroup memory. A thread has four elements of one row, and shares each
//@ when its column's turn comes. Columns are scaled only at the end, so a step needs one barrier.
//@ A pivot that is not positive and finite becomes 0.
var<workgroup> tiles: array<Real, 4u * THREADS>;

fn slot(row: u32, column: u32) -> u32 { return 4u * leader + column * params.side + row; }

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let row = member % params.side;
    let first = member / params.side;
    let gap = params.side / 4u;
    let end = select(0u, row + 1u, live && row < params.size);
    //@ for n < FOUR
    let column{{n}} = first + {{n}}u * gap;
    var own{{n}} = Real();
    if column{{n}} < end { own{{n}} = data[block_at(row, column{{n}})]; }
    //@ end
    for (var done = 0u; done < params.size; done++) {
        //@ for n < FOUR
        if column{{n}} == done { tiles[slot(row, done)] = own{{n}}; }
        //@ end
        workgroupBarrier();
        let multiplier = tiles[slot(row, done)] / tiles[slot(done, done)];
        //@ for n < FOUR
        own{{n}} = fma(-multiplier, tiles[slot(column{{n}}, done)], own{{n}});
        //@ end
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
