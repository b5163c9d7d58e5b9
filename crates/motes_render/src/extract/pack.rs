//! Sorts particles and writes their instances, on all threads.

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

/// Sorting a particle costs about as much as a simple pass over this many.
const SORT_COST: usize = 16;

/// What a batch's instances are made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'w, 's> {
    Pool(PoolItem<'w, 's>),
    Generated(&'w GeneratedInstances),
}

/// Writes the instances of the batches that are on the CPU.
#[derive(Default)]
pub(crate) struct Packer {
    /// The depth order of each sorted batch in turn. An entry's low half is a particle's index.
    depth_orders: Vec<u64>,
}

impl Packer {
    /// `batches` must lie one after another, and fill `out`.
    pub(super) fn pack<'w, 's>(
        &mut self,
        batches: &[Batch],
        looks: &[LookKey],
        mut out: &mut [Instance],
        source: impl Fn(Entity) -> Option<Source<'w, 's>>,
        settings: &MotesSettings,
    ) {
        let work = out.len();
        debug_assert_eq!(work, batches.iter().map(|batch| batch.slots.len()).sum::<usize>());
        self.sort(batches, &source, settings);

        let mut orders = &self.depth_orders[..];
        let chunks = batches.iter().flat_map(|batch| {
            let out = out.split_off_mut(..batch.slots.len()).unwrap_or_default();
            let (source, program) = (source(batch.entity), &looks[batch.look].program);
            let order = match (batch.arrangement, source) {
                (Arrangement::ByDepth { .. }, Some(Source::Pool(pool))) => Order::Listed(
                    orders.split_off(..pool.particles.drawn_len()).unwrap_or_default(),
                ),
                (Arrangement::YoungestFirst, _) => Order::YoungestFirst,
                _ => Order::OldestFirst,
            };
            let chunks = (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK * program.slots() as usize));
            chunks.filter_map(move |(first, out)| {
                Some(Chunk { source: source?, program, order, first, record: batch.record, out })
            })
        });
        jobs::run(settings, work, chunks, |chunk| chunk.pack(settings.simd));
    }

    /// Fills `depth_orders`.
    fn sort<'w, 's>(
        &mut self,
        batches: &[Batch],
        source: &impl Fn(Entity) -> Option<Source<'w, 's>>,
        settings: &MotesSettings,
    ) {
        let sorted = batches.iter().filter_map(|batch| {
            let Arrangement::ByDepth { back, .. } = batch.arrangement else { return None };
            let Source::Pool(pool) = source(batch.entity)? else { return None };
            Some((pool, back))
        });
        let total = sorted.clone().map(|(pool, _)| pool.particles.drawn_len()).sum();
        self.depth_orders.resize(total, 0);
        self.depth_orders.shrink_to(4 * total);

        let mut rest = &mut self.depth_orders[..];
        let sorts = sorted.filter_map(|(pool, back)| {
            Some((pool, back, rest.split_off_mut(..pool.particles.drawn_len())?))
        });
        jobs::run(settings, total * SORT_COST, sorts, |(pool, back, order)| {
            let columns = pool.particles.drawn_columns();
            motes_core::particles::sort_by_depth(order, |index| {
                pool.position(&columns, index).dot(back)
            });
        });
    }
}

/// The order in which a pool's particles are drawn.
#[derive(Clone, Copy)]
enum Order<'a> {
    OldestFirst,
    YoungestFirst,
    /// As `sort_by_depth` leaves it.
    Listed(&'a [u64]),
}

/// Some of a batch's instances, which one thread writes.
struct Chunk<'a, 'w, 's> {
    source: Source<'w, 's>,
    program: &'a ProgramKey,
    order: Order<'a>,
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
        match self.order {
            // The usual case reads the columns in order, and writes whole instances by SIMD.
            Order::OldestFirst if is_plain => {
                let (columns, tag) = (pool.particles.drawn_columns(), self.tag(&pool));
                let out = bytemuck::cast_slice_mut(self.out);
                pool.step.moment().draw_run(&columns, first, tag, out, simd);
            }
            Order::OldestFirst => self.gather(&pool, first.., simd),
            Order::YoungestFirst => {
                self.gather(&pool, (0..pool.particles.drawn_len() - first).rev(), simd)
            }
            Order::Listed(order) => {
                self.gather(&pool, order[first..].iter().map(|&entry| entry as u32 as usize), simd);
            }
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
