//@ One page of a strided source to one page of a strided target. A position in an earlier page wraps
//@ round, so one comparison finds whether it is in this one.
//@
//@ The engine supplies `copy(at, to)`, which moves one element.
const THREADS = {{THREADS}}u;

fn run_group(group: u32, thread: u32) {
    let n = group * THREADS + thread;
    let i = params.first + {{I}};
    let j = {{J}};
    let at = {{SOURCE}} - params.source_page;
    let to = {{TARGET}} - params.target_page;
    if n < params.len && at < params.page_len && to < params.page_len {
        copy(at, to);
    }
}
