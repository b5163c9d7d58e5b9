fn orbit_update(params: OrbitParams, p: ptr<function, Particle>, force: ForceContext) {
    let axis = direction(vector(force, params.axis));
    let offset = force.position - vector(force, params.center) - params.shift * (1.0 - force.step.share);
    let across = offset - axis * dot(offset, axis);
    let widening = direction(across) * max(number(force, params.outward) * seconds(force), -length(across));
    let turns = number(force, params.rate) * seconds(force);
    let arm = across + widening;
    let half = sin_turns(0.5 * turns);
    let swing = cross(axis, arm) * sin_turns(turns) - arm * (half * half * 2.0);
    carry(p, force, widening + swing + params.shift * force.step.share);
}
