fn vortex_update(params: VortexParams, p: ptr<function, Particle>, force: ForceContext) {
    var offset = force.position - params.center;
    offset -= params.axis * dot(offset, params.axis);
    let outward = direction(offset);
    let acceleration = cross(params.axis, outward) * params.strength - outward * params.pull;
    accelerate(p, force, acceleration * fade(length(offset), params.falloff));
}
