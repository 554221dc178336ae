//@ A workgroup takes a tile: a chunk of each of several lines, with a team of threads to a line and
//@ RUN steps to a thread. One stage totals the chunks. Those totals are lines too, which the same
//@ shader scans (`params.upper`). A last stage scans each chunk from the total before it. No
//@ workgroup ever waits for another, which not every GPU would survive.
//@
//@ Exactly one of PLAIN, COMPENSATED and RANGED is 1. ROLLED is a zero that, where the compiler
//@ cannot see it, keeps loops of long emulated ops from being unrolled.
alias Value = {{T}};
const THREADS = {{THREADS}}u;
const RUN = {{RUN}}u;

//@ for only < PLAIN
alias Total = Value;
fn total_of(x: Value) -> Total { return x; }
fn value_of(total: Total) -> Value { return total; }
fn joined(a: Total, b: Total) -> Total { return {{OP}}_{{T}}(a, b); }
//@ end
//@ for only < COMPENSATED
// The sum is high + low.
struct Total { high: Value, low: Value }
fn total_of(x: Value) -> Total { return Total(x, Value()); }
fn value_of(total: Total) -> Value {
    return select(total.high, add_{{T}}(total.high, total.low), is_finite_{{T}}(total.high));
}
fn joined(a: Total, b: Total) -> Total {
    let sum = exact_sum_{{T}}(a.high, b.high);
    return Total(sum.high, sum.low + (a.low + b.low));
}
//@ end
//@ for only < RANGED
// The product is scale * 2^exponent, and the scale is 0, not finite, or between 1 and 2 in size.
struct Total { scale: Value, exponent: i32 }
fn total_of(x: Value) -> Total {
    if is_zero_{{T}}(x) | !is_finite_{{T}}(x) { return Total(x, 0); }
    let parts = parts_{{T}}(x);
    return Total(select(parts.significand, neg_{{T}}(parts.significand), has_sign_{{T}}(x)), parts.exponent);
}
fn value_of(total: Total) -> Value {
    return scaled_{{T}}(total.scale, clamp(total.exponent, 2 - 2 * BIAS_{{T}}, 2 * BIAS_{{T}}));
}
fn joined(a: Total, b: Total) -> Total {
    let product = total_of(mul_{{T}}(a.scale, b.scale));
    return Total(product.scale, clamp(product.exponent + a.exponent + b.exponent, -0x20000000, 0x20000000));
}
//@ end

// `restarts` is 1 if the total owes nothing to what came before it.
struct Item { total: Total, restarts: u32 }

fn combine(a: Item, b: Item) -> Item {
    //@ for only < SEGMENTED
    if b.restarts != 0u { return b; }
    //@ end
    return Item(joined(a.total, b.total), a.restarts * {{SEGMENTED}}u);
}

// Each thread's run has one spare slot, which spreads the runs over the memory banks.
var<workgroup> tile: array<Value, THREADS * (RUN + 1u)>;
var<workgroup> runs: array<Item, THREADS>;

fn position(line: u32, step: u32) -> u32 {
    if params.inner == 1u { return line * params.len + step; }
    return (line / params.inner * params.len + step) * params.inner + line % params.inner;
}

// Where a thread moves its nth element between memory and the tile. Neighbouring threads take
// neighbours in memory, whether those are along a line or across the lines.
struct Move { inside: bool, position: u32, slot: u32 }

fn nth_move(n: u32, thread: u32, first_line: u32, first_step: u32) -> Move {
    let element = n * THREADS + thread;
    let step_bits = countTrailingZeros(params.team * RUN);
    let line_bits = countTrailingZeros(THREADS * RUN) - step_bits;
    let along = params.inner == 1u;
    let line = select(element & ((1u << line_bits) - 1u), element >> step_bits, along);
    let step = select(element >> line_bits, element & ((1u << step_bits) - 1u), along);
    let slot = (line << step_bits) + step;
    let inside = first_line + line < params.lines && first_step + step < params.len;
    return Move(inside, position(first_line + line, first_step + step), slot + slot / RUN);
}

fn item(line: u32, step: u32, slot: u32) -> Item {
    if params.upper != 0u { return partials[params.items + line * params.len + step]; }
    var restarts = 0u;
    //@ for only < SEGMENTED
    restarts = u32(keys[position(line, step)] != keys[position(line, max(step, 1u) - 1u)]);
    //@ end
    return Item(total_of(tile[slot]), restarts);
}

fn run_group(group: u32, thread: u32) {
    let chunk = group % params.chunks;
    let first_line = group / params.chunks * (THREADS / params.team);
    let first_step = chunk * params.team * RUN;
    if params.upper == 0u {
        //@ for n < RUN
        let load{{n}} = nth_move({{n}}u, thread, first_line, first_step);
        let loaded{{n}} = values[select(0u, load{{n}}.position, load{{n}}.inside)];
        //@ end
        //@ for n < RUN
        tile[load{{n}}.slot] = loaded{{n}};
        //@ end
    }
    workgroupBarrier();

    let member = thread % params.team;
    let line = first_line + thread / params.team;
    let first = first_step + member * RUN;
    let count = select(0u, params.len - first, line < params.lines && first < params.len);
    let nothing = Item(total_of({{IDENTITY}}), 0u);
    var total = nothing;
    for (var n = 0u; n < RUN + {{ROLLED}}; n++) {
        if n < count { total = combine(total, item(line, first + n, thread * (RUN + 1u) + n)); }
    }
    for (var gap = 1u; gap < params.team; gap *= 2u) {
        runs[thread] = total;
        workgroupBarrier();
        if member >= gap { total = combine(runs[thread - gap], total); }
        workgroupBarrier();
    }
    let carry = params.carries + line * params.chunks + chunk;
    if params.totalling != 0u {
        if member == params.team - 1u && line < params.lines { partials[carry] = total; }
        return;
    }
    runs[thread] = total;
    workgroupBarrier();

    total = nothing;
    if chunk > 0u && line < params.lines { total = partials[carry - 1u]; }
    if member > 0u { total = combine(total, runs[thread - 1u]); }
    for (var n = 0u; n < RUN + {{ROLLED}}; n++) {
        let slot = thread * (RUN + 1u) + n;
        if n < count {
            total = combine(total, item(line, first + n, slot));
            if params.upper != 0u {
                partials[params.items + line * params.len + first + n] = total;
            } else {
                tile[slot] = value_of(total.total);
            }
        }
    }
    workgroupBarrier();
    if params.upper == 0u {
        for (var n = 0u; n < RUN; n++) {
            let store = nth_move(n, thread, first_line, first_step);
            if store.inside { results[store.position] = tile[store.slot]; }
        }
    }
}
