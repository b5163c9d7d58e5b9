//! Lists the emitters that can be seen, and has their particles packed for the GPU.

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::{NoFrustumCulling, RenderLayers},
    },
    ecs::{
        query::QueryData,
        system::{NonSendMarker, SystemParam},
    },
    math::bounding::Aabb3d,
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, renderer::RenderDevice},
};
use motes_core::{Particles, Pose, effect::DrawOrder};
use motes_ecs::{
    ClothState, EffectModifiers, EffectPart, EmitterState, MotesSettings, PartIndex, PoolStep,
    track::Track,
};

use super::{
    frame::{Arrangement, Batch, Frame},
    pack::{Instance, Pool, Source},
    resident::{self, Resident},
    table::{self, Record},
};
use crate::{
    ParticleBounds,
    scene::{
        key::{Figure, Geometry, LookKey},
        lines::Lines,
        look::{Drawn, Resolved},
        strips::Strips,
    },
};

#[derive(QueryData)]
pub(super) struct Emitter {
    entity: Entity,
    drawn: &'static Drawn,
    pool: Option<(&'static Particles, &'static PoolStep, &'static EmitterState, &'static Track)>,
    cloth: Option<&'static ClothState>,
    lines: Option<&'static Lines>,
    strips: Option<&'static Strips>,
    parent: Option<&'static ChildOf>,
    bounds: &'static ParticleBounds,
    visibility: &'static InheritedVisibility,
    part: Option<&'static EffectPart>,
    index: Option<&'static PartIndex>,
}

impl<'w> EmitterItem<'w, '_> {
    fn source(&self) -> Option<Source<'w>> {
        let program = self.drawn.look.as_ref()?.key.program;
        if program.figure == Figure::Line {
            return self.lines.map(Source::Lines);
        } else if program.is_ribbon() {
            return self.strips.map(Source::Strips);
        }
        let (particles, step, state, _) = self.pool?;
        let placed = self.cloth.map_or(&[][..], |cloth| &cloth.drawn);
        Some(Source::Pool(Pool { particles, step, state, placed }))
    }

    /// The frame of its instances' positions.
    fn frame(&self, look: &Resolved) -> Pose {
        let pool = self.pool.filter(|_| !look.key.program.is_ribbon());
        pool.map_or(Pose::IDENTITY, |(_, step, _, track)| track.drawn_frame(step.space()))
    }
}

type Viewpoint<'a> =
    (Entity, &'a Camera, &'a Frustum, &'a GlobalTransform, Option<&'a RenderLayers>);

#[derive(SystemParam)]
pub(super) struct Scene<'w, 's> {
    emitters: Query<'w, 's, Emitter>,
    cameras: Query<'w, 's, Viewpoint<'static>>,
    culling: Query<'w, 's, (Option<&'static RenderLayers>, Has<NoFrustumCulling>)>,
    modifiers: Query<'w, 's, &'static EffectModifiers>,
    settings: Res<'w, MotesSettings>,
}

impl Scene<'_, '_> {
    fn cameras(&self) -> impl Iterator<Item = Viewpoint<'_>> {
        self.cameras.iter().filter(|(_, camera, ..)| camera.is_active)
    }

    /// `None` if it has nothing to draw, or no camera can see it.
    fn batch(&self, emitter: &EmitterItem, look: &Resolved, index: usize) -> Option<Batch> {
        // The GPU's bounds are some frames old, so its particles are never culled by them.
        let resident = emitter.pool.filter(|(_, _, state, _)| state.gpu_slot().is_some());
        let unmeasured = resident.map(|(.., track)| Aabb3d::new(track.now.translation, Vec3::ZERO));
        let bounds = emitter.bounds.get().or(unmeasured);
        let bounds = bounds.filter(|_| {
            emitter.visibility.get() && look.key.program.is_resident == resident.is_some()
        })?;
        let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));

        // An effect's layers and culling pass down to its parts, and a structure's to its springs.
        let parent = emitter.parent.filter(|_| emitter.pool.is_none());
        let structure = parent.and_then(|parent| self.emitters.get(parent.parent()).ok());
        let (owner, part) =
            structure.map_or((emitter.entity, emitter.part), |it| (it.entity, it.part));
        let player = EffectPart::player(part, owner);
        let inherited = || self.culling.iter_many([emitter.entity, owner, player]);
        let origin = emitter.pool.map_or(min, |(.., track)| track.now.translation);
        let batch = Batch {
            entity: emitter.entity,
            look: index,
            slots: 0..emitter.source()?.len() as u32 * look.key.program.slots(),
            record: 0,
            bounds: (resident.is_none() && !inherited().any(|(_, unculled)| unculled))
                .then(|| Aabb::from_min_max(min, max)),
            layers: inherited().find_map(|(layers, _)| layers).cloned().unwrap_or_default(),
            arrangement: match look.order {
                DrawOrder::OldOnTop => Arrangement::YoungestFirst,
                _ => Arrangement::OldestFirst,
            },
            // The emitter is steadier than the middle of its particles, so two do not flicker.
            anchor: origin.clamp(min, max),
            z: origin.z,
            casts_shadows: look.casts_shadows,
            order: (player, emitter.index.map_or(0, |index| index.0)),
        };
        let seen = self.cameras().any(|(_, _, frustum, _, layers)| {
            batch.is_on(layers) && (batch.casts_shadows || batch.is_in(frustum))
        });
        seen.then_some(batch)
    }

    /// What the GPU back end must know to pack a batch.
    fn request(&self, batch: &Batch, look: &LookKey) -> resident::Batch {
        let ribbon = self.emitters.get(batch.entity).ok().and_then(|emitter| {
            let ribbon = emitter.drawn.look.as_ref()?.style.ribbon.as_deref()?;
            Some((emitter.strips?.lead, ribbon.facing, ribbon.uv))
        });
        resident::Batch {
            entity: batch.entity,
            arrangement: batch.arrangement,
            record: batch.record,
            slots_each: look.program.slots(),
            lies_flat: look.program.geometry == Geometry::OnSurface,
            ribbon,
        }
    }

    /// Adds an emitter's record, and its batch or one for each camera that it is sorted for.
    fn add(&self, emitter: &EmitterItem, look: &Resolved, mut batch: Batch, frame: &mut Frame) {
        let pose = emitter.frame(look);
        if let Some((_, step, state, _)) = emitter.pool {
            batch.record = frame.table.push(Record {
                frame: pose,
                style: &look.style,
                emitter: state.settings(),
                modifiers: EffectModifiers::valid(self.modifiers.get(batch.order.0).ok()),
                time: step.drawn_time(),
            });
        }
        if look.order != DrawOrder::Depth {
            return frame.batches.push(batch);
        }
        for (camera, _, frustum, transform, layers) in self.cameras() {
            if batch.shows(camera, frustum, layers) {
                let back = pose.scale * (pose.rotation.conjugate() * *transform.back());
                let arrangement = Arrangement::ByDepth { camera, back };
                frame.batches.push(Batch { arrangement, ..batch.clone() });
            }
        }
    }
}

pub(super) fn extract(
    scene: Extract<Scene>,
    device: Res<RenderDevice>,
    (frame, mut resident): (ResMut<Frame>, ResMut<Resident>),
    mut look_indices: Local<HashMap<LookKey, usize>>,
    // On the main thread, which otherwise waits, it packs beside the pool's threads.
    _: NonSendMarker,
) {
    let frame = frame.into_inner();
    frame.looks.clear();
    frame.batches.clear();
    frame.table.0.clear();
    look_indices.clear();
    let limits = device.limits();
    let max_texels = table::WIDTH * (limits.max_texture_dimension_2d as usize - 1);

    for emitter in &scene.emitters {
        let Some(look) = &emitter.drawn.look else { continue };
        let index = *look_indices.entry(look.key).or_insert_with(|| {
            frame.looks.push(look.key);
            frame.looks.len() - 1
        });
        if let Some(batch) = scene.batch(&emitter, look, index)
            && frame.table.0.len() < max_texels
        {
            scene.add(&emitter, look, batch, frame);
        }
    }

    // Laid out by look, and from back to front for the first camera, emitters that are drawn one
    // after another lie one after another, and can share a call.
    let first = scene.cameras().min_by_key(|(_, camera, ..)| camera.order);
    let back = first.map_or(Vec3::Z, |(.., transform, _)| *transform.back());
    frame.batches.sort_unstable_by(|a, b| {
        let depth = a.anchor.dot(back).total_cmp(&b.anchor.dot(back));
        let place = |batch: &Batch| {
            let look = &frame.looks[batch.look];
            (look.program.is_resident, !look.program.is_detailed(), batch.look)
        };
        place(a).cmp(&place(b)).then(depth).then(a.order.cmp(&b.order))
    });
    let packed =
        frame.batches.partition_point(|batch| !frame.looks[batch.look].program.is_resident);
    let mut on_gpu = frame.batches.split_off(packed);
    resident.batches.clear();
    for (nth, batch) in (0..).zip(&mut on_gpu) {
        batch.slots = nth..nth + 1;
        resident.batches.push(scene.request(batch, &frame.looks[batch.look]));
    }

    let room = (limits.max_buffer_size / size_of::<Instance>() as u64).min(u32::MAX.into());
    let source = |entity| scene.emitters.get(entity).ok()?.source();
    frame.lay_out(room as u32);
    frame.sort(source, &scene.settings);
    frame.pack(source, &scene.settings);
    frame.batches.append(&mut on_gpu);
    frame.batches.sort_unstable_by_key(|batch| batch.order);
}
