//! The inspector in a game, beside the game's own egui window. F12 opens and closes it.

use bevy::{post_process::bloom::Bloom, prelude::*};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_motes::{Inspector, prelude::*};

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default()))
        .add_plugins((MotesPlugin::default(), MotesInspectorPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.03, 0.04, 0.07)))
        .add_systems(Startup, setup)
        .add_systems(Update, toggle)
        .add_systems(EguiPrimaryContextPass, own_window)
        .run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((Camera3d::default(), Bloom::NATURAL, Transform::from_xyz(1.5, 2.0, 8.0)));
    // Edits to an effect with a file can be saved to that file.
    commands.spawn(ParticleEffect(assets.load("effects/sparks.effect.ron")));
    // Those to components change the entity, and can be saved as a new file.
    commands.spawn((
        Name::new("whirlwind"),
        ForceField::new(force::Vortex { strength: 6.0, pull: 4.0, ..default() }),
        Transform::from_xyz(0.0, 2.0, 0.0),
    ));
}

fn toggle(keys: Res<ButtonInput<KeyCode>>, mut inspector: ResMut<Inspector>) {
    if keys.just_pressed(KeyCode::F12) {
        inspector.open = !inspector.open;
    }
}

fn own_window(mut contexts: EguiContexts, mut inspector: ResMut<Inspector>) {
    let Ok(context) = contexts.ctx_mut() else { return };
    egui::Window::new("Game")
        .show(context, |ui| ui.checkbox(&mut inspector.open, "Inspector (F12)"));
}
