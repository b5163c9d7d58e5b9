fn curl_update(params: TurbulenceParams, p: ptr<function, Particle>, force: ForceContext) {
    turbulence_update(params, p, force);
}
