//! Lists the emitters that can be seen, and packs their particles for the GPU.

use std::ops::Range;

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::{NoFrustumCulling, RenderLayers},
    },
    ecs::query::QueryData,
    math::Affine3A,
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, renderer::RenderDevice},
};
use motes_core::Particles;
use motes_ecs::{
    ClothState, EffectPart, EmitterState, MotesSettings, PartIndex, PoolStep,
    jobs::{self, CHUNK},
    track::Track,
};

use super::{
    pack::{Instance, Source},
    table::{self, Table},
};
use crate::{
    ParticleBounds,
    scene::{
        lines::Lines,
        look::{Drawn, Figure, LookKey},
    },
};

/// An emitter that some view may draw.
pub(super) struct Batch {
    entity: Entity,
    /// An index into [`Frame::looks`].
    pub look: usize,
    pub instances: Range<u32>,
    record: u32,
    /// `None` if it is never culled.
    bounds: Option<Aabb>,
    layers: RenderLayers,
    /// The point that it is sorted by, in 3D.
    pub anchor: Vec3,
    /// The emitter's z, which it is sorted by in 2D.
    pub z: f32,
    pub casts_shadows: bool,
    /// Its effect, and its place in the effect's file. At equal depth, this is the drawing order.
    order: (Entity, usize),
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
    count: usize,
}

impl Frame {
    pub fn instances(&self) -> &[Instance] {
        &self.buffer[..self.count]
    }
}

#[derive(QueryData)]
pub(super) struct Emitter {
    entity: Entity,
    drawn: &'static Drawn,
    pool: Option<(&'static Particles, &'static PoolStep, &'static EmitterState, &'static Track)>,
    cloth: Option<&'static ClothState>,
    lines: Option<&'static Lines>,
    parent: Option<&'static ChildOf>,
    bounds: &'static ParticleBounds,
    visibility: &'static InheritedVisibility,
    part: Option<&'static EffectPart>,
    index: Option<&'static PartIndex>,
}

impl<'w> EmitterItem<'w, '_> {
    fn source(&self) -> Option<Source<'w>> {
        if self.drawn.look.as_ref()?.key.figure == Figure::Line {
            return self.lines.map(Source::Lines);
        }
        let (pool, step, ..) = self.pool?;
        Some(Source::Pool(pool, step, self.cloth.map_or(&[], |cloth| &cloth.drawn)))
    }
}

pub(super) fn extract(
    emitters: Extract<Query<Emitter>>,
    cameras: Extract<Query<(&Camera, &Frustum, &GlobalTransform, Option<&RenderLayers>)>>,
    culling: Extract<Query<(Option<&RenderLayers>, Has<NoFrustumCulling>)>>,
    settings: Extract<Res<MotesSettings>>,
    device: Res<RenderDevice>,
    mut frame: ResMut<Frame>,
    mut look_indices: Local<HashMap<LookKey, usize>>,
) {
    let Frame { looks, batches, table, .. } = &mut *frame;
    looks.clear();
    batches.clear();
    table.0.clear();
    look_indices.clear();
    let limits = device.limits();
    let max_texels = table::WIDTH * (limits.max_texture_dimension_2d as usize - 1);

    let cameras = || cameras.iter().filter(|(camera, ..)| camera.is_active);
    for emitter in &emitters {
        let Some(look) = &emitter.drawn.look else { continue };
        let index = *look_indices.entry(look.key).or_insert_with(|| {
            looks.push(look.key);
            looks.len() - 1
        });
        let Some(bounds) = emitter.bounds.get().filter(|_| emitter.visibility.get()) else {
            continue;
        };

        let Some(source) = emitter.source() else { continue };

        // An effect's layers and culling pass down to its parts, and a structure's to its springs.
        let parent = emitter.parent.filter(|_| emitter.pool.is_none());
        let structure = parent.and_then(|parent| emitters.get(parent.parent()).ok());
        let owner = structure.as_ref().unwrap_or(&emitter);
        let player = EffectPart::player(owner.part, owner.entity);
        let inherited = || culling.iter_many([emitter.entity, owner.entity, player]);
        let origin = emitter.pool.map_or(bounds.min.into(), |(.., track)| track.now.translation);
        let mut batch = Batch {
            entity: emitter.entity,
            look: index,
            instances: 0..source.len() as u32,
            record: 0,
            bounds: (!inherited().any(|(_, unculled)| unculled))
                .then(|| Aabb::from_min_max(bounds.min.into(), bounds.max.into())),
            layers: inherited().find_map(|(layers, _)| layers).cloned().unwrap_or_default(),
            // The emitter is steadier than the middle of its particles, so two do not flicker.
            anchor: origin.clamp(bounds.min.into(), bounds.max.into()),
            z: origin.z,
            casts_shadows: look.casts_shadows,
            order: (player, emitter.index.map_or(0, |index| index.0)),
        };
        let seen = cameras().any(|(_, frustum, _, layers)| {
            batch.is_on(layers) && (batch.casts_shadows || batch.is_in(frustum))
        });
        if seen && table.0.len() < max_texels {
            if let Some((_, step, state, track)) = emitter.pool {
                let frame = track.drawn_frame(step.space());
                batch.record = table.push(&frame, &look.style, state.settings());
            }
            batches.push(batch);
        }
    }

    // Laid out by look, and from back to front for the first camera, emitters that are drawn one
    // after another lie one after another, and can share a call.
    let first = cameras().min_by_key(|(camera, ..)| camera.order);
    let back = first.map_or(Vec3::Z, |(_, _, transform, _)| *transform.back());
    batches.sort_unstable_by(|a, b| {
        let depth = a.anchor.dot(back).total_cmp(&b.anchor.dot(back));
        a.look.cmp(&b.look).then(depth).then(a.order.cmp(&b.order))
    });
    let room = (limits.max_buffer_size / size_of::<Instance>() as u64).min(u32::MAX.into());
    frame.lay_out(room as u32);
    frame.pack(&emitters, &settings);
    frame.batches.sort_unstable_by_key(|batch| batch.order);
}

impl Frame {
    /// Gives each batch its place in the buffer, which has `room` for so many particles.
    fn lay_out(&mut self, room: u32) {
        let mut end = 0;
        for batch in &mut self.batches {
            let count = batch.instances.end.min(room - end);
            if count < batch.instances.end {
                warn_once!(
                    "this GPU draws at most {room} particles in a frame; the rest are not drawn"
                );
            }
            batch.instances = end..end + count;
            end += count;
        }
        self.count = end as usize;
        if self.buffer.len() < self.count || self.buffer.len() > 4 * self.count + 65_536 {
            self.buffer.resize(self.count, Instance::default());
            self.buffer.shrink_to(2 * self.count);
        }
    }

    fn pack(&mut self, emitters: &Query<Emitter>, settings: &MotesSettings) {
        let mut rest = &mut self.buffer[..self.count];
        let runs = self.batches.iter().flat_map(|batch| {
            let out = rest.split_off_mut(..batch.instances.len()).unwrap_or_default();
            let source = emitters.get(batch.entity).ok().and_then(|emitter| emitter.source());
            let runs = (0..).step_by(CHUNK).zip(out.chunks_mut(CHUNK));
            runs.filter_map(move |(first, out)| Some((source?, first, batch.record, out)))
        });
        jobs::run(settings, self.count, runs, |(source, first, record, out)| {
            source.pack(first, record, out)
        });
    }
}
