//! Rain on an avian level. With the `avian3d` feature, the physics colliders that the level has
//! anyway stop the drops, those of the tumbling crates too.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_motes::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), MotesPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.1, 0.12, 0.17)))
        .add_systems(Startup, (build_level, start_rain))
        .add_systems(Update, recycle)
        .run();
}

fn build_level(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let eye = Transform::from_xyz(2.0, 3.6, 8.5).looking_at(Vec3::Y, Vec3::Y);
    commands.spawn((Camera3d::default(), eye));
    let sun = DirectionalLight { illuminance: 1200.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::IDENTITY.looking_to(vec3(-0.3, -1.0, -0.5), Vec3::Y)));

    let mut block = |body: RigidBody, size: Vec3, place: Transform, color: Color| {
        let look =
            (Mesh3d(meshes.add(Cuboid::from_size(size))), MeshMaterial3d(materials.add(color)));
        commands.spawn((body, Collider::cuboid(size.x, size.y, size.z), look, place));
    };
    let (stone, wood) = (Color::srgb(0.25, 0.28, 0.33), Color::srgb(0.6, 0.42, 0.25));
    block(RigidBody::Static, vec3(60.0, 1.0, 60.0), Transform::from_xyz(0.0, -0.5, 0.0), stone);
    let ramp = Transform::from_xyz(-1.5, 2.2, 0.0).with_rotation(Quat::from_rotation_z(-0.6));
    block(RigidBody::Static, vec3(4.5, 0.15, 3.5), ramp, stone.lighter(0.1));
    for nth in 0..5 {
        let place = Transform::from_xyz(-2.0, 5.0 + 4.0 * nth as f32, 0.5 * nth as f32 - 1.0);
        block(RigidBody::Dynamic, Vec3::splat(0.8), place, wood);
    }
}

fn start_rain(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(ParticleEffect(assets.load("examples/shower.effect.ron")));
}

/// Drops a crate again when it has come to rest.
fn recycle(mut crates: Query<(Entity, &mut Transform), Added<Sleeping>>, mut commands: Commands) {
    for (entity, mut transform) in &mut crates {
        transform.translation = vec3(-2.0, 9.0, 0.0);
        commands.entity(entity).insert(Teleported).remove::<Sleeping>();
    }
}
