//! A cape on a moving entity. Press space to teleport it.

use bevy::prelude::*;
use bevy_motes::{Air, Capsule, ClothGrid, ClothMass, ClothShape, Pin, Selection, prelude::*};

#[derive(Component)]
struct Runner {
    /// Radians round the circle.
    angle: f32,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, run)
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 3.0, 7.0).looking_at(Vec3::Y * 0.5, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::IDENTITY.looking_to(vec3(0.6, -1.0, -0.6), Vec3::Y)));
    commands.spawn((
        ParticleCollider::new(ColliderShape::Plane),
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(5.0)))),
        MeshMaterial3d(materials.add(Color::srgb(0.35, 0.4, 0.35))),
    ));

    // As a child, the cape's pins move with the runner. To follow a bone instead, name it with
    // `Pin::following` and `Anchors`.
    let cape = Cloth {
        shape: ClothShape::Grid(ClothGrid {
            across: Vec3::X * 0.6,
            down: Vec3::Y * -1.2,
            columns: 13,
            rows: 25,
        }),
        pins: vec![Pin::from(Selection::Top)],
        mass: ClothMass::Total(1.0),
        tether: 1.02,
        thickness: 0.05,
        air: Air { gusts: 1.5, gust_size: 0.7, ..default() },
        ..default()
    };
    commands.spawn((
        Runner { angle: 0.0 },
        ParticleCollider::new(ColliderShape::Capsule(Capsule { radius: 0.25, length: 1.3 })),
        Mesh3d(meshes.add(Capsule3d::new(0.25, 1.3))),
        MeshMaterial3d(materials.add(Color::WHITE)),
        children![(
            cape,
            ClothSurface::default(),
            MeshMaterial3d(materials.add(Color::srgb(0.8, 0.1, 0.12))),
            Transform::from_xyz(-0.3, 0.55, 0.28),
        )],
    ));
}

fn run(
    runner: Single<(Entity, &mut Runner, &mut Transform)>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (entity, mut runner, mut transform) = runner.into_inner();
    runner.angle += 1.5 * time.delta_secs();
    if keys.just_pressed(KeyCode::Space) {
        runner.angle += std::f32::consts::PI;
        commands.entity(entity).insert(Teleported);
    }
    transform.rotation = Quat::from_rotation_y(runner.angle);
    transform.translation = transform.rotation * vec3(2.2, 0.9, 0.0);
}
