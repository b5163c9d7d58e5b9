//! Keeps a copy of unsaved edits on the disk, and brings back those of an earlier run.

use std::{mem, path::Path};

use bevy::{asset::AssetPath, prelude::*};
use motes_core::effect::Effect;
use motes_ecs::EffectAsset;

use crate::{
    document::{RecoveryCopy, Subject},
    state::{Dialog, Inspector},
};

/// It runs last in each frame, since a crash or a quit from the system's menu gives no notice.
pub(crate) fn update_copies(
    mut inspector: ResMut<Inspector>,
    time: Option<Res<Time<Real>>>,
    exits: MessageReader<AppExit>,
) {
    let Inspector { documents, recovery, root, .. } = inspector.bypass_change_detection();
    let Some(store) = &recovery.store else { return };
    let now = time.filter(|_| exits.is_empty()).map(|time| time.elapsed());
    for document in documents {
        if let Err(why) = document.update_recovery_copy(store, root, now) {
            warn_once!("cannot keep a copy of unsaved edits in {}: {why}", store.display());
        }
    }
}

/// Asks about each copy that was left, and restores those that are wanted once their effects have loaded.
pub(crate) fn restore_copies(world: &mut World) {
    world.resource_scope(|world, mut inspector: Mut<Inspector>| {
        let inspector = inspector.bypass_change_detection();
        if inspector.dialog.is_none() && !inspector.recovery.offered.is_empty() {
            inspector.dialog = Some(Dialog::Recover);
        }
        for (copy, effect) in mem::take(&mut inspector.recovery.accepted) {
            let effect = effect.or_else(|| find_effect(&copy, &inspector.root, world));
            match effect {
                Some(effect) if world.resource::<Assets<EffectAsset>>().contains(&effect) => {
                    restore(copy, &effect, inspector, world);
                }
                Some(effect) if is_loading(&effect, world) => {
                    inspector.recovery.accepted.push((copy, Some(effect)));
                }
                // The effect was made in code, or its file is gone or broken.
                _ => {
                    let Ok(empty) = EffectAsset::new(Effect::default()) else { continue };
                    let effect = world.resource_mut::<Assets<EffectAsset>>().add(empty);
                    restore(copy, &effect, inspector, world);
                }
            }
        }
    });
}

/// The effect whose edits a copy holds: that of its file, or else the one with its name and no file.
fn find_effect(copy: &RecoveryCopy, root: &Path, world: &mut World) -> Option<Handle<EffectAsset>> {
    let server = world.get_resource::<AssetServer>()?.clone();
    if let Some(file) = &copy.origin.file {
        let path = file.strip_prefix(root).ok().filter(|_| file.is_file())?;
        return Some(server.load(AssetPath::from_path_buf(path.to_owned())));
    }
    let is_namesake = |&(id, asset): &(AssetId<EffectAsset>, &EffectAsset)| {
        asset.file().name().is_some()
            && server.get_path(id).is_none()
            && Subject::Asset(id).title(world) == copy.origin.title
    };
    let (id, _) = world.resource::<Assets<EffectAsset>>().iter().find(is_namesake)?;
    world.resource_mut::<Assets<EffectAsset>>().get_strong_handle(id)
}

fn is_loading(effect: &Handle<EffectAsset>, world: &World) -> bool {
    world.get_resource::<AssetServer>().is_some_and(|server| server.load_state(effect).is_loading())
}

fn restore(
    copy: RecoveryCopy,
    effect: &Handle<EffectAsset>,
    inspector: &mut Inspector,
    world: &mut World,
) {
    inspector.select(effect);
    inspector.open_selected(world);
    if let Some(document) = inspector.current() {
        document.title.clone_from(&copy.origin.title);
        document.restore(copy);
    }
}
