//@ Forward substitution with a lower triangular block. A part is `params.side` right sides, and a
//@ thread has four elements of one of them.
var<workgroup> triangles: array<Real, 4u * THREADS>;
var<workgroup> solutions: array<Real, 4u * THREADS>;

fn slot(row: u32, column: u32) -> u32 { return 4u * leader + row * params.side + column; }

// A thread's nth element to copy, such that neighbouring threads have neighbouring memory.
fn copied(n: u32, row_stride: u32) -> vec2<u32> {
    let place = vec2(member / params.side + n * params.side / 4u, member % params.side);
    return select(place, place.yx, abs(bitcast<i32>(row_stride)) == 1);
}

fn solution(row: u32, column: u32) -> Real {
    let value = solutions[slot(row, column)];
    if params.unit != 0u { return value; }
    return value / triangles[slot(row, row)];
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let first = part * params.side;
    let last = vec2(params.size, params.count - first) - 1u;
    //@ for n < FOUR
    {
        let at = copied({{n}}u, params.triangle_row_stride);
        triangles[slot(at.x, at.y)] = data[triangle_at(min(at.x, last.x), min(at.y, last.x))];
        let to = copied({{n}}u, params.sides_row_stride);
        solutions[slot(to.x, to.y)] = data[sides_at(min(to.x, last.x), first + min(to.y, last.y))];
    }
    //@ end
    let column = member % params.side;
    for (var done = 0u; done < params.size; done++) {
        workgroupBarrier();
        let known = solution(done, column);
        //@ for n < FOUR
        {
            let row = member / params.side + {{n}}u * params.side / 4u;
            if row > done && row <= last.x {
                solutions[slot(row, column)] -= triangles[slot(row, done)] * known;
            }
        }
        //@ end
    }
    for (var n = 0u; n < 4u; n++) {
        let to = copied(n, params.sides_row_stride);
        if live && all(to <= last) {
            data[sides_at(to.x, first + to.y)] = solution(to.x, to.y);
        }
    }
}
