//! Shares the window between the panels and the scene.

use bevy::{
    camera::{CameraOutputMode, Viewport, visibility::RenderLayers},
    prelude::*,
    render::render_resource::BlendState,
};
use bevy_egui::PrimaryEguiContext;
use bevy_motes::Inspector;

use crate::camera::SceneCamera;

/// The panels have a camera of their own, since the scene's is replaced with the scene.
pub fn spawn_panel_camera(mut commands: Commands) {
    let output_mode = CameraOutputMode::Write {
        blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        clear_color: ClearColorConfig::Default,
    };
    let camera = Camera { order: 1, output_mode, clear_color: Color::NONE.into(), ..default() };
    commands.spawn((PrimaryEguiContext, Camera2d, camera, Msaa::Off, RenderLayers::none()));
}

pub fn fit_scene(
    (window, inspector): (Single<&Window>, Res<Inspector>),
    mut camera: Single<&mut Camera, With<SceneCamera>>,
) {
    let last = window.physical_size().saturating_sub(UVec2::ONE);
    camera.viewport = inspector.scene_area().map(|area| {
        let pixel = |at: Vec2| (at * window.scale_factor()).round().as_uvec2();
        let physical_position = pixel(area.min).min(last);
        let end = pixel(area.max).clamp(physical_position + 1, last + 1);
        Viewport { physical_position, physical_size: end - physical_position, ..default() }
    });
}
