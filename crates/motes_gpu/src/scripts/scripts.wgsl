// Runs a formula's code on a particle. `mod.rs` appends `load_registers` and `store_registers`.

#define_import_path motes_gpu::scripts

#import motes_gpu::constants::{MAX_ARGUMENTS, NONE, REGISTERS}
#import motes_gpu::machine::execute
#import motes_gpu::particle::Particle
#import motes_gpu::pool::{init_of, scripts_address}
#import motes_gpu::random::rng_of
#import motes_gpu::records::{Scripts, load_Script, load_Scripts}
#import motes_gpu::words::load_u32

// The slots that are not in a particle.
struct Around {
    share: f32,
    cycle_time: f32,
    world: array<f32, 6>,
    normal: vec3f,
}

// What the last code has handed to a module.
var<private> arguments: array<f32, MAX_ARGUMENTS>;

fn argument(nth: u32) -> f32 { return arguments[nth % MAX_ARGUMENTS]; }

fn scripts_of(slot: u32) -> Scripts {
    if scripts_address(slot) == NONE {
        return Scripts(NONE, 0u, NONE, NONE, NONE, NONE, 0.0);
    }
    return load_Scripts(scripts_address(slot));
}

// What a particle's mirrors multiply an axis of turning by.
fn turning_signs(mirror: u32) -> vec3f {
    let signs = select(vec3(1.0), vec3(-1.0), (vec3(mirror >> 29u) & vec3(1u, 2u, 4u)) != vec3(0u));
    return signs.yzx * signs.zxy;
}

// The particle's `age` must be in seconds.
fn run_script(address: u32, p: ptr<function, Particle>, around: Around) {
    var registers: array<f32, REGISTERS>;
    load_registers(&registers, *p, around);
    execute(load_Script(address), &registers, rng_of(init_of(p.slot).seed, p.seed));
    store_registers(&registers, p);
}

// Sets a particle's attributes from some others. `words` lists which of those each takes, if any.
fn take_attributes(p: ptr<function, Particle>, first: vec4f, second: vec4f, words: u32) {
    if words == NONE {
        return;
    }
    for (var nth = 0u; nth < 8u; nth++) {
        let word = load_u32(words + nth);
        let taken = vec4(select(select(first, second, word >= 4u)[word % 4u], 0.0, word == NONE));
        p.custom = select(p.custom, taken, vec4(0u, 1u, 2u, 3u) == vec4(nth));
        p.more_custom = select(p.more_custom, taken, vec4(4u, 5u, 6u, 7u) == vec4(nth));
    }
}
