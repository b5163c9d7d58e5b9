//! Brings changes that were made elsewhere into a document, and gives its edits to the world.

use std::{fs, path::Path, sync::Arc, time::Duration};

use bevy::prelude::*;
use motes_ecs::EffectAsset;

use super::{entity, state::Document, subject::Subject, version::Version};
use crate::draft::Draft;

impl Document {
    /// Takes in what has changed elsewhere, and plays the current version if it is valid.
    pub fn sync(&mut self, world: &mut World) {
        match self.subject {
            Subject::Asset(id) => self.sync_asset(id, world),
            Subject::Entity(entity) => self.sync_entity(entity, world),
        }
    }

    fn sync_asset(&mut self, id: AssetId<EffectAsset>, world: &mut World) {
        let now = world.get_resource::<Time<Real>>().map(Time::elapsed).unwrap_or_default();
        let mut assets = world.resource_mut::<Assets<EffectAsset>>();

        // The asset holds another file than the document gave it, if it was reloaded or replaced.
        let held = assets.get(id).map(|asset| asset.file().clone());
        let replacement =
            held.filter(|file| self.playing.as_ref().is_none_or(|own| !Arc::ptr_eq(own, file)));
        if self.watcher.is_some() {
            self.reload_if_changed(now, replacement.is_some());
        } else if let Some(file) = &replacement {
            self.files.extend(file.attached().clone());
            self.receive(Version::of(file));
        }

        let has_new_version = self.check();
        if (has_new_version || replacement.is_some())
            && let Some(file) = self.playing.clone()
            && let Some(mut asset) = assets.get_mut(id)
        {
            *asset = asset.playing(file);
        }
    }

    fn sync_entity(&mut self, entity: Entity, world: &mut World) {
        let has_new_version = self.check();
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        if has_new_version && let Some(file) = &self.playing {
            entity::write(file.effect(), &mut entity);
        }

        // The game may change its own components at any time. That is not an unsaved edit.
        let live = entity::read(entity.as_readonly());
        if self.error.is_none() && live != *self.current.effect() {
            let was_saved = !self.is_unsaved();
            self.current = Version::Values(live.into());
            if was_saved {
                self.saved = self.current.clone();
            }
        }
    }

    /// Reads the document's files again, if the watcher finds that any has changed.
    fn reload_if_changed(&mut self, now: Duration, urgent: bool) {
        let Some(watcher) = &mut self.watcher else { return };
        let on_disk = self.files.keys().filter(|written| !self.unwritten.contains(written));
        if !watcher.poll(on_disk.filter_map(|written| self.folder.resolve(written)), now, urgent) {
            return;
        }
        let path = watcher.path.clone();

        for (written, file) in &mut self.files {
            if !self.unwritten.contains(written)
                && let Ok(new) = self.folder.read(written)
                && new.bytes() != file.bytes()
            {
                *file = new;
                self.needs_check = true;
            }
        }
        match self.read_file(&path) {
            Ok(version) => {
                self.unreadable = None;
                self.receive(version);
            }
            Err(why) => self.unreadable = Some(why),
        }
    }

    /// Reads a file without validating it, so that a wrong value can be put right in the inspector.
    fn read_file(&self, path: &Path) -> Result<Version, String> {
        let bytes =
            fs::read(path).map_err(|why| format!("cannot read {}: {why}", path.display()))?;
        let name = path.strip_prefix(&self.folder.root).unwrap_or(path).to_string_lossy();
        let draft = Draft::read(&name, &bytes).map_err(|error| error.to_string())?;
        Ok(Version::Text(draft.into()))
    }
}
