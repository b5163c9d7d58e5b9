//! An emitter built in code, with no file. It circles, and leaves its particles behind.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_motes::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::srgb_u8(8, 10, 20)))
        .add_systems(Startup, setup)
        .add_systems(Update, circle)
        .run();
}

fn setup(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 3.0, 8.0).looking_at(Vec3::Y * 0.5, Vec3::Y);
    commands.spawn((Camera3d::default(), Bloom::NATURAL, eye));
    commands.spawn((
        Emitter {
            rate: 4000.0,
            shape: shape::Sphere { radius: 0.08, ..default() }.into(),
            speed: (0.0..0.3).into(),
            lifetime: (1.0..2.5).into(),
            size: (0.03..0.1).into(),
            color_over_life: [
                (0.0, Color::srgb(0.6, 1.0, 0.9)),
                (0.4, Color::srgb(0.1, 0.5, 1.0)),
                (1.0, Color::srgba(0.6, 0.1, 1.0, 0.0)),
            ]
            .into(),
            forces: vec![
                Force::Curl(force::Noise { strength: 2.0, ..default() }),
                force::Gravity { acceleration: Vec3::Y * 0.8 }.into(),
                force::Drag { rate: 1.5 }.into(),
            ],
            ..default()
        },
        Billboard { blend: Blend::Add, brightness: 5.0, ..default() },
    ));
}

fn circle(mut emitter: Single<&mut Transform, With<Emitter>>, time: Res<Time>) {
    let angle = 2.0 * time.elapsed_secs();
    emitter.translation = vec3(2.5 * angle.cos(), 0.5 * (2.0 * angle).sin(), 2.5 * angle.sin());
}
