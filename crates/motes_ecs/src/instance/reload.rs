//! The one path by which an asset reaches an instance: loaded, saved, edited or swapped.

use std::sync::Arc;

use bevy::prelude::*;
use motes_core::file::ParameterSlots;

use super::parts::PartWriter;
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
        if instance.asset().is_some_and(|own| Arc::ptr_eq(own.file(), asset.file())) {
            continue;
        }
        let old = instance.loaded.take().map(|(_, slots)| slots);
        let mut slots = ParameterSlots::new(asset.compiled.clone());
        let (_, errors) = slots.set(parameters.iter(), |name| old.as_ref()?.named(name));
        instance.error.report(errors, format_args!("effect {name}"));

        let (old, new) = (old.as_ref().map(ParameterSlots::to_effect), slots.to_effect());
        let written = writer.write_all(name.entity, asset, old.as_deref(), &new, parts);
        // With nothing to carry on from, a new version is shown from its start.
        if (written.kept == 0 || playback.is_finished()) && !playback.is_stopped() {
            playback.run = None;
        }
        instance.parts = written.entities;
        instance.loaded = Some((asset.clone(), slots));
    }
}
