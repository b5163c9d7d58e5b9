//! Keeps the models that an effect's file names for as long as its asset lives.

use bevy::{platform::collections::HashMap, prelude::*};
use motes_core::effect::{Solid, SolidShape};
use motes_ecs::{EffectAsset, EffectPart, PartIndex, ParticleEffect};

use crate::appearance::resolve::Appearance;

/// The models of each part of each effect. Without this, an explosion that is spawned now and then
/// would wait each time for its debris to load again.
#[derive(Resource, Default)]
pub(crate) struct KeptModels(HashMap<(AssetId<EffectAsset>, usize), Vec<UntypedHandle>>);

pub(crate) fn keep(
    parts: Query<(&Solid, &Appearance, &EffectPart, &PartIndex)>,
    effects: Query<&ParticleEffect>,
    mut kept: ResMut<KeptModels>,
) {
    for (solid, appearance, part, index) in &parts {
        if solid.all_shapes().iter().any(|shape| matches!(shape, SolidShape::Model(_)))
            && let Some(look) = &appearance.look
            && let Ok(effect) = effects.get(part.effect())
        {
            kept.0.entry((effect.0.id(), index.0)).or_default().clone_from(&look.dependencies.used);
        }
    }
}

/// Lets go of the models of effects that have changed or gone. It runs while no effect plays too.
pub(crate) fn release(
    mut events: MessageReader<AssetEvent<EffectAsset>>,
    mut kept: ResMut<KeptModels>,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            kept.0.retain(|(effect, _), _| effect != id);
        }
    }
}
