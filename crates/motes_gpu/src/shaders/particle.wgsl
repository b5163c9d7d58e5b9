// How a particle is laid out: up to eight rows, one in each column of the arena.

#define_import_path motes_gpu::particle

#import motes_gpu::bindings::{job, particles, real, row, row_with, vector_in}
#import motes_gpu::constants::{
    COLLIDED, COLUMNS_SHIFT, DEAD, HOMED, NEWBORN, SLOT_MASK, TRACKED, WITH_DETAIL, WITH_HIT,
    WITH_HOME, WITH_PATH,
}
#import motes_gpu::math::pack_direction
#import motes_gpu::pool::integration_of

struct Particle {
    position: vec3f,
    // Until it is first aged, a newborn has here the fraction of the step that it lives through.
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
    // What its random values are derived from. It is its key, unless it has a parent or a burst.
    particle_seed: u32,
    // The ribbon that it is part of.
    strand: u32,
    previous: vec3f,
    travelled: f32,
    // The point that it wanders about. A ball that does not wander keeps its number in the last step here.
    home: vec3f,
    // The emitter's +y at its birth, as `pack_direction` has it.
    up: u32,
    hit: Hit,
}

struct Hit {
    position: vec3f,
    // As `pack_direction` has it.
    normal: u32,
    // The velocity, mirrored in the surface.
    leaving: vec3f,
    // The collider's address in `parameters`.
    collider: u32,
}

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
    p.flags = c.w & (NEWBORN | DEAD | COLLIDED | TRACKED | HOMED);
    p.particle_seed = p.key;
    p.up = pack_direction(vec3(0.0, 1.0, 0.0));
    if most >= WITH_DETAIL && columns >= WITH_DETAIL {
        let d = column(3u, index);
        p.rotation = real(d.x);
        p.spin = real(d.y);
        p.particle_seed = d.z;
        p.strand = d.w;
    }
    if most >= WITH_PATH && columns >= WITH_PATH {
        let e = column(4u, index);
        p.previous = vector_in(e);
        p.travelled = real(e.w);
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
        vec4(bitcast<vec2u>(vec2(p.rotation, p.spin)), p.particle_seed, p.strand),
        row(p.previous, p.travelled),
        row_with(p.home, p.up),
        row_with(p.hit.position, p.hit.normal),
        row_with(p.hit.leaving, p.hit.collider),
    );
}

fn store(index: u32, p: Particle) {
    let columns = integration_of(p.slot).flags >> COLUMNS_SHIFT;
    var rows = rows_of(p, columns);
    for (var nth = 0u; nth < columns; nth++) {
        particles[nth * job.capacity + index] = rows[nth];
    }
}
