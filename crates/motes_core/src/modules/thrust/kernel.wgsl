fn thrust_update(params: ThrustParams, p: ptr<function, Particle>, force: ForceContext) {
    let acceleration = number(force, params.acceleration);
    let ahead = direction(in_world(force, 0.5 * (force.step.start_velocity + p.velocity)));
    accelerate(p, force, ahead * max(acceleration, 0.0));
    brake(p, force, force.weight * max(-acceleration, 0.0) * force.gain);
}
