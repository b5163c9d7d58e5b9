// A soap film: clear in the middle, and coloured by its thickness toward the rim.
fn shade(sprite: Sprite) -> vec4f {
    let at = 2.0 * sprite.uv - 1.0;
    let normal = vec3(at, sqrt(saturate(1.0 - dot(at, at))));
    let grazing = pow(1.0 - normal.z, 2.0);

    let swirl = noise_at(1.6 * normal + vec3(40.0 * sprite.random, 0.5 * sprite.age, 0.0));
    let thickness = 1.5 * swirl + 0.8 * grazing + sprite.life;
    let film = 0.55 + 0.45 * cos(6.2832 * (thickness + vec3(0.0, 0.33, 0.67)));

    let highlight = pow(saturate(dot(normal, normalize(vec3(-0.45, -0.55, 0.7)))), 120.0);
    let alpha = saturate(0.02 + 0.7 * grazing + highlight);
    return vec4(mix(film, vec3(1.0), highlight), alpha * sprite.texel.a) * sprite.color;
}
