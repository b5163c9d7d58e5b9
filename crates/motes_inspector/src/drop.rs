//! Files that are dropped on the window.

use std::path::Path;

use bevy::prelude::*;
use motes_core::{
    Edit, Picture, Wgsl,
    effect::{Effect, Print, SpriteShape},
    setting::{self, FieldPath, Setting},
};

use crate::{Inspector, document::Document, parts::PartId};

pub(crate) fn take_files(
    mut drops: MessageReader<FileDragAndDrop>,
    mut inspector: ResMut<Inspector>,
    mut waiting: Local<Vec<std::path::PathBuf>>,
) {
    for drop in drops.read().filter(|_| inspector.open) {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            waiting.push(path_buf.clone());
        }
    }
    let part = inspector.part;
    // A file waits for an effect that is still loading.
    let Some(document) = inspector.bypass_change_detection().current() else { return };
    for path in waiting.drain(..) {
        if let Err(why) = take(&path, part, document) {
            document.notice = Some(format!("cannot use {}: {why}", path.display()));
        }
    }
}

/// Puts a picture or a shader in the first place for one, in the selected part or else in the effect.
fn take(path: &Path, part: Option<PartId>, document: &mut Document) -> Result<(), String> {
    let (effect, within) = (document.current.effect(), part.map(PartId::path).unwrap_or_default());
    let place = if path.extension().is_some_and(|ending| ending == "wgsl") {
        first::<Wgsl>(effect, &within).map(|field| (field, ""))
    } else {
        let wrapped =
            || first::<SpriteShape>(effect, &within).or_else(|| first::<Print>(effect, &within));
        (first::<Picture>(effect, &within).map(|field| (field, "")))
            .or_else(|| Some((wrapped()?, "Texture")))
    };
    let (field, wrapper) =
        place.ok_or("what is selected has no sprite, ribbon or picture for it")?;
    let written = format!("{:?}", document.take_in(path)?);
    let text = if wrapper.is_empty() { written } else { format!("{wrapper}({written})") };
    document.edit(&[Edit::Set(field, text)], false);
    Ok(())
}

fn first<T: Setting>(effect: &Effect, within: &FieldPath) -> Option<FieldPath> {
    let mut found = Vec::new();
    setting::for_each(&mut effect.clone(), |path, _: &mut T| found.push(path.clone()));
    // A picture to emit from comes before a sprite's.
    let is_look = |path: &FieldPath| path.steps().contains(&setting::Step::Field("look"));
    found.into_iter().filter(|path| path.steps().starts_with(within.steps())).min_by_key(is_look)
}
