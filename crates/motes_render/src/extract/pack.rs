//! Writes the particles' instances, on all threads.

use bevy::prelude::*;
use motes_core::{effect::Space, particles::MIRROR_BITS, simd::SimdLevel};
use motes_ecs::{
    MotesSettings,
    jobs::{self, CHUNK},
};

use crate::{
    appearance::key::{LookKey, ProgramKey},
    frame::batch::{Arrangement, Batch},
    instance::{
        DetailedInstance, Direction, GeneratedInstances, Instance, InstanceSource, VariedInstance,
    },
    pool::PoolItem,
};

/// What a batch's instances are made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'w, 's> {
    Pool(PoolItem<'w, 's>),
    Generated(&'w GeneratedInstances),
}

/// Writes the instances of the batches that are on the CPU. They must lie one after another, and fill `out`.
pub(super) fn pack<'w, 's>(
    batches: &[Batch],
    looks: &[LookKey],
    mut out: &mut [Instance],
    source: impl Fn(&Batch) -> Option<Source<'w, 's>>,
    settings: &MotesSettings,
) {
    let work = out.len();
    debug_assert_eq!(work, batches.iter().map(|batch| batch.slots.len()).sum::<usize>());
    let chunks = batches.iter().flat_map(|batch| {
        let out = out.split_off_mut(..batch.slots.len()).unwrap_or_default();
        let (source, program) = (source(batch), &looks[batch.look].program);
        let is_reversed = matches!(batch.arrangement, Arrangement::YoungestFirst);
        let chunks = (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK * program.slots() as usize));
        chunks.filter_map(move |(first, out)| {
            Some(Chunk { source: source?, program, is_reversed, first, record: batch.record, out })
        })
    });
    jobs::run(settings, work, chunks, |chunk| chunk.pack(settings.simd));
}

/// Some of a batch's instances, which one thread writes.
struct Chunk<'a, 'w, 's> {
    source: Source<'w, 's>,
    program: &'a ProgramKey,
    /// Whether the youngest come first.
    is_reversed: bool,
    /// How many of the batch's instances come before these.
    first: usize,
    record: Option<u32>,
    out: &'a mut [Instance],
}

impl Chunk<'_, '_, '_> {
    fn pack(self, simd: SimdLevel) {
        let pool = match self.source {
            Source::Pool(pool) => pool,
            Source::Generated(instances) => return self.copy(instances),
        };
        let first = self.first;
        let is_plain = self.program.layout().source == InstanceSource::Particles
            && pool.cloth_positions().is_empty();
        if self.is_reversed {
            self.gather(&pool, (0..pool.particles.drawn_len() - first).rev(), simd);
        } else if is_plain {
            // The usual case reads the columns in order, and writes whole instances by SIMD.
            let (columns, tag) = (pool.particles.drawn_columns(), self.tag(&pool));
            pool.step.moment().draw_run(
                &columns,
                first,
                tag,
                bytemuck::cast_slice_mut(self.out),
                simd,
            );
        } else {
            self.gather(&pool, first.., simd);
        }
    }

    /// The word that points to the emitter's record. In the world, each particle adds the mirror of
    /// its own birth to it, so those that a character has left behind do not flip with it.
    fn tag(&self, pool: &PoolItem) -> u32 {
        let record = self.record.unwrap_or(0);
        let has_own_mirror = pool.step.space() == Space::World && pool.cloth.is_none();
        if has_own_mirror { record & !MIRROR_BITS } else { record }
    }

    /// Writes the particles with these indices, until the chunk is full.
    fn gather(
        self,
        pool: &PoolItem,
        indices: impl Iterator<Item = usize> + Clone,
        simd: SimdLevel,
    ) {
        let (columns, slots) = (pool.particles.drawn_columns(), self.program.slots() as usize);
        let (source, tag) = (self.program.layout().source, self.tag(pool));
        let bases = self.out.iter_mut().step_by(slots).map(bytemuck::cast_mut);
        pool.step.moment().draw_listed(&columns, indices.clone(), tag, bases, simd);

        let cloth_positions = pool.cloth_positions();
        if !cloth_positions.is_empty() {
            for (base, index) in self.out.iter_mut().step_by(slots).zip(indices.clone()) {
                base.position = cloth_positions.get(index).copied().unwrap_or(base.position);
            }
        }
        if let InstanceSource::DetailedParticles(direction) = source {
            let instances: &mut [DetailedInstance] = bytemuck::cast_slice_mut(self.out);
            for (instance, index) in instances.iter_mut().step_by(slots / 2).zip(indices.clone()) {
                (instance.direction, instance.motion) = match direction {
                    Direction::Velocity => {
                        let spin = columns.spin.get(index).copied().unwrap_or(0.0);
                        (columns.heading_of(index), Vec3::X * spin)
                    }
                    Direction::SurfaceNormal => (columns.up_of(index), columns.velocity_of(index)),
                };
                instance.age = (columns.age[index] - pool.step.rewind()).max(0.0);
                instance.random = pool.random(columns.key[index]);
            }
        }
        if self.program.is_varied {
            for (instance, index) in
                bytemuck::cast_slice_mut::<_, VariedInstance>(self.out).iter_mut().zip(indices)
            {
                let ((scale, swell), (shade, hue)) =
                    (columns.scale_factors_of(index), columns.shade_of(index));
                let orientation =
                    Vec4::from(columns.earlier_orientation_of(index, pool.step.rewind()));
                instance.detailed.base.size *= swell;
                (instance.scale, instance.hue, instance.attributes) =
                    (scale, hue, columns.custom_of(index));
                instance.orientation =
                    (orientation * f32::from(i16::MAX)).round().as_i16vec4().into();
                instance.shade = (shade * VariedInstance::WHITE).round().as_u16vec4().into();
            }
        }
    }

    /// Copies instances that a look has made itself, and points them to their record.
    fn copy(self, instances: &GeneratedInstances) {
        let slots = self.program.slots() as usize;
        self.out.copy_from_slice(&instances.slots()[self.first * slots..][..self.out.len()]);
        if let Some(record) = self.record {
            for base in self.out.iter_mut().step_by(slots) {
                base.record = record;
            }
        }
    }
}
