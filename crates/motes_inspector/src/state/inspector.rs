//! The [`Inspector`] resource, which holds the open documents and the selection.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use motes_ecs::EffectAsset;

use super::{
    capture::InputCapture, dialog::Dialog, files::Files, mute::MuteState, recovery::Recovery,
    stats::StatsHistory, tools::Tools,
};
use crate::{
    document::{CopiedPart, Document, Subject},
    parts::PartId,
    widgets::Form,
};

/// Where the inspector's panels go.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum InspectorLayout {
    /// In one window that can be moved. Its shortcuts work while the pointer is over it.
    #[default]
    Floating,
    /// Along the right and the bottom of the screen.
    Docked {
        /// The logical pixels on the left that are the app's own.
        left: f32,
    },
    /// Wherever the app calls [`inspector_ui`](crate::inspector_ui).
    Embedded,
}

/// Which parts have their shapes, pins and bounds drawn over the scene.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GizmoMode {
    /// None.
    Off,
    /// The one that is selected.
    #[default]
    Selected,
    /// Every part of every effect.
    All,
}

/// The state of the inspector.
#[derive(Resource)]
pub struct Inspector {
    /// Whether its panels show. Edits stay while it is closed. Default: true.
    pub open: bool,
    /// Where its panels go.
    pub layout: InspectorLayout,
    /// What it draws over the scene.
    pub gizmos: GizmoMode,
    /// Whether an effect that it opens is spawned before the camera, if nothing plays it. Default: true.
    pub plays_opened: bool,
    pub(crate) files: Files,
    pub(crate) tools: Tools,
    pub(crate) form: Form,
    pub(crate) copied: Option<CopiedPart>,
    pub(crate) documents: Vec<Document>,
    pub(crate) selected: Option<Subject>,
    /// The selected part. With none, the panels show the effect's own settings.
    pub(crate) part: Option<PartId>,
    pub(crate) mutes: MuteState,
    pub(crate) stats: StatsHistory,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) capture: InputCapture,
    pub(crate) recovery: Recovery,
    /// The asset folder.
    pub(crate) root: PathBuf,
}

impl Inspector {
    pub(crate) fn new(layout: InspectorLayout) -> Self {
        Self {
            open: true,
            layout,
            gizmos: default(),
            plays_opened: true,
            files: default(),
            tools: default(),
            form: default(),
            copied: None,
            documents: Vec::new(),
            selected: None,
            part: None,
            mutes: default(),
            stats: default(),
            dialog: None,
            capture: default(),
            recovery: default(),
            root: PathBuf::new(),
        }
    }

    /// Shows an effect's settings.
    pub fn select(&mut self, effect: impl Into<AssetId<EffectAsset>>) {
        self.selected = Some(Subject::Asset(effect.into()));
        self.part = None;
    }

    /// Opens an effect's file, or imports another tool's, as dropping it on the window does.
    pub fn open_file(&mut self, path: impl Into<PathBuf>) {
        self.files.waiting.push(path.into());
    }

    /// The effects that it last opened, made or imported.
    pub fn opened(&self) -> &[Handle<EffectAsset>] {
        &self.files.opened
    }

    /// An effect's text with its edits, if it has been selected.
    pub fn text_of(&self, effect: impl Into<AssetId<EffectAsset>>) -> Option<String> {
        let version = &self.document(Subject::Asset(effect.into()))?.current;
        version
            .draft()
            .map_or_else(
                || version.effect().to_text(),
                |draft| EffectAsset::decode_text(draft.bytes()),
            )
            .ok()
    }

    /// The effect whose settings it shows.
    pub fn selected(&self) -> Option<AssetId<EffectAsset>> {
        if let Some(Subject::Asset(id)) = self.selected { Some(id) } else { None }
    }

    /// Whether a part is selected, and so has handles in the view.
    pub fn has_selected_part(&self) -> bool {
        self.part.is_some()
    }

    /// Whether an effect has edits that are not saved. The inspector keeps it loaded while it has.
    pub fn is_unsaved(&self, effect: impl Into<AssetId<EffectAsset>>) -> bool {
        self.document(Subject::Asset(effect.into())).is_some_and(Document::is_unsaved)
    }

    /// The file that an effect is saved to, if it has one and has been selected.
    pub fn file_of(&self, effect: impl Into<AssetId<EffectAsset>>) -> Option<&Path> {
        self.document(Subject::Asset(effect.into()))?.path()
    }

    /// The part of the window that docked panels leave to the scene, in logical pixels.
    pub fn scene_area(&self) -> Option<Rect> {
        self.capture.scene
    }

    pub(crate) fn document(&self, subject: Subject) -> Option<&Document> {
        self.documents.iter().find(|document| document.subject == subject)
    }

    pub(crate) fn document_mut(&mut self, subject: Subject) -> Option<&mut Document> {
        self.documents.iter_mut().find(|document| document.subject == subject)
    }

    /// The document of the selected subject.
    pub(crate) fn current(&mut self) -> Option<&mut Document> {
        self.document_mut(self.selected?)
    }

    /// Opens the selected effect, once it has loaded.
    pub(crate) fn open_selected(&mut self, world: &mut World) {
        if let Some(subject) = self.selected.filter(|&subject| self.document(subject).is_none()) {
            self.documents.extend(Document::open(subject, world, &self.root));
        }
    }
}
