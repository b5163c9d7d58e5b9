//! Instances of effect assets, and the one path by which a change reaches them.

mod parts;

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::{
    EffectError, EffectFile, Pose,
    effect::{Effect, MotesLayers},
};

use self::parts::Spawner;
use crate::{EffectAsset, Playback, report::LastError};

/// Plays an effect. Each part of it becomes a child entity with a `Name`.
///
/// The effect starts once its asset has loaded. When the asset changes, or the handle is swapped
/// for another, parts with the same name carry on with their live particles. If there are none,
/// or the effect had finished, it starts again.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Playback, EffectParameters, EffectInstance)]
pub struct ParticleEffect(pub Handle<EffectAsset>);

/// The parameters that one instance of an effect sets. The others keep their file's values.
///
/// A name that the effect does not have, or a value that one of its fields does not allow, logs
/// one error and changes nothing.
#[derive(Component, Debug, Clone, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct EffectParameters(Vec<(String, f32)>);

impl EffectParameters {
    /// These parameters with one more set.
    pub fn with(mut self, name: &str, value: f32) -> Self {
        self.set(name, value);
        self
    }

    /// Sets a parameter.
    pub fn set(&mut self, name: &str, value: f32) {
        match self.0.iter_mut().find(|(own, _)| own == name) {
            Some((_, own)) => *own = value,
            None => self.0.push((name.to_owned(), value)),
        }
    }

    /// The value that this instance sets, if it sets one. [`EffectInstance::effect`] has the value
    /// of every parameter.
    pub fn get(&self, name: &str) -> Option<f32> {
        self.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Goes back to the file's value.
    pub fn reset(&mut self, name: &str) {
        self.0.retain(|(own, _)| own != name);
    }

    /// Each name that is set, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}

/// What a [`ParticleEffect`] is playing.
#[derive(Component, Debug, Default)]
pub struct EffectInstance {
    asset: Option<EffectAsset>,
    /// The file's effect with this instance's parameters, if it sets any.
    tuned: Option<Effect>,
    error: LastError,
}

impl EffectInstance {
    /// The effect with this instance's parameters, once its asset has loaded.
    pub fn effect(&self) -> Option<&Effect> {
        self.tuned.as_ref().or(self.asset.as_ref().map(EffectAsset::effect))
    }

    /// A path written in the effect's file, as the asset server would be given it.
    #[doc(hidden)]
    pub fn resolve(&self, path: &str) -> String {
        self.asset.as_ref().map_or_else(|| path.to_owned(), |asset| asset.resolve(path))
    }
}

/// On an emitter, cloth, structure, collider or force field that a [`ParticleEffect`] spawned.
#[derive(Component, Debug)]
#[relationship(relationship_target = EffectParts)]
pub struct EffectPart(Entity);

impl EffectPart {
    /// The entity with the [`ParticleEffect`].
    pub fn effect(&self) -> Entity {
        self.0
    }

    /// The entity whose [`Playback`] drives `entity`.
    #[doc(hidden)]
    pub fn player(part: Option<&Self>, entity: Entity) -> Entity {
        part.map_or(entity, Self::effect)
    }
}

/// A part's place in its list in the file.
#[derive(Component, Debug)]
pub struct PartIndex(pub usize);

/// A part's pose in its effect, before any motion.
#[derive(Component, Debug)]
pub(crate) struct Place(pub Pose);

/// The entities that a [`ParticleEffect`] has spawned.
#[derive(Component, Debug)]
#[relationship_target(relationship = EffectPart, linked_spawn)]
pub struct EffectParts(Vec<Entity>);

/// On a part of an effect that acts only on its own instance.
#[derive(Component)]
pub(crate) struct OwnEffectOnly;

/// On a force field or a collider that an editor has switched off.
#[derive(Component, Debug)]
pub struct Muted;

/// Whose particles a force field or a collider acts on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Scope {
    layers: MotesLayers,
    pub only_for: Option<Entity>,
}

impl Scope {
    pub fn covers(&self, layers: MotesLayers, player: Entity) -> bool {
        self.layers.intersects(layers) && self.only_for.is_none_or(|only| only == player)
    }
}

/// Finds an entity's layers. An effect's own replace those of its parts.
#[derive(SystemParam)]
pub(crate) struct PartLayers<'w, 's> {
    layers: Query<'w, 's, &'static MotesLayers>,
    parts: Query<'w, 's, (&'static EffectPart, Has<OwnEffectOnly>)>,
}

impl PartLayers<'_, '_> {
    pub fn of(&self, entity: Entity, part: Option<&EffectPart>) -> MotesLayers {
        let mut found = self.layers.iter_many([EffectPart::player(part, entity), entity]);
        found.next().copied().unwrap_or_default()
    }

    pub fn scope(&self, entity: Entity) -> Scope {
        let part = self.parts.get(entity).ok();
        let only_for = part.filter(|(_, own_only)| *own_only).map(|(part, _)| part.0);
        Scope { layers: self.of(entity, part.map(|(part, _)| part)), only_for }
    }
}

pub(crate) fn remove_parts(removed: On<Remove, ParticleEffect>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut effect: EntityWorldMut| {
        effect.despawn_related::<EffectParts>().remove::<EffectInstance>();
    });
}

pub(crate) fn apply_effects(
    mut instances: Query<(
        NameOrEntity,
        &ParticleEffect,
        Ref<EffectParameters>,
        &mut EffectInstance,
        &mut Playback,
        Option<&EffectParts>,
    )>,
    assets: Res<Assets<EffectAsset>>,
    mut spawner: Spawner,
) {
    for (name, handle, parameters, mut instance, mut playback, parts) in &mut instances {
        let Some(asset) = assets.get(&handle.0) else { continue };
        let same_file =
            instance.asset.as_ref().is_some_and(|own| Arc::ptr_eq(&own.file, &asset.file));
        if same_file && !parameters.is_changed() {
            continue;
        }
        let (tuned, errors) = tune(&asset.file, &parameters, instance.effect());
        instance.error.report(errors, format_args!("effect {name}"));

        let new = tuned.as_ref().unwrap_or(asset.file.effect());
        let kept = spawner.apply(name.entity, asset, instance.effect(), new, parts);
        // With nothing to carry on from, a new version is shown from its start.
        if !same_file && (kept == 0 || playback.is_finished()) && !playback.is_stopped() {
            playback.run = None;
        }
        (instance.asset, instance.tuned) = (Some(asset.clone()), tuned);
    }
}

/// Sets all the parameters that can be set. One that cannot keeps the value that it had.
fn tune(
    file: &EffectFile,
    parameters: &EffectParameters,
    playing: Option<&Effect>,
) -> (Option<Effect>, Vec<EffectError>) {
    if parameters.0.is_empty() {
        return (None, Vec::new());
    }
    if let Ok(effect) = file.with_parameters(parameters.iter()) {
        return (Some(effect), Vec::new());
    }
    let (mut accepted, mut errors) = (Vec::new(), Vec::new());
    for (name, value) in parameters.iter() {
        let attempt = |value| file.with_parameters(accepted.iter().copied().chain([(name, value)]));
        let value =
            attempt(value).map(|_| value).map_err(|error| errors.push(error)).ok().or_else(|| {
                let last = playing?.parameters.get(name)?.value;
                attempt(last).is_ok().then_some(last)
            });
        accepted.extend(value.map(|value| (name, value)));
    }
    (file.with_parameters(accepted).ok(), errors)
}
