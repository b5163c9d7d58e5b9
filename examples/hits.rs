//! Reacting to hits: a target glows as a jet of balls strikes it, harder for faster hits.

use bevy::prelude::*;
use bevy_motes::{BirthColor, Hues, prelude::*};

#[derive(Component, Default)]
struct Target {
    heat: f32,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, (aim, take_hits, glow).chain())
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 4.0, 9.0).looking_at(Vec3::Y, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::IDENTITY.looking_to(vec3(0.6, -1.0, -0.6), Vec3::Y)));
    commands.spawn((
        ParticleCollider::new(ColliderShape::Plane),
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.32, 0.38))),
    ));
    for x in [-2.5, 0.0, 2.5] {
        let size = vec3(1.5, 2.0, 0.3);
        commands.spawn((
            Target::default(),
            ParticleCollider::new(ColliderShape::Box(size)),
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(materials.add(Color::srgb(0.5, 0.5, 0.5))),
            Transform::from_xyz(x, 1.0, -2.0),
        ));
    }
    commands.spawn((
        Emitter {
            rate: 60.0,
            shape: shape::Cone { angle: 4.0, ..default() }.into(),
            speed: 9.0.into(),
            lifetime: 4.0.into(),
            size: 0.12.into(),
            color: BirthColor::Hues(Hues::default()),
            forces: vec![force::Gravity::default().into()],
            collision: Collision { restitution: 0.4, report_hits: true, ..default() },
            ..default()
        },
        Solid::default(),
        Transform::from_xyz(0.0, 0.5, 3.0),
    ));
}

fn aim(mut jet: Single<&mut Transform, With<Emitter>>, time: Res<Time>) {
    jet.rotation =
        Quat::from_rotation_y(0.55 * time.elapsed_secs().sin()) * Quat::from_rotation_x(-1.1);
}

fn take_hits(mut hits: MessageReader<ParticleHit>, mut targets: Query<&mut Target>) {
    for hit in hits.read() {
        if let Ok(mut target) = targets.get_mut(hit.collider) {
            target.heat += 0.015 * hit.speed;
        }
    }
}

fn glow(
    mut targets: Query<(&mut Target, &MeshMaterial3d<StandardMaterial>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    time: Res<Time>,
) {
    for (mut target, material) in &mut targets {
        target.heat *= (-2.0 * time.delta_secs()).exp();
        if let Some(mut material) = materials.get_mut(material) {
            material.emissive = LinearRgba::rgb(1.0, 0.2, 0.02) * target.heat;
        }
    }
}
