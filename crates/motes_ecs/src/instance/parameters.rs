//! Writes changed parameters, and the clock, to the numbers that follow them.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use motes_core::{
    effect::{Cloth, Emitter},
    file::{Aspect, ParameterSlots, PartKind},
    format::{Setting, Step},
    particles::Particles,
};

use super::parts::PartWriter;
use crate::{
    effect::{EffectInstance, EffectParameters, FromFile, Playback},
    pool::{EmitterState, PoolStep},
    scene::PoseHistory,
};

pub(crate) fn apply_parameters(
    mut instances: Query<(NameOrEntity, Ref<EffectParameters>, &mut EffectInstance, &Playback)>,
    mut in_place: InPlace,
    mut writer: PartWriter,
) {
    for (name, parameters, mut instance, playback) in &mut instances {
        let is_timed = instance.slots().is_some_and(ParameterSlots::is_timed);
        if !is_timed && !parameters.is_changed() {
            continue;
        }
        let EffectInstance { loaded: Some((_, slots)), error, .. } = &mut *instance else {
            continue;
        };
        let mut changed = if is_timed { slots.set_time(playback.time() as f32) } else { default() };
        if parameters.is_changed() {
            let (set, errors) = slots.set(parameters.iter(), |_| None);
            changed.extend(set);
            error.report(errors, format_args!("effect {name}"));
        }

        let Some((asset, slots)) = &instance.loaded else { continue };
        for slot in changed {
            for binding in slots.compiled().bindings(slot) {
                let Some((part, aspect)) = binding.part else { continue };
                let (entity, path, value) =
                    (instance.part(part), binding.within_part(), binding.value(slots.values()));
                let is_written = match (part.kind, aspect) {
                    (PartKind::Emitter, Aspect::Settings) => in_place.emitter(entity, path, value),
                    (PartKind::Cloth, Aspect::Settings) => in_place.cloth(entity, path, value),
                    _ => false,
                };
                if !is_written {
                    writer.write_one(entity, part, aspect, asset, slots.effect());
                }
                // A rope's look takes its width from the cloth.
                if part.kind == PartKind::Cloth && path == [Step::Field("thickness")] {
                    writer.write_one(entity, part, Aspect::Look, asset, slots.effect());
                }
            }
        }
    }
}

/// Writes a number straight into the large components. The small ones are simply written again.
/// Each method returns false if the game has edited the component, which is then replaced whole.
#[derive(SystemParam)]
pub(crate) struct InPlace<'w, 's> {
    emitters: Query<
        'w,
        's,
        (
            &'static mut Emitter,
            &'static mut FromFile,
            &'static mut EmitterState,
            &'static mut Particles,
            &'static PoolStep,
            &'static PoseHistory,
        ),
        Allow<Disabled>,
    >,
    cloths: Query<
        'w,
        's,
        (&'static mut Cloth, &'static mut FromFile),
        (Without<Emitter>, Allow<Disabled>),
    >,
}

impl InPlace<'_, '_> {
    fn emitter(&mut self, entity: Entity, path: &[Step], value: f32) -> bool {
        let Ok((emitter, mut from_file, mut state, mut pool, step, poses)) =
            self.emitters.get_mut(entity)
        else {
            return false;
        };
        let is_written = write_number(emitter, &mut from_file, path, value);
        if is_written {
            state.set_number(path, value, &mut pool, &poses.to, step.time());
        }
        is_written
    }

    fn cloth(&mut self, entity: Entity, path: &[Step], value: f32) -> bool {
        let cloth = self.cloths.get_mut(entity);
        cloth.is_ok_and(|(cloth, mut from_file)| write_number(cloth, &mut from_file, path, value))
    }
}

fn write_number(
    mut settings: Mut<impl Setting>,
    from_file: &mut FromFile,
    path: &[Step],
    value: f32,
) -> bool {
    if !from_file.runs(&settings) {
        return false;
    }
    (&mut *settings as &mut dyn Setting).set_number_at(path, value);
    from_file.written = settings.last_changed();
    true
}
