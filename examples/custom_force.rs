//! A force of your own, as a system between two stages: particles ride the Lorenz attractor.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_motes::{BirthColor, prelude::*};

/// Marks the emitters that the force acts on.
#[derive(Component)]
struct Lorenz {
    /// How quickly particles take on the flow's velocity, per second.
    grip: f32,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Startup, setup)
        .add_systems(MotesStep, lorenz.after(MotesSystems::Force).before(MotesSystems::Integrate))
        .run();
}

fn setup(mut commands: Commands) {
    let eye = Transform::from_xyz(45.0, -55.0, 30.0).looking_at(Vec3::Z * 25.0, Vec3::Z);
    commands.spawn((Camera3d::default(), Bloom::NATURAL, eye));
    commands.spawn((
        Lorenz { grip: 60.0 },
        Emitter {
            rate: 3000.0,
            shape: shape::Sphere { radius: 12.0, ..default() }.into(),
            lifetime: 20.0.into(),
            size: 0.35.into(),
            color: BirthColor::Between(vec![
                Color::srgb(1.0, 0.5, 0.1),
                Color::srgb(0.9, 0.1, 0.5),
            ]),
            color_over_life: [(0.05, Color::NONE), (0.15, Color::WHITE), (1.0, Color::NONE)].into(),
            ..default()
        },
        Billboard { blend: Blend::Add, brightness: 3.0, ..default() },
        Transform::from_xyz(0.0, 0.0, 20.0),
    ));
}

fn lorenz(mut pools: Query<(&mut Particles, &PoolStep, &Lorenz)>) {
    for (mut pool, step, lorenz) in &mut pools {
        // Each pool has its own `dt`, which is 0 while it is paused.
        let blend = 1.0 - (-lorenz.grip * step.dt()).exp();
        let mut columns = pool.columns_mut();
        for index in 0..columns.len() {
            let Vec3 { x, y, z } = columns.position_of(index);
            let flow = 0.12 * vec3(10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z);
            columns.set_velocity(index, columns.velocity_of(index).lerp(flow, blend));
        }
    }
}
