// Decides how many each pool gives birth to, and where its particles go. Pools take their turns in
// rounds, parents first. `job.list` has the slots of a round.

fn listed(nth: u32) -> u32 { return orders[job.list + nth]; }

@compute @workgroup_size(GROUP)
fn begin(@builtin(global_invocation_id) id: vec3u) {
    for (var slot = id.x; slot < job.slots; slot += stride()) {
        let pool = &state.pools[slot];
        if has(flow_of(slot).flags, FRESH) {
            pool.count = 0u;
            pool.live = 0u;
            pool.next_key = supply_of(slot).first_key;
            pool.next_wait = 0.0;
            pool.born_in_all = 0u;
            pool.dropped_in_all = 0u;
            atomicStore(&pool.dying, 0u);
        } else if pool.start + pool.count > job.capacity {
            // The buffer has shrunk on a guess that was too low.
            pool.start = min(pool.start, job.capacity);
            pool.count = job.capacity - pool.start;
            pool.live = rank_of(job.capacity, slot);
        }
        pool.born = 0u;
    }
    if id.x == 0u {
        state.elders = min(state.elders, job.capacity);
        state.total = state.elders;
        atomicStore(&state.balls, 0u);
        atomicStore(&state.longest_reach, 0u);
    }
}

// Numbers the particles that the round's pools may emit from.
@compute @workgroup_size(GROUP)
fn list_hosts(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    var own = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        let parent = load_Link(supply_of(listed(nth)).link).parent;
        state.pools[listed(nth)].hosts = state.pools[parent].count + state.pools[parent].born;
        own = plus(own, state.pools[listed(nth)].hosts);
    }
    var sums = sum_group(thread, own);
    for (var nth = part.x; nth < part.y; nth++) {
        let pool = &state.pools[listed(nth)];
        pool.hosts_start = min(sums.x, job.room);
        sums.x = plus(sums.x, pool.hosts);
        pool.hosts = min(sums.x, job.room) - pool.hosts_start;
    }
    if thread == 0u {
        state.items = min(sums.y, job.room);
    }
}

// Sets a pool's `born`, as far as its own capacity goes.
fn decide_births(slot: u32) {
    let pool = &state.pools[slot];
    let supply = supply_of(slot);
    let dying = atomicExchange(&pool.dying, 0u);
    var wanted = supply.listed;
    if supply.link != NONE {
        wanted = sum_before(pool.hosts_start + pool.hosts) - sum_before(pool.hosts_start);
    }

    let top_up = supply.top_up;
    let staying = pool.live - select(0u, min(dying, pool.live), top_up.replaces_dying);
    let missing = top_up.population - min(top_up.population, staying + wanted);
    pool.wait = max(top_up.opens, pool.next_wait);
    var ready = pool.next_wait;
    if missing > 0u && pool.wait < top_up.closes - 1e-6 {
        let fitting = ceil((top_up.closes - pool.wait) / max(top_up.spacing, 1e-12) - 1e-4);
        let count = min(missing, u32(min(fitting, 1e9)));
        wanted += count;
        ready = pool.wait + f32(count) * top_up.spacing;
    }
    pool.next_wait = max(ready - flow_of(slot).dt, 0.0);

    pool.born = min(wanted, supply.capacity + dying - min(supply.capacity + dying, pool.live));
    pool.dropped_in_all += wanted - pool.born;
    pool.first_key = pool.next_key;
    pool.next_key += wanted;
}

@compute @workgroup_size(GROUP)
fn plan_births(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    let first = state.total;
    var own = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        decide_births(listed(nth));
        own = plus(own, state.pools[listed(nth)].born);
    }
    var sums = sum_group(thread, own) + first;
    storageBarrier();
    for (var nth = part.x; nth < part.y; nth++) {
        let pool = &state.pools[listed(nth)];
        pool.born_start = min(sums.x, job.capacity);
        sums.x = plus(sums.x, pool.born);
        let kept = min(sums.x, job.capacity) - pool.born_start;
        pool.dropped_in_all += pool.born - kept;
        pool.born_in_all += kept;
        pool.born = kept;
    }
    if thread == 0u {
        state.round_start = first;
        state.total = min(sums.y, job.capacity);
    }
}

// A pool that sits the step out keeps its dead, for its sub-emitters to see when it goes on.
fn carried_by(slot: u32) -> u32 {
    let pool = &state.pools[slot];
    return select(pool.count, pool.live + pool.born, has(flow_of(slot).flags, ACTIVE));
}

@compute @workgroup_size(GROUP)
fn plan_places(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.slots);
    var own = 0u;
    for (var slot = part.x; slot < part.y; slot++) {
        own += carried_by(slot);
    }
    var sums = sum_group(thread, own);
    for (var slot = part.x; slot < part.y; slot++) {
        state.pools[slot].next_start = sums.x;
        sums.x += carried_by(slot);
    }
    if thread == 0u {
        state.next_elders = sums.y;
    }
}

const BY_BIRTHS = 0u;
const BY_HOSTS = 1u;

// The pool of the round that a newborn or a host is numbered under.
fn owner_of(item: u32, by: u32) -> u32 {
    var low = 0u;
    var high = job.count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let pool = &state.pools[listed(middle)];
        if select(pool.born_start, pool.hosts_start, by == BY_HOSTS) <= item {
            low = middle;
        } else {
            high = middle;
        }
    }
    return listed(low);
}
