fn steer_update(params: SteerParams, p: ptr<function, Particle>, force: ForceContext) {
    let wanted = direction(turbulence_noise(params.field, force, force.position / number(force, params.size)));
    let velocity = in_world(force, p.velocity);
    let ahead = direction(velocity);
    let turned = direction(mix(ahead, wanted, decayed(number(force, params.rate) * force.weight * force.step.dt)));
    p.velocity += in_pool(force, (turned - ahead) * length(velocity));
}
