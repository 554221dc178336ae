//@ The elementwise steps between the others. The cases are those of the engine's `Fill`.
fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    if !live { return; }
    let row = part % params.rows;
    let column = part / params.rows;
    var value = Real();
    switch params.fill {
        case 0u: { value = Real(row); }
        case 1u: {
            let head = data[heads_at(column, 0u)];
            if row == column { value = head; }
            if row > column { value = data[source_at(row, column)]; }
        }
        case 2u: {
            let head = data[heads_at(row, 0u)];
            value = select(head, Real(1), is_zero_{{T}}(head));
        }
        case 3u, 4u: {
            for (var split = 0u; split < params.splits; split++) {
                value += data[source_at(row, column) + split * params.parts];
            }
            if params.fill == 4u { value = data[result_at(row, column)] - value; }
        }
        default: {}
    }
    data[result_at(row, column)] = value;
}
