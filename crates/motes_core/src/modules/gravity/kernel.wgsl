fn gravity_update(params: GravityParams, p: ptr<function, Particle>, force: ForceContext) {
    accelerate(p, force, vector(force, params.acceleration));
}
