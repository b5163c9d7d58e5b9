fn damping_update(params: DampingParams, p: ptr<function, Particle>, force: ForceContext) {
    brake(p, force, force.weight * (number(force, params.deceleration) * force.gain));
}
