fn ripple_update(params: RippleParams, p: ptr<function, Particle>, force: ForceContext) {
    let offset = force.position - vector(force, params.center);
    let off_crest = (length(offset) - params.crest) / number(force, params.width);
    let bump = max(1.0 - off_crest * off_crest, 0.0);
    accelerate(p, force, direction(offset) * bump * bump * number(force, params.strength));
}
