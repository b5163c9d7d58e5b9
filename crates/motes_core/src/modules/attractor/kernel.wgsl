fn attractor_update(params: AttractorParams, p: ptr<function, Particle>, force: ForceContext) {
    let way = vector(force, params.center) - force.position;
    let strength = fade(length(way), number(force, params.falloff)) * number(force, params.strength);
    accelerate(p, force, direction(way) * strength);
}
