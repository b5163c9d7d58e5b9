fn wind_update(params: WindParams, p: ptr<function, Particle>, force: ForceContext) {
    let own = vec3(number(force, params.x), number(force, params.y), number(force, params.z));
    let acceleration = select(own, params.axes * vec4(own, 0.0), params.is_local);
    accelerate(p, force, acceleration * (number(force, params.gust) * params.gusting + 1.0));
}
