//! Particles as entities: each carries a light, and lights the floor as it floats.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_motes::{BirthColor, Hues, Storage, Value3, prelude::*};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight::NONE)
        .add_systems(Startup, setup)
        .add_systems(Update, dim)
        .add_observer(give_light)
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(0.0, 3.5, 8.0).looking_at(Vec3::Y * 0.5, Vec3::Y);
    commands.spawn((Camera3d::default(), Bloom::NATURAL, eye));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.5, 0.5, 0.5))),
    ));
    commands.spawn((
        Emitter {
            storage: Storage::Entities,
            rate: 4.0,
            shape: shape::Circle { radius: 3.5, normal: Vec3::Y, ..default() }.into(),
            velocity: Value3::new(0.0, 0.15..0.4, 0.0),
            lifetime: 5.0.into(),
            size: 0.15.into(),
            size_over_life: [(0.0, 0.0), (0.1, 1.0), (0.7, 1.0), (1.0, 0.0)].into(),
            color: BirthColor::Hues(Hues { count: 7, lightness: 0.6, ..default() }),
            forces: vec![Force::Curl(force::Noise {
                strength: 0.4,
                axes: vec3(1.0, 0.0, 1.0),
                ..default()
            })],
            ..default()
        },
        Solid { emissive: 12.0, shadows: false, ..default() },
        Transform::from_xyz(0.0, 0.2, 0.0),
    ));
}

fn give_light(born: On<Add, EmittedBy>, particles: Query<&Particle>, mut commands: Commands) {
    if let Ok(particle) = particles.get(born.entity) {
        let light = PointLight { color: particle.color, intensity: 0.0, range: 4.0, ..default() };
        commands.entity(born.entity).insert(light);
    }
}

/// A particle's scale is its drawn size, so the light swells and fades with it.
fn dim(mut lights: Query<(&mut PointLight, &Transform), With<Particle>>) {
    for (mut light, transform) in &mut lights {
        light.intensity = 200_000.0 * transform.scale.x;
    }
}
