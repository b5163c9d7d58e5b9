// Threads of light that wind about a bright core, and fray with age.
fn shade(sprite: Sprite) -> vec4f {
    let across = 2.0 * sprite.uv.y - 1.0;
    // Noise that is fixed in the world stays where the missile left it.
    let place = sprite.position * 2.2 + vec3(0.0, 0.0, 0.8 * sprite.time);
    let broad = noise_at(place) - 0.5;
    let fine = noise_at(2.7 * place + 11.0) - 0.5;

    let fray = 0.35 + 1.5 * sqrt(sprite.life);
    let first = across + fray * (broad + 0.35 * fine);
    let second = across - fray * (0.8 * broad - 0.5 * fine);
    let threads = exp(-16.0 * abs(first)) + 0.7 * exp(-22.0 * abs(second));
    let core = exp(-7.0 * across * across) * (0.1 + pow(1.0 - saturate(sprite.life), 9.0));
    let edge = smoothstep(0.0, 0.45, 1.0 - abs(across));

    let light = (threads + core * (1.0 + fine)) * edge;
    return vec4(sprite.color.rgb * light, sprite.color.a);
}
