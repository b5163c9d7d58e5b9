//! The smallest app: two fountains, side by side, from one file.
//!
//! Save `assets/effects/fountain.effect.ron` while it runs, and both change.

use bevy::prelude::*;
use bevy_motes::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .add_systems(Startup, setup)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 800.0)));
    commands.spawn((
        DirectionalLight::default(),
        Transform::IDENTITY.looking_to(vec3(1.0, -1.0, -1.0), Vec3::Y),
    ));
    for x in [-220.0, 220.0] {
        let fountain = ParticleEffect(assets.load("effects/fountain.effect.ron"));
        commands.spawn((fountain, Transform::from_xyz(x, 0.0, 0.0)));
    }
}
