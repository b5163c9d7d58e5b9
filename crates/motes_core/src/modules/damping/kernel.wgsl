// Takes away a part of the velocity, since an opposing acceleration would not leave exactly zero.
fn damping_update(params: DampingParams, p: ptr<function, Particle>, force: ForceContext) {
    let speed = length(in_world(force, p.velocity));
    let loss = force.weight * (params.deceleration * force.gain);
    p.velocity -= p.velocity * min(loss / max(speed, 1e-12), 1.0);
}
