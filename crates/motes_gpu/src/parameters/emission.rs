//! When a pool's births fall, and where they start from.

use bevy::prelude::*;
use motes_core::{
    emission::{self, Drawn},
    lowered::Trigger,
    pose::Pose,
};
use motes_ecs::StepInputs;

use super::writer::{ParameterWriter, add_count};
use crate::{
    allocator::{
        plan::PoolDispatch,
        slots::{Role, Slot},
    },
    layout::{Burst, Emission, KeepAlive, MAX_COUNT, Origin, ParentLink, Span, SpawnBatch},
};

fn count(number: u64) -> u32 {
    number.min(MAX_COUNT.into()) as u32
}

impl ParameterWriter<'_> {
    pub(super) fn emission(
        &mut self,
        inputs: &StepInputs,
        dispatch: &PoolDispatch,
        batches: &[emission::SpawnBatch],
        parent: Option<&Slot>,
    ) -> Emission {
        let (emitter, batches) = (inputs.emitter, &batches[dispatch.batches.clone()]);
        let records = Span {
            start: self.pass.reserve::<SpawnBatch>(batches.len()),
            count: batches.len() as u32,
        };
        let mut first = 0;
        for (nth, batch) in batches.iter().enumerate() {
            let origin = emitter.spawner().origin_of(batch).map(|(it, strand)| {
                let (pose, velocity, tint, size) = (it.pose.into(), it.velocity, it.tint, it.size);
                self.pass.push(Origin {
                    pose,
                    velocity,
                    tint,
                    size,
                    particle_seed: it.seed,
                    strand,
                })
            });
            let (start, spacing) = (batch.times.start as f32, batch.times.spacing as f32);
            let record = SpawnBatch {
                first,
                start,
                spacing,
                origin,
                particle_seed: batch.seed.unwrap_or(0),
                number: batch.times.number,
                group: batch.times.group,
                cycle_time: batch.times.cycle_time as f32,
            };
            self.pass.set(records.start, nth, &record);
            add_count(&mut first, count(batch.times.count));
        }

        let keep_alive = dispatch.keep_alive;
        Emission {
            listed: dispatch.listed,
            link: parent.and_then(|parent| self.link(inputs, parent)),
            batches: records,
            keep_alive: KeepAlive {
                population: count(keep_alive.population),
                opens: keep_alive.opens as f32,
                closes: keep_alive.closes as f32,
                spacing: keep_alive.spacing as f32,
                replaces_dying: keep_alive.replaces_dying,
            },
            capacity: count(emitter.settings().max_particles().into()),
            first_key: 0,
            strand: emitter.spawner().own_strand(),
            allowance: dispatch.allowance,
            ceiling: dispatch.ceiling,
        }
    }

    /// Writes how a sub-emitter, or the pool of its spawn events, emits from a parent pool.
    /// Returns the address of the record.
    pub(super) fn link(&mut self, inputs: &StepInputs, parent: &Slot) -> Option<u32> {
        let (context, emitter) = (inputs.parent?, inputs.emitter);
        let (from, settings) = (context.rule.inheritance()?, emitter.settings());
        let stretch = Pose { translation: Vec3::ZERO, rotation: Quat::IDENTITY, ..context.effect };
        let trigger = match parent.role {
            Role::SpawnEvents => Trigger::SpawnEvents,
            Role::Particles => Trigger::of(context.rule)?,
        };
        let timing = emitter.emission().timing;
        let accrued = self.pass.list(timing.rate.accrued.iter().copied());
        let bursts = self.pass.list(settings.bursts.iter().enumerate().map(|(nth, it)| Burst {
            count: it.count as f32,
            count_width: timing.width(Drawn::Count(nth)).round(),
            time: it.time,
            time_width: timing.width(Drawn::Time(nth)),
            chance: it.chance,
            every: it.every,
            times: it.times as f32,
        }));
        let thinning = settings.thinning;
        let viewers =
            self.around.viewers().iter().copied().take_while(|_| thinning.far.is_finite());
        let viewers = self.pass.list::<Vec3>(viewers);
        let sizes = context
            .curves
            .iter()
            .flat_map(|it| &it.size.0)
            .map(|&(at, size)| (at, Vec4::splat(size)));
        let colors = context
            .curves
            .iter()
            .flat_map(|it| &it.color.0)
            .map(|&(at, it)| (at, it.to_linear().to_vec4()));
        let words = |(at, value): (f32, Vec4)| [at].into_iter().chain(value.to_array());
        let (size_keys, color_keys) =
            (self.pass.list(sizes.flat_map(words)), self.pass.list(colors.flat_map(words)));
        Some(self.pass.push(ParentLink {
            parent_slot: parent.handle.index,
            trigger,
            align: from.align.into(),
            rotation: context.effect.rotation,
            up_sign: context.effect.signs().y,
            place: stretch.then(&context.place).into(),
            takes_color: from.color,
            takes_size: from.size,
            takes_curves: context.curves.is_some(),
            size_keys,
            color_keys,
            chance: from.chance,
            seed: emitter.spawner().seed(),
            delay: settings.delay,
            duration: settings.duration,
            delay_width: timing.width(Drawn::Delay),
            rate: settings.rate,
            accrued,
            accrued_spacing: timing.rate.spacing,
            per_distance: settings.per_distance,
            cells: emitter.emission().cells as f32,
            bursts,
            viewers,
            least: thinning.least,
            near: thinning.near,
            far: thinning.far,
            // A spawn event must outlive its last shot, however its age is rounded.
            event_lifetime: (emitter.emission().event_duration() * 1.001 + inputs.step.dt * 0.01)
                as f32,
        }))
    }
}
