// Works out what is read back once in a frame: the bounds, and the report. That is bound as `output`,
// and has the particles that carry lights, and then some of the queue's hits and deaths.

#import motes_gpu::bindings::{has, job, output, row, scratch, state, stride}
#import motes_gpu::constants::{DEAD, FOREVER, GROUP, LIGHT_EVENT, MEASURED_PER_THREAD, NONE}
#import motes_gpu::events::{EVENT_ROWS, KIND_BITS, event_at}
#import motes_gpu::math::{ordered, shaded_color}
#import motes_gpu::particle::{fetch, fetch_plain, flags_at, key_at, slot_at}
#import motes_gpu::query::find_key
#import motes_gpu::records::{Lights_WORDS, load_Lights}

fn grow_bounds(slot: u32, low: vec3f, high: vec4f) {
    var numbers = array(-low.x, -low.y, -low.z, high.x, high.y, high.z, high.w);
    for (var nth = 0; nth < 7; nth++) {
        if atomicLoad(&state.pools[slot].bounds[nth]) < ordered(numbers[nth]) {
            atomicMax(&state.pools[slot].bounds[nth], ordered(numbers[nth]));
        }
    }
}

// Finds each pool's bounds and its largest size.
@compute @workgroup_size(GROUP)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    for (var first = id.x * MEASURED_PER_THREAD; first < state.first_new; first += stride() * MEASURED_PER_THREAD) {
        let end = min(first + MEASURED_PER_THREAD, state.first_new);
        for (var index = first; index < end;) {
            let slot = slot_at(index);
            let stop = clamp(state.pools[slot].start + state.pools[slot].count, index + 1u, end);
            var low = vec3(FOREVER);
            var high = vec4(-FOREVER);
            for (; index < stop; index++) {
                let p = fetch_plain(index);
                low = select(min(low, p.position), low, has(p.flags, DEAD));
                high = select(max(high, vec4(p.position, p.size)), high, has(p.flags, DEAD));
            }
            grow_bounds(slot, low, high);
        }
    }
}

// Each light keeps its particle until that dies, and then takes the youngest that has none.
// `job.list` has a `Lights` for each pool that has any.
@compute @workgroup_size(GROUP)
fn follow_lights(@builtin(global_invocation_id) id: vec3u) {
    for (var nth = id.x; nth < job.count; nth += stride()) {
        let lights = load_Lights(job.list + nth * Lights_WORDS);
        let pool = &state.pools[lights.slot];
        let last = lights.places.start + lights.places.count;
        var youngest = pool.start + pool.count;
        for (var place = lights.places.start; place < last; place++) {
            // Its kind, its slot and its particle's key.
            let light = output[place * EVENT_ROWS];
            var index = NONE;
            if light.x == LIGHT_EVENT && light.y == lights.slot {
                index = find_key(lights.slot, light.z);
            }
            while index == NONE && youngest > pool.start {
                youngest--;
                var is_free = !has(flags_at(youngest), DEAD);
                for (var other = lights.places.start; other < last; other++) {
                    is_free = is_free && any(output[other * EVENT_ROWS].xyz != vec3(LIGHT_EVENT, lights.slot, key_at(youngest)));
                }
                index = select(NONE, youngest, is_free);
            }
            let p = fetch(index);
            let at = place * EVENT_ROWS;
            output[at] = vec4(select(LIGHT_EVENT, 0u, index == NONE), lights.slot, p.key, shaded_color(p.color, p.shade, p.hue));
            output[at + 1u] = row(p.position, p.age);
            output[at + 2u] = row(p.velocity, p.lifetime);
        }
    }
}

// Moves the oldest of the queue's events, up to `job.limit`, to the report from its place `job.base`.
@compute @workgroup_size(GROUP)
fn take_events(@builtin(local_invocation_index) thread: u32) {
    let first = state.events_taken;
    let queued = atomicLoad(&state.events_pushed) - first;
    let count = min(queued, job.limit);
    for (var nth = thread; nth < count; nth += GROUP) {
        let at = event_at(first + nth);
        let to = (job.base + nth) * EVENT_ROWS;
        let head = scratch[at];
        let pool = &state.pools[head.y];
        var kind = head.x ^ (pool.generation << KIND_BITS);
        if (kind >> KIND_BITS) != 0u {
            kind = 0u;
        }
        atomicSub(&pool.unreported, min(kind, 1u));
        output[to] = vec4(kind, head.yzw);
        for (var later = 1u; later < EVENT_ROWS; later++) {
            output[to + later] = scratch[at + later];
        }
    }
    storageBarrier();
    if thread == 0u {
        // There is no queue once every pool that reports has gone.
        state.events_taken = first + select(count, queued, job.event_capacity == 0u);
        state.events_reported = count;
    }
}
