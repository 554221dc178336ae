//@ Forward substitution with a lower triangle of a few blocks. A part is `params.side` right sides.
//@ For each block of their rows, a thread adds up what four elements of one side are to lose: first to
//@ the blocks that are solved, and then to the rows of its own block, which become known four at a time.
var<workgroup> triangles: array<Real, 4u * THREADS>;
var<workgroup> solutions: array<Real, 4u * THREADS>;
var<private> sums: array<Real, 4>;

// The XOR spreads a column over the memory banks.
fn slot(row: u32, column: u32) -> u32 { return 4u * leader + row * params.side + (column ^ row); }

// A thread's nth element to copy, such that neighbouring threads have neighbouring memory.
fn copied(n: u32, row_stride: u32) -> vec2<u32> {
    let place = vec2(member / params.side + n * params.side / 4u, member % params.side);
    return select(place, place.yx, abs(bitcast<i32>(row_stride)) == 1);
}

// A block of the triangle, and the rows of the sides that it multiplies.
fn load_blocks(top: u32, left: u32) {
    let last = params.size - 1u;
    workgroupBarrier();
    //@ for n < FOUR
    {
        let at = copied({{n}}u, params.triangle_row_stride);
        triangles[slot(at.x, at.y)] = data[triangle_at(min(top + at.x, last), min(left + at.y, last))];
        let to = copied({{n}}u, params.sides_row_stride);
        let side = min(part * params.side + to.y, params.count - 1u);
        solutions[slot(to.x, to.y)] = data[sides_at(min(left + to.x, last), side)];
    }
    //@ end
    workgroupBarrier();
}

// The sums of rows that are done take in the other triangle, and are not read again.
fn take_in(first_row: u32, row: u32, known: Real) {
    //@ for n < FOUR
    sums[{{n}}] = fma(triangles[slot(first_row + {{n}}u, row)], known, sums[{{n}}]);
    //@ end
}

fn solve_own(first_row: u32, column: u32) {
    for (var n = 0u; n < 4u; n++) {
        let row = first_row + n;
        let sum = select(select(sums[0], sums[1], n == 1u), select(sums[2], sums[3], n == 3u), n > 1u);
        var value = solutions[slot(row, column)] - sum;
        if params.unit == 0u { value /= triangles[slot(row, row)]; }
        take_in(first_row, row, value);
        solutions[slot(row, column)] = value;
    }
}

fn solve_block(top: u32) {
    let column = member % params.side;
    let first_row = member / params.side * 4u;
    sums = array<Real, 4>();
    for (var left = 0u; left <= top; left += params.side) {
        load_blocks(top, left);
        for (var row = 0u; row < min(params.side, params.size - left); row += 4u) {
            if left == top {
                if row == first_row { solve_own(first_row, column); }
                workgroupBarrier();
            }
            for (var n = 0u; n < 4u; n++) { take_in(first_row, row + n, solutions[slot(row + n, column)]); }
        }
    }
    for (var n = 0u; n < 4u; n++) {
        let to = copied(n, params.sides_row_stride);
        let place = to + vec2(top, part * params.side);
        if live && place.x < params.size && place.y < params.count {
            data[sides_at(place.x, place.y)] = solutions[slot(to.x, to.y)];
        }
    }
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    for (var top = 0u; top < params.size; top += params.side) {
        if top > 0u { storageBarrier(); }
        solve_block(top);
    }
}
