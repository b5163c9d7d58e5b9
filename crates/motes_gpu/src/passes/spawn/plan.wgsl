// Decides how many particles each pool spawns, and where in the arena they go.

#import motes_gpu::bindings::{has, job, state, stride}
#import motes_gpu::constants::{ACTIVE, EVICTED, GROUP, NONE, RESET}
#import motes_gpu::dead_mask::live_before
#import motes_gpu::particle::{fetch_plain, slot_at, store_plain}
#import motes_gpu::pool::{emission_of, extra_of, integration_of}
#import motes_gpu::prefix_sum::{part_of, saturating_add, scan_group, sum_before}
#import motes_gpu::query::takes_part
#import motes_gpu::records::load_ParentLink
#import motes_gpu::rounds::round_slot

// Resets the counters of new pools, and those that each step starts from zero.
@compute @workgroup_size(GROUP)
fn begin(@builtin(global_invocation_id) id: vec3u) {
    for (var slot = id.x; slot < job.slots; slot += stride()) {
        let pool = &state.pools[slot];
        if has(integration_of(slot).flags, RESET) {
            pool.count = 0u;
            pool.live = 0u;
            pool.next_key = emission_of(slot).first_key;
            pool.next_wait = 0.0;
            pool.born_in_all = 0u;
            pool.dropped_in_all = 0u;
            pool.demand = 0u;
            pool.waiting = 0u;
            pool.generation += 1u;
            atomicStore(&pool.dying, 0u);
            atomicStore(&pool.overflowed, 0u);
            atomicStore(&pool.unreported, 0u);
        } else if pool.start + pool.count > job.capacity {
            // The arena has shrunk on an estimate that was too low, so the pool is cut short.
            atomicAdd(&pool.overflowed, min(pool.count, 1u));
            pool.start = min(pool.start, job.capacity);
            pool.count = job.capacity - pool.start;
            pool.live = live_before(job.capacity, slot);
        }
        pool.born = 0u;
        pool.is_held = 0u;

        // A pool that stores other fields takes a new range, which `apply_edits` fills.
        var extra = extra_of(slot);
        pool.old_extra = pool.extra;
        if extra.fields_low != pool.extra.fields_low || extra.fields_high != pool.extra.fields_high {
            extra.start = atomicAdd(&state.extra_used, pool.count * extra.width);
            pool.extra = extra;
        }
    }
    if id.x == 0u {
        state.first_new = min(state.first_new, job.capacity);
        state.total = state.first_new;
        atomicStore(&state.balls, 0u);
        atomicStore(&state.longest_reach, 0u);
    }
}

// Ends the lives of the oldest particles of each pool that has more than the budget leaves it.
@compute @workgroup_size(GROUP)
fn evict(@builtin(global_invocation_id) id: vec3u) {
    for (var index = id.x; index < state.first_new; index += stride()) {
        let slot = slot_at(index);
        if takes_part(index, ACTIVE) && state.pools[slot].live - live_before(index, slot) > emission_of(slot).ceiling {
            var p = fetch_plain(index);
            p.lifetime = EVICTED;
            store_plain(index, p);
        }
    }
}

// Numbers the parent particles that the round's pools may emit from.
@compute @workgroup_size(GROUP)
fn list_parents(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    var own = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        let parent = load_ParentLink(emission_of(round_slot(nth)).link).parent_slot;
        state.pools[round_slot(nth)].parents = state.pools[parent].count + state.pools[parent].born;
        own = saturating_add(own, state.pools[round_slot(nth)].parents);
    }
    var sums = scan_group(thread, own);
    for (var nth = part.x; nth < part.y; nth++) {
        let pool = &state.pools[round_slot(nth)];
        pool.parents_start = min(sums.x, job.limit);
        sums.x = saturating_add(sums.x, pool.parents);
        let kept = min(sums.x, job.limit) - pool.parents_start;
        atomicAdd(&pool.overflowed, pool.parents - kept);
        pool.parents = kept;
    }
    if thread == 0u {
        state.items = min(sums.y, job.limit);
    }
}

// Sets a pool's `born`, as far as its own capacity and the budget allow.
fn decide_births(slot: u32) {
    let pool = &state.pools[slot];
    let emission = emission_of(slot);
    let dying = atomicExchange(&pool.dying, 0u);
    var wanted = emission.listed;
    if emission.link != NONE {
        wanted = sum_before(pool.parents_start + pool.parents) - sum_before(pool.parents_start);
    }

    let keep_alive = emission.keep_alive;
    let staying = pool.live - select(0u, min(dying, pool.live), keep_alive.replaces_dying);
    let missing = keep_alive.population - min(keep_alive.population, staying + wanted);
    pool.wait = max(keep_alive.opens, pool.next_wait);
    var ready = pool.next_wait;
    if missing > 0u && pool.wait < keep_alive.closes - 1e-6 {
        let fitting = ceil((keep_alive.closes - pool.wait) / max(keep_alive.spacing, 1e-12) - 1e-4);
        let count = min(missing, u32(min(fitting, 1e9)));
        wanted += count;
        ready = pool.wait + f32(count) * keep_alive.spacing;
    }
    pool.next_wait = max(ready - integration_of(slot).dt, 0.0);

    let room = min(emission.capacity, emission.ceiling) + dying;
    pool.demand = min(wanted, room - min(room, pool.live));
    pool.waiting = select(0u, pool.demand, pool.count + pool.demand > emission.allowance);
    if pool.waiting > 0u {
        // Its spawn events stand still, and so ask for the same births in the next step.
        state.pools[load_ParentLink(emission.link).parent_slot].is_held = 1u;
        return;
    }
    pool.born = pool.demand;
    pool.dropped_in_all += wanted - pool.born;
    pool.first_key = pool.next_key;
    pool.next_key += wanted;
}

// Drops the births of a pool that a buffer has no room for.
fn keep_births(slot: u32, kept: u32) {
    let pool = &state.pools[slot];
    pool.dropped_in_all += pool.born - kept;
    atomicAdd(&pool.overflowed, pool.born - kept);
    pool.born = kept;
}

// The extra rows that a pool's newborn want, as far as an arena has them.
fn extra_rows_of_births(slot: u32) -> u32 {
    let width = state.pools[slot].extra.width;
    return min(state.pools[slot].born, job.extra_rows / max(width, 1u)) * width;
}

// Places the extra rows of a pool's newborn, and drops the births that do not fit.
fn place_extra_rows(slot: u32, start: u32) {
    let pool = &state.pools[slot];
    pool.born_extra_start = min(start, job.extra_rows);
    if pool.extra.width > 0u {
        keep_births(slot, min(pool.born, (job.extra_rows - pool.born_extra_start) / pool.extra.width));
    }
}

// Places each pool's newborn at the end of the arena. Those that do not fit are dropped.
@compute @workgroup_size(GROUP)
fn plan_births(@builtin(local_invocation_index) thread: u32) {
    let part = part_of(thread, job.count);
    let first = state.total;
    let first_extra = atomicLoad(&state.extra_used);
    var own_extra = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        decide_births(round_slot(nth));
        own_extra = saturating_add(own_extra, extra_rows_of_births(round_slot(nth)));
    }
    var extra_sums = scan_group(thread, own_extra) + first_extra;
    var own = 0u;
    for (var nth = part.x; nth < part.y; nth++) {
        let start = extra_sums.x;
        extra_sums.x = saturating_add(start, extra_rows_of_births(round_slot(nth)));
        place_extra_rows(round_slot(nth), start);
        own = saturating_add(own, state.pools[round_slot(nth)].born);
    }
    var sums = scan_group(thread, own) + first;
    storageBarrier();
    for (var nth = part.x; nth < part.y; nth++) {
        let pool = &state.pools[round_slot(nth)];
        pool.born_start = min(sums.x, job.capacity);
        sums.x = saturating_add(sums.x, pool.born);
        keep_births(round_slot(nth), min(sums.x, job.capacity) - pool.born_start);
        pool.born_in_all += pool.born;
    }
    if thread == 0u {
        state.round_start = first;
        atomicStore(&state.extra_used, min(extra_sums.y, job.extra_rows));
        state.total = min(sums.y, job.capacity);
    }
}
