//@ Goes with `matmul.wgsl`: stores a product, or subtracts it, in the buffer of its factors.
//@ A load cannot overtake a store to its own buffer, so results wait until several can go together.
struct Totals { sum: Real }

var<private> sums_held: array<Real, {{UNROLL}}>;
var<private> places: array<u32, {{UNROLL}}>;
var<private> held: u32;

fn left_start(batch: u32) -> u32 { return base + params.left_start; }
fn right_start(batch: u32) -> u32 { return base + params.right_start; }

fn deliver(output: u32, split: u32, total: Totals) {
    places[held] = result_at(output / params.columns, output % params.columns) + split * params.rows * params.columns;
    sums_held[held] = total.sum;
    held++;
    if held == {{UNROLL}}u { store_held(); }
}

fn store_held() {
    //@ for n < UNROLL
    var value{{n}} = sums_held[{{n}}];
    //@ end
    if params.subtracts != 0u {
        //@ for n < UNROLL
        value{{n}} = data[places[{{n}}]] - value{{n}};
        //@ end
    }
    //@ for n < UNROLL
    if {{n}}u < held { data[places[{{n}}]] = value{{n}}; }
    //@ end
    held = 0u;
}

fn run_group(group: u32, thread: u32) {
    take_seat(group, thread);
    first_stage(group % params.parts, thread);
    store_held();
}
