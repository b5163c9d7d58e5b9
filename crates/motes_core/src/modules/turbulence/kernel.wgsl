fn turbulence_update(params: NoiseField, p: ptr<function, Particle>, force: ForceContext) {
    var origins = params.origins;
    var sum = vec3(0.0);
    for (var octave = 0u; octave < params.octaves; octave++) {
        let doubling = f32(1u << octave);
        let at = force.position * (params.frequency * doubling) + origins[octave];
        let low = vec3u(floor(at) - floor(floor(at) / f32(NOISE_SIDE)) * f32(NOISE_SIDE));
        for (var nth = 0u; nth < 8u; nth++) {
            let cell = (low + corner_of(nth)) % NOISE_SIDE;
            let value = table_vector(force, (cell.z * NOISE_SIDE + cell.y) * NOISE_SIDE + cell.x);
            sum += value * (corner_weight(nth, at - floor(at)) / doubling);
        }
    }
    accelerate(p, force, sum * (params.axes * params.strength));
}
