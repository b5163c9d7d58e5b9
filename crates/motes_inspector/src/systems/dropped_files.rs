//! Gives the selected part a picture or a shader that is dropped on the window. An effect that is dropped is opened.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use motes_core::{
    effect::{Effect, Print, SpriteShape},
    format::{self, FieldPath, Setting, Step},
    picture::Picture,
    shader::Wgsl,
};

use super::opening::{is_effect, is_foreign};
use crate::{document::Document, draft::Edit, parts::PartId, state::Inspector};

pub(crate) fn use_dropped_files(
    mut drops: MessageReader<FileDragAndDrop>,
    mut inspector: ResMut<Inspector>,
    mut waiting: Local<Vec<PathBuf>>,
) {
    for drop in drops.read() {
        match drop {
            FileDragAndDrop::DroppedFile { .. } if !inspector.open => {}
            FileDragAndDrop::DroppedFile { path_buf, .. }
                if is_effect(path_buf) || is_foreign(path_buf) =>
            {
                inspector.open_file(path_buf)
            }
            FileDragAndDrop::DroppedFile { path_buf, .. } => waiting.push(path_buf.clone()),
            _ => {}
        }
    }
    let part = inspector.part;
    // A file waits for an effect that is still loading.
    let Some(document) = inspector.bypass_change_detection().current() else { return };
    for path in waiting.drain(..) {
        if let Err(why) = use_file(&path, part, document) {
            document.notice = Some(format!("cannot use {}: {why}", path.display()));
        }
    }
}

/// Puts a picture or a shader in the first field that takes one, in the selected part or else in the
/// whole effect.
fn use_file(path: &Path, part: Option<PartId>, document: &mut Document) -> Result<(), String> {
    let effect = document.current.effect();
    let within = part.map(PartId::path).unwrap_or_default();
    let is_shader = path.extension().is_some_and(|ending| ending == "wgsl");
    let path_field =
        if is_shader { first::<Wgsl>(effect, &within) } else { first::<Picture>(effect, &within) };

    let edit = if let Some(field) = path_field {
        Edit::Set(field, format!("{:?}", document.import_file(path)?))
    } else if !is_shader
        && let Some(field) =
            first::<SpriteShape>(effect, &within).or_else(|| first::<Print>(effect, &within))
    {
        // The field is a choice, of which `Texture` is one option.
        Edit::Set(field, format!("Texture({:?})", document.import_file(path)?))
    } else {
        return Err("what is selected has no sprite, ribbon or picture for it".into());
    };
    document.edit(&[edit]);
    Ok(())
}

/// The path of the first `T` at or below `within`.
fn first<T: Setting>(effect: &Effect, within: &FieldPath) -> Option<FieldPath> {
    let mut found = Vec::new();
    format::for_each(&mut effect.clone(), |path, _: &mut T| found.push(path.clone()));
    // A picture to emit from comes before a sprite's.
    let is_look = |path: &FieldPath| path.steps().contains(&Step::Field("look"));
    found.into_iter().filter(|path| path.steps().starts_with(within.steps())).min_by_key(is_look)
}
