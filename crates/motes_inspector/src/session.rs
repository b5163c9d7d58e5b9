//! What the inspector remembers: the open documents, and what is selected.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use motes_ecs::{EffectAsset, EffectParts, PartIndex, ParticleEffect};

use crate::{
    document::{Document, Subject},
    history::History,
    mute::Mixer,
    panel::Dialog,
    parts::PartId,
    shield::Claim,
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
    pub(crate) documents: Vec<Document>,
    pub(crate) selected: Option<Subject>,
    pub(crate) part: Option<PartId>,
    pub(crate) mixer: Mixer,
    pub(crate) history: History,
    pub(crate) dialog: Option<Dialog>,
    pub(crate) claim: Claim,
    /// The asset folder.
    pub(crate) root: PathBuf,
}

impl Inspector {
    pub(crate) fn new(layout: InspectorLayout) -> Self {
        let (documents, selected, part, mixer, history, dialog, claim, root) = default();
        let gizmos = default();
        Self {
            open: true,
            layout,
            gizmos,
            documents,
            selected,
            part,
            mixer,
            history,
            dialog,
            claim,
            root,
        }
    }

    /// Shows an effect's settings.
    pub fn select(&mut self, effect: impl Into<AssetId<EffectAsset>>) {
        (self.selected, self.part) = (Some(Subject::Asset(effect.into())), None);
    }

    /// The effect whose settings it shows.
    pub fn selected(&self) -> Option<AssetId<EffectAsset>> {
        if let Some(Subject::Asset(id)) = self.selected { Some(id) } else { None }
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
        self.claim.scene
    }

    pub(crate) fn document(&self, subject: Subject) -> Option<&Document> {
        self.documents.iter().find(|document| document.subject == subject)
    }

    pub(crate) fn document_mut(&mut self, subject: Subject) -> Option<&mut Document> {
        self.documents.iter_mut().find(|document| document.subject == subject)
    }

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

/// The entities with a `Playback` that play a subject.
pub(crate) fn players(subject: Subject, world: &mut World) -> Vec<Entity> {
    let Subject::Asset(id) = subject else { return subject.entity().into_iter().collect() };
    let mut effects = world.query::<(Entity, &ParticleEffect)>();
    let playing = effects.iter(world).filter(|(_, effect)| effect.0.id() == id);
    let mut players: Vec<Entity> = playing.map(|(entity, _)| entity).collect();
    players.sort_by_key(|entity| entity.index());
    players
}

/// The entity of one of a player's parts.
pub(crate) fn part_entity(player: Entity, part: PartId, world: &World) -> Option<Entity> {
    let Some(parts) = world.get::<EffectParts>(player) else { return Some(player) };
    parts.iter().find(|&entity| {
        world.get_entity(entity).is_ok_and(|entity| {
            part.kind.is_on(entity)
                && entity.get::<PartIndex>().is_some_and(|it| it.0 == part.index)
        })
    })
}

/// Brings each document and what it edits into agreement, and closes those with nothing to keep.
pub(crate) fn keep_in_step(world: &mut World) {
    world.resource_scope(|world, inspector: Mut<Inspector>| {
        let inspector = inspector.into_inner();
        inspector.open_selected(world);
        let selected = inspector.selected;
        inspector.documents.retain(|it| Some(it.subject) == selected || it.is_worth_keeping());
        for document in &mut inspector.documents {
            document.follow(world);
            if document.has_conflict() && inspector.dialog.is_none() {
                inspector.dialog = Some(Dialog::Conflict(document.subject));
            }
        }
    });
}
