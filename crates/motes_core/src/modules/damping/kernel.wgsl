// Scales the velocity, since an opposing acceleration would not leave exactly zero.
fn damping_update(params: DampingParams, p: ptr<function, Particle>, force: ForceContext) {
    let speed = length(world_velocity(p, force));
    let loss = force.weight * (params.deceleration * force.gain);
    p.velocity *= 1.0 - min(loss / max(speed, 1e-12), 1.0);
}
