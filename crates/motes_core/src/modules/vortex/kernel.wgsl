fn vortex_update(params: VortexParams, p: ptr<function, Particle>, force: ForceContext) {
    let axis = direction(vector(force, params.axis));
    var offset = force.position - vector(force, params.center);
    offset -= axis * dot(offset, axis);
    let outward = direction(offset);
    let acceleration = cross(axis, outward) * number(force, params.strength) - outward * number(force, params.pull);
    accelerate(p, force, acceleration * fade(length(offset), number(force, params.falloff)));
}
