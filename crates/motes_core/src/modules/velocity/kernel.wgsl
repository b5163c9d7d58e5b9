fn velocity_update(params: VelocityParams, p: ptr<function, Particle>, force: ForceContext) {
    let own = vec4(number(force, params.x), number(force, params.y), number(force, params.z), 0.0);
    carry(p, force, params.to_world * own * seconds(force));
}
