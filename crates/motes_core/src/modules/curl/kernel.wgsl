fn curl_update(params: NoiseField, p: ptr<function, Particle>, force: ForceContext) {
    turbulence_update(params, p, force);
}
