// Takes away a part of the velocity, since an opposing acceleration would not leave exactly zero.
fn damping_update(params: DampingParams, p: ptr<function, Particle>, force: ForceContext) {
    let mean = mean_velocity(p, force);
    let speed = length(in_world(force, mean));
    let loss = force.weight * (params.deceleration * force.gain);
    p.velocity -= mean * min(loss / max(speed, 1e-12), 1.0);
}
