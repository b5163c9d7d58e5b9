// What the CPU is told about the particles, once in a frame.

fn widen(slot: u32, low: vec3f, high: vec4f) {
    var numbers = array(-low.x, -low.y, -low.z, high.x, high.y, high.z, high.w);
    for (var nth = 0; nth < 7; nth++) {
        if atomicLoad(&state.pools[slot].bounds[nth]) < ordered(numbers[nth]) {
            atomicMax(&state.pools[slot].bounds[nth], ordered(numbers[nth]));
        }
    }
}

@compute @workgroup_size(GROUP)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    for (var first = id.x * SURVEYED; first < state.elders; first += stride() * SURVEYED) {
        let end = min(first + SURVEYED, state.elders);
        for (var index = first; index < end;) {
            let slot = slot_at(index);
            let stop = clamp(state.pools[slot].start + state.pools[slot].count, index + 1u, end);
            var low = vec3(FOREVER);
            var high = vec4(-FOREVER);
            for (; index < stop; index++) {
                let position = vector_in(column(0u, index));
                let rest = column(2u, index);
                low = select(min(low, position), low, has(rest.w, DEAD));
                high = select(max(high, vec4(position, real(rest.x))), high, has(rest.w, DEAD));
            }
            widen(slot, low, high);
        }
    }
}

// Each lamp keeps its particle until that dies, and then takes the youngest. `job.list` has `Lamps`.
@compute @workgroup_size(GROUP)
fn follow_lamps(@builtin(global_invocation_id) id: vec3u) {
    for (var nth = id.x; nth < job.count; nth += stride()) {
        let lamps = load_Lamps(job.list + nth * Lamps_WORDS);
        let pool = &state.pools[lamps.slot];
        let last = lamps.places.start + lamps.places.count;
        var youngest = pool.start + pool.count;
        for (var place = lamps.places.start; place < last; place++) {
            let lamp = state.lamps[place];
            var index = NONE;
            if lamp.kind == LAMP_NOTE && lamp.slot == lamps.slot {
                index = find_key(lamps.slot, lamp.key);
            }
            while index == NONE && youngest > pool.start {
                youngest--;
                var is_free = !has(flags_at(youngest), DEAD);
                for (var other = lamps.places.start; other < last; other++) {
                    is_free = is_free && (state.lamps[other].kind != LAMP_NOTE || state.lamps[other].key != key_at(youngest));
                }
                index = select(NONE, youngest, is_free);
            }
            let a = column(0u, index);
            let b = column(1u, index);
            let c = column(2u, index);
            let kind = select(LAMP_NOTE, 0u, index == NONE);
            state.lamps[place] = Note(kind, lamps.slot, c.z, array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.y));
        }
    }
}
