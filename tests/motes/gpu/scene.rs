//! Each particle finds its own colliders and force fields among many.

use bevy_motes::{FallbackReason, FieldShape, MotesLayers, force::Wind};

use super::*;

#[test]
fn each_of_many_emitters_meets_what_is_near_it_and_on_its_layers() {
    let mut studio = Studio::new();
    let text =
        "(emitters: [(bursts: [1], lifetime: 9, size: 0, velocity: (y: -4), collision: Stick)],
        force_fields: [(force: Wind(z: 8), shape: Sphere(3))])";
    let cases: Vec<_> = (0..60u8)
        .map(|nth| {
            let place = 10.0 * vec3((nth % 8).into(), (nth % 3).into(), (nth / 8).into());
            let (push, depth) = (f32::from(nth) / 10.0, 0.2 + f32::from(nth) / 100.0);
            let field = ForceField::new(Wind { x: push, ..default() });
            let field = field.within(FieldShape::Sphere(3.0), 0.0);
            let slab = ParticleCollider::new(ColliderShape::Box(vec3(3.0, 0.1, 3.0)));
            let at = |below: f32| Transform::from_translation(place - Vec3::Y * below);
            studio.spawn((field.clone(), at(0.0)));
            studio.spawn((slab.clone(), at(depth + 0.05)));
            studio.spawn((field, slab, at(0.1), MotesLayers::layer(4)));
            let effect = studio.play_on(Backend::Gpu, text);
            studio.change(effect, at(0.0));
            let time = depth / 4.0;
            (effect, place + vec3(0.5 * push * time * time, -depth, 4.0 * time * time))
        })
        .collect();
    studio.start();
    studio.run(0.3);
    for (effect, expected) in cases {
        near3(places(&studio.read_one(effect))[0], expected, 1e-3);
    }
}

#[test]
fn a_boulder_among_pebbles_is_left_to_the_cpu() {
    let mut studio = Studio::new();
    let ball = "collision: (mutual: true), lifetime: 9";
    let [mixed, alike] = [0.8, 0.3].map(|size| {
        let text = format!(
            "(emitters: [({ball}, bursts: [400], size: 0.1), ({ball}, bursts: [1], size: {size})])"
        );
        studio.play_on(Backend::Gpu, &text)
    });
    studio.start();
    assert_eq!(studio.status(mixed).fallback(), Some(FallbackReason::MixedBalls));
    assert_eq!(studio.status(alike).fallback(), None);
}
