// Works out what is read back once in a frame: the bounds, and the particles that carry lights.

#import motes_gpu::bindings::{ParticleEvent, has, job, row, state, stride}
#import motes_gpu::constants::{DEAD, FOREVER, GROUP, LIGHT_EVENT, MEASURED_PER_THREAD, NONE}
#import motes_gpu::math::ordered
#import motes_gpu::particle::{fetch_plain, flags_at, key_at, slot_at}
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
            let light = state.lights[place];
            var index = NONE;
            if light.kind == LIGHT_EVENT && light.slot == lights.slot {
                index = find_key(lights.slot, light.key);
            }
            while index == NONE && youngest > pool.start {
                youngest--;
                var is_free = !has(flags_at(youngest), DEAD);
                for (var other = lights.places.start; other < last; other++) {
                    is_free = is_free && (state.lights[other].kind != LIGHT_EVENT || state.lights[other].key != key_at(youngest));
                }
                index = select(NONE, youngest, is_free);
            }
            let p = fetch_plain(index);
            let a = row(p.position, p.age);
            let b = row(p.velocity, p.lifetime);
            let kind = select(LIGHT_EVENT, 0u, index == NONE);
            state.lights[place] = ParticleEvent(kind, lights.slot, p.key, array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, p.color));
        }
    }
}
