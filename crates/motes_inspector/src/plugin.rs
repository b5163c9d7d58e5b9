//! The plugin, and the order of the inspector's systems.

use bevy::{
    input::{InputSystems, keyboard::KeyboardInput},
    prelude::*,
    render::RenderApp,
    window::WindowCloseRequested,
};
use bevy_egui::{EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass};
use motes_ecs::MotesUpdate;

use crate::{
    panel,
    state::{Inspector, InspectorLayout},
    systems::{
        closing, documents, dropped_files, egui_context, input_capture, modifiers, mute, stats,
    },
};

/// Panels that edit, play and save the effects in the world. The [`Inspector`] resource opens and
/// closes them.
///
/// It adds `EguiPlugin` if the app has none yet, so add it after one of your own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct MotesInspectorPlugin {
    /// Where the panels go.
    pub layout: InspectorLayout,
}

impl MotesInspectorPlugin {
    /// Sets [`layout`](Self::layout).
    pub fn with_layout(self, layout: InspectorLayout) -> Self {
        Self { layout }
    }
}

impl Plugin for MotesInspectorPlugin {
    fn build(&self, app: &mut App) {
        let can_show =
            app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<WindowPlugin>();
        if can_show && !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        let input = (
            (modifiers::restore_modifiers, input_capture::capture_input).chain(),
            closing::confirm_closing,
            dropped_files::use_dropped_files,
        );
        app.insert_resource(Inspector::new(self.layout))
            .add_message::<WindowCloseRequested>()
            .add_message::<FileDragAndDrop>()
            .add_message::<KeyboardInput>()
            // The simulation runs before the egui pass, so that gizmos show this frame's state.
            .configure_sets(PostUpdate, MotesUpdate.before(EguiPostUpdateSet::EndPass))
            .add_systems(
                PreUpdate,
                input
                    .after(InputSystems)
                    .after(EguiPreUpdateSet::ProcessInput)
                    .before(EguiPreUpdateSet::BeginPass),
            )
            .add_systems(
                Update,
                (documents::sync_documents, mute::apply_mutes, egui_context::restore_context)
                    .chain(),
            )
            .add_systems(EguiPrimaryContextPass, panel::show)
            .add_systems(Last, stats::record_stats);
    }

    #[cfg(not(target_family = "wasm"))]
    fn finish(&self, app: &mut App) {
        let plugins = app.get_added_plugins::<AssetPlugin>();
        let folder = plugins.first().map_or("assets", |plugin| &plugin.file_path);
        let root = bevy::asset::io::file::FileAssetReader::get_base_path().join(folder);
        app.world_mut().resource_mut::<Inspector>().root = crate::document::normalize(&root);
    }
}
