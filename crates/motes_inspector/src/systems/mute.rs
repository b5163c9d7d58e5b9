//! Applies mute and solo to the entities of the parts.

use bevy::{ecs::resource::IsResource, prelude::*};
use motes_ecs::{EffectPart, Muted, ParticleEffect};

use crate::{
    document::Subject,
    instances::AnyPart,
    parts::PartKind,
    state::{Inspector, PartKey},
};

/// Marks a part that a mute has hidden, and holds the visibility to restore.
#[derive(Component)]
pub(crate) struct HiddenByMute(Visibility);

/// Turns off silenced colliders and force fields. A part that is drawn is only hidden, so that its
/// sub-emitters and its contacts go on.
pub(crate) fn apply_mutes(
    parts: Query<EntityRef, (AnyPart, Without<IsResource>)>,
    effects: Query<&ParticleEffect>,
    inspector: Res<Inspector>,
    mut commands: Commands,
    mut had_mutes: Local<bool>,
) {
    // After the last mute is lifted, one more run restores the parts.
    let mutes = &inspector.mutes;
    if mutes.is_empty() && !*had_mutes {
        return;
    }
    *had_mutes = !mutes.is_empty();

    for part in &parts {
        let effect = part.get::<EffectPart>().and_then(|part| effects.get(part.effect()).ok());
        let name = effect.and(part.get::<Name>()).map(Name::to_string).unwrap_or_default();
        let subject = effect.map_or(Subject::Entity(part.id()), |it| Subject::Asset(it.0.id()));
        let mut should_hide = false;
        let mut should_mute = false;
        for kind in PartKind::ALL {
            if kind.is_on(part) && mutes.silences(&PartKey { subject, kind, name: name.clone() }) {
                if kind.is_drawn() {
                    should_hide = true;
                } else {
                    should_mute = true;
                }
            }
        }

        let mut entity = commands.entity(part.id());
        let hidden = part.get::<HiddenByMute>();
        if should_hide && hidden.is_none() {
            let visibility = part.get::<Visibility>().copied().unwrap_or_default();
            entity.try_insert((HiddenByMute(visibility), Visibility::Hidden));
        } else if !should_hide && let Some(HiddenByMute(visibility)) = hidden {
            entity.try_insert(*visibility).try_remove::<HiddenByMute>();
        }
        if should_mute && !part.contains::<Muted>() {
            entity.try_insert(Muted);
        } else if !should_mute && part.contains::<Muted>() {
            entity.try_remove::<Muted>();
        }
    }
}
