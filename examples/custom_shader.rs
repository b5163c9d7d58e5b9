//! Soap bubbles, from a fragment shader that the effect file names. Edit
//! `assets/examples/bubble.wgsl` while this runs: a mistake is logged, and the last good shader stays.

use bevy::prelude::*;
use bevy_motes::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, MotesPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.05, 0.09, 0.14)))
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 2.5, 7.0)));
            commands.spawn(ParticleEffect(assets.load("examples/bubbles.effect.ron")));
        })
        .run();
}
