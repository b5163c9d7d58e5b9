//! The one path by which an asset reaches an instance: loaded, saved, edited or swapped.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::file::ParameterSlots;

use super::parts::{PartWriter, Playing, Succession};
use crate::effect::{
    EffectAsset, EffectInstance, EffectParameters, EffectParts, ParticleEffect, Playback,
};

pub(crate) fn apply_assets(
    mut instances: Query<(
        NameOrEntity,
        &ParticleEffect,
        &EffectParameters,
        &mut EffectInstance,
        &mut Playback,
        Option<&EffectParts>,
    )>,
    assets: Res<Assets<EffectAsset>>,
    mut writer: PartWriter,
) {
    for (name, handle, parameters, mut instance, mut playback, parts) in &mut instances {
        let Some(asset) = assets.get(&handle.0) else { continue };
        let is_same_asset = instance.id == handle.0.id();
        if instance.asset().is_some_and(|own| Arc::ptr_eq(own.file(), asset.file())) {
            if !is_same_asset {
                instance.id = handle.0.id();
            }
            continue;
        }
        let (old_asset, old) = instance.loaded.take().unzip();
        let mut slots = ParameterSlots::new(asset.compiled.clone());
        let (_, errors) = slots.set(parameters.iter(), |name| old.as_ref()?.named(name));
        instance.error.report(errors, format_args!("effect {name}"));

        let (old, new) = (old.as_ref().map(ParameterSlots::to_effect), slots.to_effect());
        let playing = old.as_deref().map(|effect| Playing { effect, entities: &instance.parts });
        let succession = match playing.zip(old_asset) {
            None => Succession::Copies,
            Some((playing, _)) if is_same_asset => Succession::Reload(playing),
            Some((playing, old)) if old.is_version_of(asset) => Succession::Version(playing),
            Some(_) => Succession::Swap,
        };
        let written = writer.write_all(name.entity, asset, succession, &new, parts);
        // With nothing to carry on from, a new version is shown from its start.
        if playing.is_none() {
            playback.run = None;
        } else if (written.kept == 0 || playback.is_finished()) && !playback.is_stopped() {
            playback.rewind();
        }
        instance.id = handle.0.id();
        instance.parts = written.entities;
        instance.loaded = Some((asset.clone(), slots));
    }
}
