// The noise of a force's table at a place.
fn turbulence_noise(field: NoiseField, force: ForceContext, place: vec3f) -> vec3f {
    var origins = field.origins;
    var sum = vec3(0.0);
    for (var octave = 0u; octave < field.octaves; octave++) {
        let doubling = f32(1u << octave);
        let at = place * (field.frequency * doubling) + origins[octave];
        let low = vec3u(floor(at) - floor(floor(at) / f32(NOISE_SIDE)) * f32(NOISE_SIDE));
        for (var nth = 0u; nth < 8u; nth++) {
            let cell = (low + corner_of(nth)) % NOISE_SIDE;
            let value = table_vector(force, (cell.z * NOISE_SIDE + cell.y) * NOISE_SIDE + cell.x);
            sum += value * (corner_weight(nth, at - floor(at)) / doubling);
        }
    }
    return sum * (field.axes * field.strength);
}

fn turbulence_update(params: TurbulenceParams, p: ptr<function, Particle>, force: ForceContext) {
    let noise = turbulence_noise(params.field, force, force.position / number(force, params.size));
    accelerate(p, force, noise * vector(force, params.axes) * number(force, params.strength));
}
