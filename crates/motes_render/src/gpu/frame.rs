//! What is drawn in a frame, and where it lies in the instance buffer.

use std::ops::Range;

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::RenderLayers,
    },
    math::Affine3A,
    prelude::*,
};
use motes_ecs::{
    MotesSettings,
    jobs::{self, CHUNK},
};

use super::{
    pack::{Instance, Run, Sequence, Source},
    table::Table,
};
use crate::scene::key::LookKey;

/// Sorting a particle costs about as much as a simple pass over this many.
const SORT_COST: usize = 16;

/// An emitter that some view may draw.
#[derive(Clone)]
pub(super) struct Batch {
    pub entity: Entity,
    /// An index into [`Frame::looks`].
    pub look: usize,
    /// Slots of the instance buffer. Only the GPU knows those of a resident look, so there each batch
    /// counts as one.
    pub slots: Range<u32>,
    pub record: u32,
    /// `None` if it is never culled.
    pub bounds: Option<Aabb>,
    pub layers: RenderLayers,
    pub arrangement: Arrangement,
    /// The point that it is sorted by, in 3D.
    pub anchor: Vec3,
    /// The emitter's z, which it is sorted by in 2D.
    pub z: f32,
    pub casts_shadows: bool,
    /// Its effect, and its place in the effect's file. At equal depth, this is the drawing order.
    pub order: (Entity, usize),
}

/// The order of a batch's particles.
#[derive(Clone, Copy)]
pub enum Arrangement {
    /// The young are drawn over the old.
    OldestFirst,
    /// The old are drawn over the young.
    YoungestFirst,
    /// From back to front.
    ByDepth {
        /// The one camera that draws the batch.
        camera: Entity,
        /// Toward the camera, in the pool's frame.
        back: Vec3,
    },
}

impl Batch {
    pub fn is_on(&self, layers: Option<&RenderLayers>) -> bool {
        self.layers.intersects(layers.unwrap_or_default())
    }

    /// The near plane is left out, since what lies before it may still cast a shadow.
    pub fn is_in(&self, frustum: &Frustum) -> bool {
        self.bounds
            .is_none_or(|aabb| frustum.intersects_obb(&aabb, &Affine3A::IDENTITY, false, false))
    }

    pub fn shows(&self, camera: Entity, frustum: &Frustum, layers: Option<&RenderLayers>) -> bool {
        let for_another =
            matches!(self.arrangement, Arrangement::ByDepth { camera: own, .. } if own != camera);
        !for_another && self.is_on(layers) && self.is_in(frustum)
    }
}

/// Everything that is drawn in this frame.
#[derive(Resource, Default)]
pub(super) struct Frame {
    /// The look of every emitter, seen or not, so that each is ready when it comes into view.
    pub looks: Vec<LookKey>,
    pub batches: Vec<Batch>,
    pub table: Table,
    /// It keeps its length from frame to frame, so that it is not cleared only to be overwritten.
    buffer: Vec<Instance>,
    used: usize,
    /// The depth order of each sorted batch in turn.
    orders: Vec<u64>,
}

impl Frame {
    pub fn instances(&self) -> &[Instance] {
        &self.buffer[..self.used]
    }

    pub fn particles(&self) -> usize {
        let slots_each = |batch: &Batch| self.looks[batch.look].program.slots() as usize;
        let packed =
            self.batches.iter().filter(|batch| !self.looks[batch.look].program.is_resident);
        packed.map(|batch| batch.slots.len() / slots_each(batch)).sum()
    }

    /// Gives each batch its place in the buffer, which has `room` for so many slots.
    pub fn lay_out(&mut self, room: u32) {
        let mut end = 0;
        for batch in &mut self.batches {
            let each = self.looks[batch.look].program.slots();
            let count = batch.slots.end.min((room - end) / each * each);
            if count < batch.slots.end {
                warn_once!(
                    "this GPU draws at most {room} particles in a frame; the rest are not drawn"
                );
            }
            batch.slots = end..end + count;
            end += count;
        }
        self.used = end as usize;
        if self.buffer.len() < self.used || self.buffer.len() > 4 * self.used + 65_536 {
            self.buffer.resize(self.used, Instance::default());
            self.buffer.shrink_to(2 * self.used);
        }
    }

    pub fn sort<'a>(
        &mut self,
        source: impl Fn(Entity) -> Option<Source<'a>>,
        settings: &MotesSettings,
    ) {
        let sorted = self.batches.iter().filter_map(|batch| {
            let Arrangement::ByDepth { back, .. } = batch.arrangement else { return None };
            let Source::Pool(pool) = source(batch.entity)? else { return None };
            Some((pool, back))
        });
        let total = sorted.clone().map(|(pool, _)| pool.particles.len()).sum();
        self.orders.resize(total, 0);
        self.orders.shrink_to(4 * total);
        let mut rest = &mut self.orders[..];
        let sorts = sorted.filter_map(|it| Some((it, rest.split_off_mut(..it.0.particles.len())?)));
        jobs::run(settings, total * SORT_COST, sorts, |((pool, back), order)| {
            let columns = pool.particles.columns();
            motes_core::sort_by_depth(order, |index| pool.position(&columns, index).dot(back));
        });
    }

    pub fn pack<'a>(
        &mut self,
        source: impl Fn(Entity) -> Option<Source<'a>>,
        settings: &MotesSettings,
    ) {
        let (mut rest, mut orders) = (&mut self.buffer[..self.used], &self.orders[..]);
        let runs = self.batches.iter().flat_map(|batch| {
            let out = rest.split_off_mut(..batch.slots.len()).unwrap_or_default();
            let (source, program) = (source(batch.entity), &self.looks[batch.look].program);
            let sequence = match (batch.arrangement, source) {
                (Arrangement::ByDepth { .. }, Some(Source::Pool(pool))) => {
                    Sequence::Listed(orders.split_off(..pool.particles.len()).unwrap_or_default())
                }
                (Arrangement::YoungestFirst, _) => Sequence::YoungestFirst,
                _ => Sequence::OldestFirst,
            };
            let runs = (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK * program.slots() as usize));
            runs.filter_map(move |(first, out)| {
                Some(Run { source: source?, program, sequence, first, record: batch.record, out })
            })
        });
        jobs::run(settings, self.used, runs, |run| run.pack(settings.simd));
    }
}
