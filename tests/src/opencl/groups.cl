// Running totals within each workgroup, between two buffers that change places.
void scan(local int* from, local int* to, global int* out) {
    const size_t i = get_local_id(0);
    for (size_t reach = 1; reach < get_local_size(0); reach <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[i] = from[i] + (i >= reach ? from[i - reach] : 0);
        local int* kept = from; from = to; to = kept;
    }
    out[get_group_id(0) * get_local_size(0) + i] = from[i];
}

__kernel __attribute__((reqd_work_group_size(32, 1, 1)))
void groups(__global const int* restrict x, __local int* scratch, global int* totals, volatile global int* tally) {
    local int second[32], odd;
    const int value = x[get_global_id(0)];
    if (get_local_id(0) == 0) odd = 0;
    scratch[get_local_id(0)] = value;
    scan(scratch, second, totals);
    if (value & 1) atomic_inc(&odd);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0) atom_add(tally, odd);

    atomic_min(tally + 1, value);
    atomic_max(&tally[2], value);
    atomic_sub(tally + 3, value), atomic_dec(tally + 3);
    atomic_xor(tally + 4, value), atomic_or(tally + 5, value & 6), atomic_and(tally + 5, 3);
    atomic_xchg(tally + 6, get_num_groups(0) + get_global_size(0) + get_global_size(value & 4 | 1));
    for (int seen = 0, old; (old = atomic_cmpxchg(tally + 7, seen, seen + 2)) != seen;) seen = old;
    atomic_cmpxchg(tally + 99, 0, 1);
}
