//@ Eigenvalues, ascending, and eigenvectors of a small symmetric matrix whose largest element is
//@ about 1. Each round pairs off the rows and rotates every pair at once. A thread has the four
//@ elements where two pairs cross. A matrix that has converged is left exactly as it is, so its
//@ result does not depend on the others in the workgroup.
const MAX_SWEEPS = 60u;

var<workgroup> tiles: array<Real, 4u * THREADS>;
var<workgroup> bases: array<Real, 4u * THREADS>;
// The sine of each pair's angle, and the tangent of half of it.
var<workgroup> angles: array<vec2<Real>, THREADS / 2u>;
var<workgroup> rotations: atomic<u32>;
var<workgroup> rotations_seen: u32;

fn slot(row: u32, column: u32) -> u32 { return 4u * leader + column * params.side + row; }

// A round-robin tournament, in which the last player stays seated.
fn pair_of(number: u32, round: u32) -> vec2<u32> {
    let last = params.side - 1u;
    return vec2((round + number) % last, select((round + last - number) % last, last, number == 0u));
}

fn angle_of(pair: vec2<u32>) -> vec2<Real> {
    let off = tiles[slot(pair.x, pair.y)];
    if !live || !(abs(off) > EPSILON_{{T}} * Real(0.0625)) { return vec2<Real>(); }
    atomicStore(&rotations, 1u);
    let gap = (tiles[slot(pair.y, pair.y)] - tiles[slot(pair.x, pair.x)]) * Real(0.5);
    let tangent = select(off, -off, gap < Real()) / (abs(gap) + sqrt(gap * gap + off * off));
    let secant = sqrt(Real(1) + tangent * tangent);
    return vec2(tangent / secant, tangent / (Real(1) + secant));
}

// As a change, so that a small angle makes a small error.
fn rotated(x: Real, y: Real, angle: vec2<Real>) -> vec2<Real> {
    return vec2(x - angle.x * (y + angle.y * x), y + angle.x * (x - angle.y * y));
}

fn rotate(round: u32) {
    let half = params.side / 2u;
    let down = member % half;
    let across = member / half;
    let rows = pair_of(down, round);
    let columns = pair_of(across, round);
    if across == 0u { angles[leader / 2u + down] = angle_of(rows); }
    workgroupBarrier();
    let row_angle = angles[leader / 2u + down];
    let column_angle = angles[leader / 2u + across];
    for (var n = 0u; n < 2u; n++) {
        let at = vec2(slot(rows[n], columns.x), slot(rows[n], columns.y));
        let elements = rotated(tiles[at.x], tiles[at.y], column_angle);
        tiles[at.x] = elements.x;
        tiles[at.y] = elements.y;
        let basis = rotated(bases[at.x], bases[at.y], column_angle);
        bases[at.x] = basis.x;
        bases[at.y] = basis.y;
    }
    for (var n = 0u; n < 2u; n++) {
        let at = vec2(slot(rows.x, columns[n]), slot(rows.y, columns[n]));
        let elements = rotated(tiles[at.x], tiles[at.y], row_angle);
        tiles[at.x] = elements.x;
        tiles[at.y] = elements.y;
        if down == across && !is_zero_{{T}}(row_angle.x) { tiles[at[1u - n]] = Real(); }
    }
    workgroupBarrier();
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let column = member % params.side;
    let gap = params.side / 4u;
    for (var row = member / params.side; row < params.side; row += gap) {
        var element = Real();
        if max(row, column) < params.size { element = data[matrix_at(row, column)]; }
        tiles[slot(row, column)] = element;
        bases[slot(row, column)] = Real(u32(row == column));
    }
    if thread == 0u { atomicStore(&rotations, 0u); }
    workgroupBarrier();
    for (var sweep = 0u; sweep < MAX_SWEEPS; sweep++) {
        for (var round = 0u; round < params.side - 1u; round++) { rotate(round); }
        if thread == 0u { rotations_seen = atomicExchange(&rotations, 0u); }
        if workgroupUniformLoad(&rotations_seen) == 0u { break; }
    }

    if !live || column >= params.size { return; }
    let value = tiles[slot(column, column)];
    var place = 0u;
    for (var other = 0u; other < params.size; other++) {
        let other_value = tiles[slot(other, other)];
        place += u32(other_value < value || (other_value == value && other < column));
    }
    for (var row = member / params.side; row < params.size; row += gap) {
        data[matrix_at(row, place)] = bases[slot(row, column)];
        if row == 0u { data[values_at(place, 0u)] = value; }
    }
}
