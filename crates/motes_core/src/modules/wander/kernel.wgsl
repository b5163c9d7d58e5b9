// Gradient noise from -1 to 1. Each path starts at its own point in a cell.
fn wander_noise(params: WanderParams, path: u32) -> f32 {
    let along = fraction(path) + params.within;
    let cell = params.cell + u32(along >= 1.0);
    let t = along - f32(along >= 1.0);
    let leaving = (fraction(hash(hash(cell) ^ path)) - 0.5) * t;
    let arriving = (fraction(hash(hash(cell + 1u) ^ path)) - 0.5) * (t - 1.0);
    return 4.0 * mix(leaving, arriving, t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
}

// Where a particle's path is at the end of the step.
fn wander_target(params: WanderParams, p: ptr<function, Particle>, force: ForceContext) -> vec3f {
    return p.home + vector(force, params.extent) * params.scale * vec3(
        wander_noise(params, particle_random(p, force, WANDER, 0u)),
        wander_noise(params, particle_random(p, force, WANDER, 1u)),
        wander_noise(params, particle_random(p, force, WANDER, 2u)),
    );
}

fn wander_init(params: WanderParams, p: ptr<function, Particle>, force: ForceContext) {
    p.home = p.position;
    p.position = wander_target(params, p, force);
}

fn wander_update(params: WanderParams, p: ptr<function, Particle>, force: ForceContext) {
    let velocity = (wander_target(params, p, force) - p.position) / params.dt;
    p.velocity = select(p.velocity, velocity, vector(force, params.extent) > vec3(0.0));
}
