//@ A stable merge sort of keys that carry their indices. To merge two runs in parallel, each worker
//@ finds by bisection how many of the elements before its share come from the first run.
//@
//@ Stage 0 sorts tiles, with a team of threads to each short line or to each tile of a long one.
//@ Then, for runs of `params.run`, stage 1 finds where each tile of the merged runs begins, and
//@ stage 2 merges. Padding has the greatest key and comes last, so stability keeps it there.
const THREADS = {{THREADS}}u;
const ITEMS = {{ITEMS}}u;
const TILE = THREADS * ITEMS;

//@ for only < ONE_WORD
alias Key = u32;
fn precedes(a: Key, b: Key) -> bool { return a < b; }
//@ end
//@ for only < TWO_WORDS
alias Key = vec2<u32>;
fn precedes(a: Key, b: Key) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }
//@ end

var<workgroup> tile_keys: array<Key, TILE>;
var<workgroup> tile_order: array<u32, TILE>;

// Merges the tile's runs [begin, middle) and [middle, end). The thread's share starts `skip` in.
fn merge_in_tile(begin: u32, middle: u32, end: u32, skip: u32, thread: u32) {
    var low = max(skip, end - middle) - (end - middle);
    var high = min(skip, middle - begin);
    while low < high {
        let taken = (low + high) / 2u;
        if precedes(tile_keys[middle + skip - 1u - taken], tile_keys[begin + taken]) {
            high = taken;
        } else {
            low = taken + 1u;
        }
    }
    var a = begin + low;
    var b = middle + skip - low;
    var key_a = tile_keys[min(a, TILE - 1u)];
    var key_b = tile_keys[min(b, TILE - 1u)];
    //@ for n < ITEMS
    let takes_b{{n}} = (b < end) & ((a >= middle) | precedes(key_b, key_a));
    let at{{n}} = select(a, b, takes_b{{n}});
    let key{{n}} = select(key_a, key_b, takes_b{{n}});
    let index{{n}} = tile_order[min(at{{n}}, TILE - 1u)];
    let next{{n}} = tile_keys[min(at{{n}} + 1u, TILE - 1u)];
    a += u32(!takes_b{{n}});
    b += u32(takes_b{{n}});
    key_a = select(next{{n}}, key_a, takes_b{{n}});
    key_b = select(key_b, next{{n}}, takes_b{{n}});
    //@ end
    workgroupBarrier();
    //@ for n < ITEMS
    tile_keys[thread * ITEMS + {{n}}u] = key{{n}};
    tile_order[thread * ITEMS + {{n}}u] = index{{n}};
    //@ end
    workgroupBarrier();
}

// Each of a thread's own elements goes to the place that its rank among them gives.
fn sort_own(thread: u32) {
    //@ for n < ITEMS
    let key{{n}} = tile_keys[thread * ITEMS + {{n}}u];
    let index{{n}} = tile_order[thread * ITEMS + {{n}}u];
    //@ end
    //@ for n < ITEMS
    let place{{n}} = thread * ITEMS
        //@ for m < ITEMS
        + u32(select(precedes(key{{m}}, key{{n}}), !precedes(key{{n}}, key{{m}}), {{m}} < {{n}}))
        //@ end
        ;
    tile_keys[place{{n}}] = key{{n}};
    tile_order[place{{n}}] = index{{n}};
    //@ end
}

fn write_out(slot: u32, position: u32) {
    sorted_order[position] = tile_order[slot];
    if params.keeps_keys != 0u { sorted_keys[position] = tile_keys[slot]; }
}

// The line and the step that a slot of a tile holds in stage 0.
fn place_of(group: u32, slot: u32) -> vec2<u32> {
    let team = (slot / ITEMS) >> countTrailingZeros(params.team);
    return vec2(
        group / params.tiles * (THREADS / params.team) + team,
        group % params.tiles * TILE + slot - team * params.team * ITEMS);
}

fn sort_tile(group: u32, thread: u32) {
    for (var slot = thread; slot < TILE; slot += THREADS) {
        let place = place_of(group, slot);
        let inside = place.x < params.lines && place.y < params.len;
        let key = keys[select(0u, place.x * params.len + place.y, inside)];
        tile_keys[slot] = select(Key(0xffffffffu), key, inside);
        tile_order[slot] = place.y;
    }
    workgroupBarrier();
    sort_own(thread);
    workgroupBarrier();
    for (var half = 1u; half < params.team; half *= 2u) {
        let member = thread & (2u * half - 1u);
        let begin = (thread - member) * ITEMS;
        merge_in_tile(begin, begin + half * ITEMS, begin + 2u * half * ITEMS, member * ITEMS, thread);
    }
    for (var slot = thread; slot < TILE; slot += THREADS) {
        let place = place_of(group, slot);
        if place.x < params.lines && place.y < params.len {
            write_out(slot, place.x * params.len + place.y);
        }
    }
}

// The two runs that a tile is merged from, as positions, and how many elements come before it.
struct Runs { begin: u32, middle: u32, end: u32, skip: u32 }

fn runs_of(tile: u32) -> Runs {
    let line = tile / params.tiles * params.len;
    let first = tile % params.tiles * TILE;
    let skip = first % (2u * params.run);
    let middle = min(first - skip + params.run, params.len);
    return Runs(line + first - skip, line + middle, line + min(middle + params.run, params.len), skip);
}

fn find_split(tile: u32) {
    let runs = runs_of(tile);
    var low = max(runs.skip, runs.end - runs.middle) - (runs.end - runs.middle);
    var high = min(runs.skip, runs.middle - runs.begin);
    while low < high {
        let taken = (low + high) / 2u;
        if precedes(keys[runs.middle + runs.skip - 1u - taken], keys[runs.begin + taken]) {
            high = taken;
        } else {
            low = taken + 1u;
        }
    }
    splits[tile] = low;
}

fn merge_tile(tile: u32, thread: u32) {
    let runs = runs_of(tile);
    let left = runs.end - runs.begin - runs.skip;
    let count = min(left, TILE);
    let split = splits[tile];
    var from_first = runs.middle - runs.begin - split;
    if left > TILE { from_first = splits[tile + 1u] - split; }
    //@ for n < ITEMS
    let slot{{n}} = min(thread + {{n}}u * THREADS, count - 1u);
    let at{{n}} = slot{{n}} + select(runs.middle + runs.skip - split - from_first, runs.begin + split, slot{{n}} < from_first);
    let key{{n}} = keys[at{{n}}];
    let index{{n}} = order[at{{n}}];
    //@ end
    //@ for n < ITEMS
    tile_keys[thread + {{n}}u * THREADS] = key{{n}};
    tile_order[thread + {{n}}u * THREADS] = index{{n}};
    //@ end
    workgroupBarrier();
    merge_in_tile(0u, from_first, count, min(thread * ITEMS, count), thread);
    for (var slot = thread; slot < count; slot += THREADS) {
        write_out(slot, runs.begin + runs.skip + slot);
    }
}

fn run_group(group: u32, thread: u32) {
    if params.stage == 0u {
        sort_tile(group, thread);
    } else if params.stage == 2u {
        merge_tile(group, thread);
    } else if group * THREADS + thread < params.lines * params.tiles {
        find_split(group * THREADS + thread);
    }
}
