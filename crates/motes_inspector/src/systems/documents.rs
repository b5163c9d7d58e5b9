//! Keeps the open documents and the world in agreement.

use bevy::prelude::*;

use crate::state::{Dialog, Inspector};

/// Opens the selected document, closes those with nothing to keep, and syncs the rest.
pub(crate) fn sync_documents(world: &mut World) {
    world.resource_scope(|world, inspector: Mut<Inspector>| {
        let inspector = inspector.into_inner();
        inspector.open_selected(world);
        let selected = inspector.selected;
        inspector
            .documents
            .retain(|document| Some(document.subject) == selected || document.is_worth_keeping());
        for document in &mut inspector.documents {
            document.sync(world);
            if document.has_conflict() && inspector.dialog.is_none() {
                inspector.dialog = Some(Dialog::Conflict(document.subject));
            }
        }
    });
}
