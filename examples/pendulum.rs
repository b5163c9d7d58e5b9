//! A pendulum chain of `Particle` and `Spring` entities, hung from a swaying hook.

use bevy::prelude::*;
use bevy_motes::prelude::*;

#[derive(Component)]
struct Hook;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(Update, sway)
        .run();
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, -1.5, 8.0)));
    commands.spawn((
        DirectionalLight::default(),
        Transform::IDENTITY.looking_to(vec3(1.0, -1.0, -1.0), Vec3::Y),
    ));
    // Particles spawned by hand feel only the scene's force fields.
    commands.spawn(ForceField::new(force::Gravity::default()));
    commands.spawn(ForceField::new(force::Drag { rate: 0.05 }));

    let ball = meshes.add(Sphere::new(0.13));
    let mut above = commands
        .spawn((
            Hook,
            Mesh3d(meshes.add(Cuboid::from_length(0.25))),
            MeshMaterial3d(materials.add(Color::WHITE)),
        ))
        .id();
    for link in 1..=8 {
        let bob = commands
            .spawn((
                Particle { mass: 0.5, ..default() },
                Transform::from_xyz(0.45 * link as f32, 0.0, 0.0),
                Mesh3d(ball.clone()),
                MeshMaterial3d(materials.add(Color::hsl(35.0 * link as f32, 0.85, 0.55))),
            ))
            .id();
        commands.spawn((
            Spring::new(above, bob).with_stiffness(3000.0).with_damping(2.0),
            SpringLook { width: 0.025, ..default() },
        ));
        above = bob;
    }
}

fn sway(mut hook: Single<&mut Transform, With<Hook>>, time: Res<Time>) {
    hook.translation.x = 0.3 * (1.7 * time.elapsed_secs()).sin();
}
