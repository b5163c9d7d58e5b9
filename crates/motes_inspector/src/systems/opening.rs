//! Opens and imports files, and plays what has been opened.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use motes_core::effect::preview::Viewpoint;
use motes_ecs::{EffectAsset, ParticleEffect, Playback, WhenFinished};

use crate::{
    document::{load_effect, normalize},
    instances,
    state::{Dialog, Inspector},
};

/// The endings of the other tools' files.
pub(crate) const FOREIGN: [&str; 5] = [".tscn", ".tres", ".plist", ".pex", ".ron"];

pub(crate) fn is_effect(path: &Path) -> bool {
    path.to_string_lossy().to_lowercase().ends_with(crate::state::EFFECT_EXTENSION)
}

pub(crate) fn is_foreign(path: &Path) -> bool {
    !is_effect(path)
        && FOREIGN.iter().any(|ending| path.to_string_lossy().to_lowercase().ends_with(ending))
}

pub(crate) fn open_waiting(world: &mut World) {
    world.resource_scope(|world, mut inspector: Mut<Inspector>| {
        let (mut opened, mut lines, mut heading) =
            (Vec::new(), Vec::new(), "It was imported, with these differences");
        for path in std::mem::take(&mut inspector.bypass_change_detection().files.waiting) {
            let result = effect_files(&normalize(&path), &inspector).and_then(|(files, lost)| {
                lines.extend(lost);
                files.iter().try_for_each(|file| {
                    open(file, &mut inspector, world).map(|it| opened.push(it))
                })
            });
            if let Err(why) = result {
                heading = "It could not be opened";
                lines.insert(0, why);
            }
        }
        if let Some(first) = opened.first() {
            inspector.select(first);
            inspector.files.opened = opened;
        }
        if !lines.is_empty() && inspector.dialog.is_none() {
            inspector.dialog = Some(Dialog::Report(heading.into(), lines));
        }
    });
}

fn effect_files(path: &Path, inspector: &Inspector) -> Result<(Vec<PathBuf>, Vec<String>), String> {
    if is_effect(path) {
        return Ok((vec![path.into()], Vec::new()));
    }
    let import = inspector.files.importer.ok_or_else(|| {
        format!("{} is not an effect file, and this program has no importer", path.display())
    })?;
    import(path, &inspector.root.join("imported"))
}

fn open(
    path: &Path,
    inspector: &mut Inspector,
    world: &mut World,
) -> Result<Handle<EffectAsset>, String> {
    let known = inspector
        .documents
        .iter()
        .find(|it| it.path() == Some(path))
        .and_then(|it| it.handle.clone());
    let (handle, document) = known
        .map_or_else(|| load_effect(path, &inspector.root, world), |handle| Ok((handle, None)))?;
    inspector.documents.extend(document);
    inspector.files.remember(path, inspector.recovery.store.as_deref());
    Ok(handle)
}

/// What has been opened is shown while it is selected, as far before the camera as its preview has it.
pub(crate) fn play_opened(world: &mut World) {
    let inspector = world.resource::<Inspector>();
    let is_wanted = |it: &&Handle<EffectAsset>| {
        inspector.plays_opened && inspector.open && inspector.selected() == Some(it.id())
    };
    let (wanted, mut stand_in) =
        (inspector.files.opened.iter().find(is_wanted).cloned(), inspector.files.stand_in);
    if let Some(old) = stand_in.take_if(|&mut it| {
        world.get::<ParticleEffect>(it).is_none_or(|own| Some(&own.0) != wanted.as_ref())
    }) {
        _ = world.try_despawn(old);
    }
    if let Some(handle) = wanted
        && instances::effect_roots(crate::document::Subject::Asset(handle.id()), world).is_empty()
        && let Some(view) = world
            .resource::<Assets<EffectAsset>>()
            .get(&handle)
            .map(|it| it.effect().preview.camera.clone())
    {
        let eye = instances::first_camera(world).map_or_else(GlobalTransform::default, |it| it.1);
        let place = match view {
            Viewpoint::Orbit(orbit) => {
                eye.translation() + eye.forward() * orbit.distance - orbit.target
            }
            Viewpoint::Flat(flat) => (eye.translation().xy() - flat.center).extend(0.0),
            _ => Vec3::ZERO,
        };
        let playback = Playback::default().with_when_finished(WhenFinished::Restart);
        stand_in = Some(
            world
                .spawn((ParticleEffect(handle), playback, Transform::from_translation(place)))
                .id(),
        );
    }
    world.resource_mut::<Inspector>().bypass_change_detection().files.stand_in = stand_in;
}
