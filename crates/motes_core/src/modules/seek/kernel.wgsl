fn seek_update(params: SeekParams, p: ptr<function, Particle>, force: ForceContext) {
    let way = vector(force, params.center) - force.position;
    let speed = number(force, params.speed);
    let slowing = max(number(force, params.slowing), speed * force.step.dt) + 1e-12;
    let wanted = direction(way) * min(speed, speed * length(way) / slowing) + params.center_velocity;
    let since_delay = age_of(*p) + force.step.dt - number(force, params.delay);
    let amount = decayed(number(force, params.rate) * force.weight * clamp(since_delay, 0.0, force.step.dt));
    p.velocity += in_pool(force, (wanted - in_world(force, p.velocity)) * amount);
}
