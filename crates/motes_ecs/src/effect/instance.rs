//! An instance of an effect asset.

use bevy::prelude::*;
use motes_core::{
    effect::Effect,
    file::{ParameterSlots, PartId, PartKind},
};

use super::{
    asset::EffectAsset, parameters::EffectParameters, part::EffectParts, playback::Playback,
};
use crate::error_log::LastError;

/// Plays an effect. Each part of it becomes a child entity with a `Name`.
///
/// The effect starts once its asset has loaded. When the asset changes, the parts that are still in
/// it carry on with their live particles. If there are none, or the effect had finished, it starts
/// again. So it does when the handle is swapped for another file's.
#[derive(Component, FromTemplate, Debug, Clone, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Clone, PartialEq)]
#[require(Transform, Playback, EffectParameters, EffectInstance)]
pub struct ParticleEffect(pub Handle<EffectAsset>);

/// What a [`ParticleEffect`] is playing.
#[derive(Component, Debug, Default)]
pub struct EffectInstance {
    /// Its asset and its parameters' values, once the asset has loaded.
    pub(crate) loaded: Option<(EffectAsset, ParameterSlots)>,
    /// Which asset that is.
    pub(crate) id: AssetId<EffectAsset>,
    /// The entity of each part, by its kind and then its place in the file.
    pub(crate) parts: [Vec<Entity>; PartKind::ALL.len()],
    pub(crate) error: LastError,
}

impl EffectInstance {
    /// The effect with this instance's parameters, once its asset has loaded.
    pub fn effect(&self) -> Option<&Effect> {
        self.slots().map(ParameterSlots::effect)
    }

    /// A path written in the effect's file, as the asset server would be given it.
    #[doc(hidden)]
    pub fn resolve(&self, path: &str) -> String {
        self.asset().map_or_else(|| path.to_owned(), |asset| asset.resolve(path))
    }

    pub(crate) fn asset(&self) -> Option<&EffectAsset> {
        self.loaded.as_ref().map(|(asset, _)| asset)
    }

    pub(crate) fn slots(&self) -> Option<&ParameterSlots> {
        self.loaded.as_ref().map(|(_, slots)| slots)
    }

    pub(crate) fn part(&self, part: PartId) -> Entity {
        self.parts[part.kind as usize][part.index]
    }
}

pub(crate) fn remove_parts(removed: On<Remove, ParticleEffect>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut effect: EntityWorldMut| {
        effect.despawn_related::<EffectParts>().remove::<EffectInstance>();
    });
}
