//@ One step towards a tridiagonal matrix, on the `params.size` rows and columns that are left.
//@ A reflection of both sides subtracts `v w' + w v'`. That waits for the step after, whose own
//@ reflector `u` needs only the first column, so each step reads and writes the matrix once.
//@
//@ Stage 0, with one team, finds `w` from `y = A v`, and then `u`. Stage 1, with a team for each
//@ other column, subtracts and leaves `A u` in `y`.
var<workgroup> team_sums: array<Real, THREADS>;

fn team_sum(own: Real) -> Real {
    workgroupBarrier();
    team_sums[leader + member] = own;
    for (var half = params.team / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if member < half { team_sums[leader + member] += team_sums[leader + member + half]; }
    }
    workgroupBarrier();
    return team_sums[leader];
}

// `v` and `w` at a row, where `w = a y - b v`.
fn update_at(row: u32, a: Real, b: Real) -> vec2<Real> {
    let v = data[v_at(row, 0u)];
    return vec2(v, a * data[y_at(row, 0u)] - b * v);
}

fn updated(element: Real, at_row: vec2<Real>, at_column: vec2<Real>) -> Real {
    return element - (at_row.x * at_column.y + at_row.y * at_column.x);
}

fn find_vectors() {
    let head = data[v_at(0u, 0u)];
    var sum = Real();
    for (var row = member; row < params.size; row += params.team) {
        sum += data[v_at(row, 0u)] * data[y_at(row, 0u)];
    }
    let a = select(Real(1) / head, Real(), is_zero_{{T}}(head));
    let b = team_sum(sum) * a * a * Real(0.5);
    let top = update_at(0u, a, b);

    sum = Real();
    for (var row = member + 2u; row < params.size; row += params.team) {
        let element = updated(data[matrix_at(row, 0u)], update_at(row, a, b), top);
        sum += element * element;
    }
    let second = min(1u, params.size - 1u);
    let first = updated(data[matrix_at(second, 0u)], update_at(second, a, b), top);
    let reflector = reflector_of(first, team_sum(sum), params.size - 1u);
    storageBarrier();

    for (var row = member; live && row < params.size; row += params.team) {
        let update = update_at(row, a, b);
        let element = updated(data[matrix_at(row, 0u)], update, top);
        let u = select(element * reflector.scale, reflector.head, row == 1u);
        data[w_at(row, 0u)] = update.y;
        data[u_at(row, 0u)] = u;
        data[matrix_at(row, 0u)] = u;
        if row == 0u {
            data[found_at(0u, 0u)] = head;
            data[found_at(0u, 1u)] = element;
            data[found_at(0u, 2u)] = reflector.image;
        }
    }
}

fn update_column() {
    let column = part + 1u;
    let at_column = vec2(data[v_at(column, 0u)], data[w_at(column, 0u)]);
    var sum = Real();
    for (var first = member + 1u; live && first < params.size; first += {{UNROLL}}u * params.team) {
        //@ for n < UNROLL
        let row{{n}} = min(first + {{n}}u * params.team, params.size - 1u);
        let at_row{{n}} = vec2(data[v_at(row{{n}}, 0u)], data[w_at(row{{n}}, 0u)]);
        let element{{n}} = updated(data[matrix_at(row{{n}}, column)], at_row{{n}}, at_column);
        let u{{n}} = data[u_at(row{{n}}, 0u)];
        //@ end
        //@ for n < UNROLL
        if first + {{n}}u * params.team < params.size {
            data[matrix_at(row{{n}}, column)] = element{{n}};
            sum += element{{n}} * u{{n}};
        }
        //@ end
    }
    sum = team_sum(sum);
    if live && member == 0u { data[y_at(column, 0u)] = sum; }
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    if params.stage == 0u { find_vectors(); } else { update_column(); }
}
