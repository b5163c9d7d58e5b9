fn ripple_update(params: RippleParams, p: ptr<function, Particle>, force: ForceContext) {
    let offset = force.position - params.center;
    let off_crest = (length(offset) - params.crest) / params.width;
    let bump = max(1.0 - off_crest * off_crest, 0.0);
    accelerate(p, force, direction(offset) * bump * bump * params.strength);
}
