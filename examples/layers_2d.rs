//! Effects among sprites in 2D. Each is drawn at its z, like a sprite: the snow falls both behind
//! the house and in front of it, and the smoke comes out from behind the chimney.

use bevy::prelude::*;
use bevy_motes::{Value3, prelude::*};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.07, 0.1, 0.2)))
        .add_systems(Startup, (build_house, add_effects))
        .run();
}

fn build_house(mut commands: Commands) {
    commands.spawn(Camera2d);
    let (snow, wall) = (Color::srgb(0.75, 0.8, 0.92), Color::srgb(0.42, 0.2, 0.16));
    for (color, size, place) in [
        (snow, vec2(4000.0, 400.0), vec3(0.0, -420.0, 0.0)),
        (wall.darker(0.03), vec2(50.0, 90.0), vec3(110.0, 45.0, 2.0)),
        (wall, vec2(380.0, 220.0), vec3(0.0, -125.0, 3.0)),
        (snow, vec2(430.0, 34.0), vec3(0.0, -5.0, 4.0)),
        (Color::srgb(1.0, 0.8, 0.4), vec2(90.0, 80.0), vec3(-80.0, -110.0, 4.0)),
        (wall.darker(0.04), vec2(70.0, 140.0), vec3(90.0, -165.0, 4.0)),
    ] {
        commands.spawn((Sprite::from_color(color, size), Transform::from_translation(place)));
    }
}

fn add_effects(mut commands: Commands) {
    // In 2D a unit is a pixel, so sizes and speeds are large.
    for (z, size, speed, rate) in [(1.0, 5.0, 50.0, 90.0), (5.0, 13.0, 110.0, 22.0)] {
        let eddies =
            force::Noise { strength: 0.4 * speed, size: 200.0, axes: Vec3::X, ..default() };
        commands.spawn((
            Emitter {
                rate,
                shape: shape::Line { from: Vec3::X * -900.0, to: Vec3::X * 900.0, ..default() }
                    .into(),
                speed: (-1.2 * speed..-0.8 * speed).into(),
                lifetime: (1000.0 / speed).into(),
                size: (0.6 * size..1.4 * size).into(),
                forces: vec![Force::Turbulence(eddies)],
                ..default()
            },
            Billboard::default(),
            Transform::from_xyz(0.0, 400.0, z),
            Playback::default().starting_at(20.0),
        ));
    }
    commands.spawn((
        Emitter {
            rate: 9.0,
            velocity: Value3::new(-6.0..6.0, 45.0..60.0, 0.0),
            lifetime: 6.0.into(),
            size: (170.0..230.0).into(),
            size_over_life: OverLife::linear(0.22, 1.0),
            color_over_life: OverLife::linear(
                Color::WHITE.with_alpha(0.3),
                Color::WHITE.with_alpha(0.0),
            ),
            rotation: (0.0..360.0).into(),
            spin: (-20.0..20.0).into(),
            forces: vec![force::Wind { x: 14.0, gust: 0.6, ..default() }.into()],
            ..default()
        },
        Billboard { shape: SpriteShape::Smoke, ..default() },
        Transform::from_xyz(110.0, 60.0, 1.5),
        Playback::default().starting_at(6.0),
    ));
}
