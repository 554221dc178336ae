//@ What the kernels of this folder share. Each matrix of a batch has `params.stride` elements of
//@ `data` to itself, and for each view of them the engine supplies `<name>_at(row, column)`.
//@
//@ The work on a matrix has `params.parts` parts, and a team of threads takes each. A small matrix
//@ has a small team, so that one workgroup takes many. Teams past the last are not `live`: they go
//@ through the barriers and store nothing.
alias Real = {{T}};
const THREADS = {{THREADS}}u;

var<private> base: u32;
var<private> part: u32;
var<private> member: u32;
var<private> leader: u32;
var<private> live: bool;

fn take_seat(group: u32, thread: u32) {
    let task = group * (THREADS / params.team) + thread / params.team;
    live = task < params.batch * params.parts;
    base = min(task / params.parts, params.batch - 1u) * params.stride;
    part = task % params.parts;
    member = thread % params.team;
    leader = thread - member;
}
