//! The plugin, and the order of the inspector's systems.

use std::path::PathBuf;

use bevy::{
    input::{InputSystems, keyboard::KeyboardInput},
    picking::{PickingSystems, backend::PointerHits},
    prelude::*,
    render::RenderApp,
    window::WindowCloseRequested,
};
use bevy_egui::{EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass};
use motes_ecs::MotesUpdate;

use crate::{
    panel,
    state::{Importer, Inspector, InspectorLayout},
    systems::{
        closing, documents, dropped_files, egui_context, input_capture, modifiers, mute, opening,
        picking, recovery, stats,
    },
};

/// Panels that edit, play and save the effects in the world. The [`Inspector`] resource opens and
/// closes them.
///
/// It adds `EguiPlugin` if the app has none yet, so add it after one of your own.
#[derive(Debug)]
pub struct MotesInspectorPlugin {
    /// Where the panels go.
    pub layout: InspectorLayout,
    /// Where it keeps a copy of unsaved edits, which it offers at the next start after a quit or a crash,
    /// and its list of recent files.
    /// Default: `motes/recovery` in the user's folder for the state of programs.
    pub recovery_folder: Option<PathBuf>,
    /// With one, it imports the files of other tools.
    pub importer: Option<Importer>,
}

impl Default for MotesInspectorPlugin {
    fn default() -> Self {
        let state = dirs::state_dir().or_else(dirs::data_local_dir);
        Self {
            layout: default(),
            importer: None,
            recovery_folder: state.map(|it| it.join("motes").join("recovery")),
        }
    }
}

impl MotesInspectorPlugin {
    /// Sets [`layout`](Self::layout).
    pub fn with_layout(self, layout: InspectorLayout) -> Self {
        Self { layout, ..self }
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
                (
                    recovery::restore_copies,
                    opening::open_waiting,
                    documents::sync_documents,
                    opening::play_opened,
                    mute::apply_mutes,
                    egui_context::restore_context,
                )
                    .chain(),
            )
            .add_systems(EguiPrimaryContextPass, panel::show)
            .add_systems(
                PreUpdate,
                picking::clear_hits
                    .run_if(resource_exists::<Messages<PointerHits>>)
                    .after(PickingSystems::Backend)
                    .before(PickingSystems::Hover),
            )
            .add_systems(Last, (stats::record_stats, recovery::update_copies));
    }

    #[cfg(not(target_family = "wasm"))]
    fn finish(&self, app: &mut App) {
        let plugins = app.get_added_plugins::<AssetPlugin>();
        let folder = plugins.first().map_or("assets", |plugin| &plugin.file_path);
        let root = bevy::asset::io::file::FileAssetReader::get_base_path().join(folder);
        let inspector = app.world_mut().resource_mut::<Inspector>().into_inner();
        inspector.root = crate::document::normalize(&root);
        inspector.recovery.store.clone_from(&self.recovery_folder);
        inspector.files.importer = self.importer;
        if let Some(store) = &self.recovery_folder {
            inspector.files.read_recent(store);
            inspector.recovery.offered =
                crate::document::RecoveryCopy::left_behind(store, &inspector.root);
        }
    }
}
