fn speed_limit_update(params: SpeedLimitParams, p: ptr<function, Particle>, force: ForceContext) {
    let speed = length(in_world(force, p.velocity));
    let excess = max(speed - number(force, params.speed), 0.0);
    let lost = excess * decayed(number(force, params.rate) * force.weight * force.step.dt);
    p.velocity -= p.velocity * (lost / (speed + 1e-12));
}
