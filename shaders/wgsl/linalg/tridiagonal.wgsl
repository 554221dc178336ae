//@ One step towards a tridiagonal matrix, on the `params.size` rows and columns that are left.
//@ A reflection of both sides subtracts `v w' + w v'`. That waits for the step after, whose own
//@ reflector `u` needs only the first column, so each step reads and writes the matrix once.
//@
//@ Every part finds `w` from `y = A v`, and then `u`, for itself: that takes less time than another
//@ dispatch. It then subtracts from its own few columns, and leaves their products with `u` in `z`.
//@ They all read the first column, so it is `v` that is kept, in the column before.
var<workgroup> team_sums: array<Real, {{UNROLL}}u * THREADS>;

// Adds up each of the first `count` lines of `team_sums`, into the place of the team's leader.
fn add_lines(count: u32) {
    for (var half = params.team / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        for (var n = member; n < count * half; n += params.team) {
            let at = (n >> firstTrailingBit(half)) * THREADS + leader + (n & (half - 1u));
            team_sums[at] += team_sums[at + half];
        }
    }
    workgroupBarrier();
}

fn team_sum(own: Real) -> Real {
    team_sums[leader + member] = own;
    add_lines(1u);
    let sum = team_sums[leader];
    workgroupBarrier();
    return sum;
}

// `v` and `w` at a row, where `w = factors.x y - factors.y v`.
fn update_at(row: u32, factors: vec2<Real>) -> vec2<Real> {
    let v = data[v_at(row, 0u)];
    return vec2(v, fma(factors.x, data[y_at(row, 0u)], -factors.y * v));
}

fn updated(element: Real, at_row: vec2<Real>, at_column: vec2<Real>) -> Real {
    return fma(-at_row.x, at_column.y, fma(-at_row.y, at_column.x, element));
}

fn find_factors() -> vec2<Real> {
    let head = data[v_at(0u, 0u)];
    var sum = Real();
    for (var row = member; row < params.size; row += params.team) {
        sum = fma(data[v_at(row, 0u)], data[y_at(row, 0u)], sum);
    }
    let inverse = select(Real(1) / head, Real(), is_zero_{{T}}(head));
    return vec2(inverse, team_sum(sum) * inverse * inverse * Real(0.5));
}

fn find_reflector(factors: vec2<Real>, top: vec2<Real>) -> Reflector {
    let second = min(1u, params.size - 1u);
    let first = updated(data[matrix_at(second, 0u)], update_at(second, factors), top);
    var sum = Real();
    for (var row = member + 2u; row < params.size; row += params.team) {
        let element = updated(data[matrix_at(row, 0u)], update_at(row, factors), top);
        sum = fma(element, element, sum);
    }
    return reflector_of(first, team_sum(sum), params.size - 1u);
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    let factors = find_factors();
    let top = update_at(0u, factors);
    let reflector = find_reflector(factors, top);

    let first = 1u + part * {{UNROLL}}u;
    //@ for n < UNROLL
    let column{{n}} = min(first + {{n}}u, params.size - 1u);
    let at_column{{n}} = update_at(column{{n}}, factors);
    var sum{{n}} = Real();
    //@ end
    for (var row = member; live && row < params.size; row += params.team) {
        //@ for n < UNROLL
        let before{{n}} = data[matrix_at(row, column{{n}})];
        //@ end
        let at_row = update_at(row, factors);
        let leading = updated(data[matrix_at(row, 0u)], at_row, top);
        let u = select(leading * reflector.scale, reflector.head, row == 1u);
        if part == 0u {
            data[u_at(row, 0u)] = u;
            data[kept_at(row, 0u)] = at_row.x;
            if row == 0u {
                data[found_at(0u, 0u)] = at_row.x;
                data[found_at(0u, 1u)] = leading;
                data[found_at(0u, 2u)] = reflector.image;
            }
        }
        //@ for n < UNROLL
        if row > 0u && first + {{n}}u < params.size {
            let element = updated(before{{n}}, at_row, at_column{{n}});
            data[matrix_at(row, column{{n}})] = element;
            sum{{n}} = fma(element, u, sum{{n}});
        }
        //@ end
    }

    //@ for n < UNROLL
    team_sums[{{n}}u * THREADS + thread] = sum{{n}};
    //@ end
    add_lines({{UNROLL}}u);
    for (var n = member; live && n < {{UNROLL}}u && first + n < params.size; n += params.team) {
        data[z_at(first + n, 0u)] = team_sums[n * THREADS + leader];
    }
}
