fn radial_update(params: RadialParams, p: ptr<function, Particle>, force: ForceContext) {
    let offset = force.position - vector(force, params.center);
    carry(p, force, direction(offset) * max(number(force, params.speed) * seconds(force), -length(offset)));
}
