fn wind_update(params: WindParams, p: ptr<function, Particle>, force: ForceContext) {
    accelerate(p, force, params.acceleration);
}
