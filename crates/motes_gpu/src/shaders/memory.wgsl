// The bindings that every kernel shares, and how particles are kept. `layout/` declares the
// records, with a `load_` function for each, and the constants.

@group(0) @binding(0) var<uniform> job: Job;
// What the CPU says about this step. It starts with a `Pool` for each slot.
@group(0) @binding(1) var<storage, read> orders: array<u32>;
// Noise, vector fields, cells and triangles.
@group(0) @binding(2) var<storage, read> tables: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> state: State;
// Every pool's particles, by slot and then by birth, with no gaps. Those that died in the last step
// are still there. This step's newborn follow them all.
@group(0) @binding(4) var<storage, read_write> particles: array<vec4u>;
// A bit for each of the dead. See `ranks.wgsl`.
@group(0) @binding(5) var<storage, read_write> marks: array<u32>;
// The next step's particles and marks, or else the instances to draw.
@group(0) @binding(6) var<storage, read_write> output: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> next_marks: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> scratch: array<vec4u>;

// `report.rs` reads these three.
struct State {
    // The particles that came from the last step, and those with this step's newborn.
    elders: u32,
    total: u32,
    // Where the newborn of this round start.
    round_start: u32,
    // How many things the next kernels work on.
    items: u32,
    next_elders: u32,
    balls: atomic<u32>,
    longest_reach: atomic<u32>,
    note_count: atomic<u32>,
    notes: array<Note, MAX_NOTES>,
    lamps: array<Note, MAX_LAMPS>,
    pools: array<Census>,
}

struct Note {
    kind: u32,
    slot: u32,
    key: u32,
    words: array<u32, 9>,
}

struct Census {
    // Its elders, the dead included.
    start: u32,
    count: u32,
    live: u32,
    born_start: u32,
    born: u32,
    next_start: u32,
    hosts_start: u32,
    hosts: u32,
    first_key: u32,
    next_key: u32,
    // Seconds into this step, and into the next, before `keep_alive` may give birth.
    wait: f32,
    next_wait: f32,
    dying: atomic<u32>,
    born_in_all: u32,
    dropped_in_all: u32,
    // The greatest -x, -y, -z, x, y, z and size, as `ordered` has them.
    bounds: array<atomic<u32>, 7>,
}

fn load_u32(at: u32) -> u32 { return orders[at]; }
fn load_bool(at: u32) -> bool { return orders[at] != 0u; }
fn load_f32(at: u32) -> f32 { return bitcast<f32>(orders[at]); }
fn load_vec3f(at: u32) -> vec3f { return vec3(load_f32(at), load_f32(at + 1u), load_f32(at + 2u)); }
fn load_vec4f(at: u32) -> vec4f { return vec4(load_vec3f(at), load_f32(at + 3u)); }

fn flow_of(slot: u32) -> Flow { return load_Flow(slot * Pool_WORDS + Pool_flow); }
fn travel_of(slot: u32) -> Travel { return load_Travel(slot * Pool_WORDS + Pool_travel); }
fn forces_of(slot: u32) -> Forces { return load_Forces(slot * Pool_WORDS + Pool_forces); }
fn rules_of(slot: u32) -> Rules { return load_Rules(slot * Pool_WORDS + Pool_rules); }
fn supply_of(slot: u32) -> Supply { return load_Supply(slot * Pool_WORDS + Pool_supply); }
fn nature_of(slot: u32) -> Nature { return load_Nature(slot * Pool_WORDS + Pool_nature); }

fn has(flags: u32, wanted: u32) -> bool { return (flags & wanted) != 0u; }

// A kernel's threads stride through their items, so the CPU need only guess how many there are.
fn stride() -> u32 { return job.threads; }

struct Particle {
    position: vec3f,
    // A newborn's is its share of the step.
    age: f32,
    velocity: vec3f,
    lifetime: f32,
    size: f32,
    color: u32,
    key: u32,
    slot: u32,
    flags: u32,
    // The rest are kept only by pools with that many columns.
    rotation: f32,
    spin: f32,
    lineage: u32,
    strand: u32,
    previous: vec3f,
    flown: f32,
    // What it wanders about, or else a ball's number in the last step.
    home: vec3f,
    // The emitter's +y at its birth, packed.
    up: u32,
    hit: Hit,
}

struct Hit {
    position: vec3f,
    // Packed.
    normal: u32,
    leaving: vec3f,
    // Its address in `orders`.
    obstacle: u32,
}

fn row(vector: vec3f, last: f32) -> vec4u { return bitcast<vec4u>(vec4(vector, last)); }
fn row_with(vector: vec3f, last: u32) -> vec4u { return vec4(bitcast<vec3u>(vector), last); }
fn vector_in(row: vec4u) -> vec3f { return bitcast<vec3f>(row.xyz); }
fn real(word: u32) -> f32 { return bitcast<f32>(word); }

fn column(nth: u32, index: u32) -> vec4u { return particles[nth * job.capacity + index]; }
fn key_at(index: u32) -> u32 { return column(2u, index).z; }
fn slot_at(index: u32) -> u32 { return column(2u, index).w & SLOT_MASK; }
fn flags_at(index: u32) -> u32 { return column(2u, index).w; }

// Reads at most `most` columns. What the particle lacks has its default.
fn fetch(index: u32, most: u32) -> Particle {
    let a = column(0u, index);
    let b = column(1u, index);
    let c = column(2u, index);
    let columns = c.w >> COLUMNS_SHIFT;
    var p = Particle();
    p.position = vector_in(a);
    p.age = real(a.w);
    p.velocity = vector_in(b);
    p.lifetime = real(b.w);
    p.size = real(c.x);
    p.color = c.y;
    p.key = c.z;
    p.slot = c.w & SLOT_MASK;
    p.flags = c.w & (NEWBORN | DEAD | STRUCK | TRACKED | HOMED);
    p.lineage = p.key;
    p.up = pack_direction(vec3(0.0, 1.0, 0.0));
    if most >= WITH_DETAIL && columns >= WITH_DETAIL {
        let d = column(3u, index);
        p.rotation = real(d.x);
        p.spin = real(d.y);
        p.lineage = d.z;
        p.strand = d.w;
    }
    if most >= WITH_PATH && columns >= WITH_PATH {
        let e = column(4u, index);
        p.previous = vector_in(e);
        p.flown = real(e.w);
    }
    if most >= WITH_HOME && columns >= WITH_HOME {
        let f = column(5u, index);
        p.home = vector_in(f);
        p.up = f.w;
    }
    if most >= WITH_HIT && columns >= WITH_HIT {
        let g = column(6u, index);
        let h = column(7u, index);
        p.hit = Hit(vector_in(g), g.w, vector_in(h), h.w);
    }
    return p;
}

fn rows_of(p: Particle, columns: u32) -> array<vec4u, 8> {
    return array(
        row(p.position, p.age),
        row(p.velocity, p.lifetime),
        vec4(bitcast<u32>(p.size), p.color, p.key, p.slot | p.flags | (columns << COLUMNS_SHIFT)),
        vec4(bitcast<vec2u>(vec2(p.rotation, p.spin)), p.lineage, p.strand),
        row(p.previous, p.flown),
        row_with(p.home, p.up),
        row_with(p.hit.position, p.hit.normal),
        row_with(p.hit.leaving, p.hit.obstacle),
    );
}

fn store(index: u32, p: Particle) {
    let columns = flow_of(p.slot).flags >> COLUMNS_SHIFT;
    var rows = rows_of(p, columns);
    for (var nth = 0u; nth < columns; nth++) {
        particles[nth * job.capacity + index] = rows[nth];
    }
}

// Whether a particle is of the pool that has its slot now.
fn belongs(index: u32, slot: u32) -> bool {
    let known = slot < job.slots;
    return known && (index >= state.elders || index - state.pools[slot].start < state.pools[slot].count);
}

// Whether a particle takes this step, in a pool with any of the `wanted` flags.
fn takes_part(index: u32, wanted: u32) -> bool {
    let slot = slot_at(index);
    let flags = flow_of(slot).flags;
    return belongs(index, slot) && !has(flags_at(index), DEAD) && has(flags, ACTIVE) && has(flags, wanted);
}

// The part of the step that a particle lives through.
fn share_of(p: Particle) -> f32 { return select(1.0, p.age, has(p.flags, NEWBORN)); }

// The index of a pool's particle with this key, or `NONE`. Keys rise, though they may wrap.
fn find_key(slot: u32, key: u32) -> u32 {
    var low = state.pools[slot].start;
    var high = low + state.pools[slot].count;
    let oldest = key_at(low);
    while low < high {
        let middle = (low + high) / 2u;
        let found = key_at(middle);
        if found == key {
            return select(middle, NONE, has(flags_at(middle), DEAD));
        } else if found - oldest < key - oldest {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return NONE;
}

// Leaves a hit or a death for the CPU, if there is room. `obstacle` is an address, or `NONE`.
fn leave_note(kind: u32, p: Particle, position: vec3f, normal: vec3f, speed: f32, obstacle: u32) {
    let nth = atomicAdd(&state.note_count, 1u);
    if nth < MAX_NOTES {
        let a = row(position, speed);
        let b = bitcast<vec3u>(normal);
        let solid = load_Obstacle(obstacle);
        let id = select(vec2(solid.id_low, solid.id_high), vec2(0u), obstacle == NONE);
        state.notes[nth] = Note(kind, p.slot, p.key, array(a.x, a.y, a.z, a.w, b.x, b.y, b.z, id.x, id.y));
    }
}
