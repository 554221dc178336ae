//@ Stage 0 clears the results, and stage 1 combines the values into them. Where they are few, as a
//@ histogram's are, all threads would fight over them, so each workgroup fills its own bins first.
const THREADS = {{THREADS}}u;
const RUN = {{RUN}}u;
const BINS = 1024u;

var<workgroup> bins: array<atomic<{{T}}>, BINS>;

fn run_group(group: u32, thread: u32) {
    let first = group * THREADS * RUN + thread;
    if params.stage == 0u {
        for (var at = first; at < min(first + THREADS * RUN, params.len); at += THREADS) {
            atomicStore(&results[at], {{T}}());
        }
        return;
    }
    let own_bins = select(0u, params.len, params.len <= BINS);
    for (var bin = thread; bin < own_bins; bin += THREADS) {
        atomicStore(&bins[bin], {{T}}());
    }
    workgroupBarrier();
    for (var at = first; at < min(first + THREADS * RUN, params.count); at += THREADS) {
        let position = positions[at];
        if position < own_bins {
            {{ATOMIC}}(&bins[position], values[at]);
        } else if position < params.len {
            {{ATOMIC}}(&results[position], values[at]);
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < own_bins; bin += THREADS) {
        {{ATOMIC}}(&results[bin], atomicLoad(&bins[bin]));
    }
}
