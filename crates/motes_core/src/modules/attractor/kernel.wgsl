fn attractor_update(params: AttractorParams, p: ptr<function, Particle>, force: ForceContext) {
    let offset = force.position - params.center;
    accelerate(p, force, direction(offset) * -params.strength * fade(length(offset), params.falloff));
}
