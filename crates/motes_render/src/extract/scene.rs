//! The main world, as extraction reads it: which emitters can be seen, and by which cameras.

use bevy::{
    camera::{
        primitives::{Aabb, Frustum},
        visibility::{NoFrustumCulling, RenderLayers, VisibilityRange},
    },
    ecs::{query::QueryData, system::SystemParam},
    light::NotShadowCaster,
    math::bounding::{Aabb3d, BoundingVolume},
    prelude::*,
};
use motes_core::effect::{Blend, DrawOrder};
use motes_ecs::{EffectModifiers, EffectPart, MotesSettings, PartIndex, Prewarming};

use super::pack::Source;
use crate::{
    appearance::resolve::{Appearance, Layer},
    frame::{
        Frame,
        batch::{Arrangement, Batch, DepthOrder, FileOrder},
    },
    instance::GeneratedInstances,
    pool::Pool,
    scene::{bounds::ParticleBounds, history::History},
};

/// In seconds.
const SETTLING: f64 = 0.5;

/// Anything that has a look: an emitter, a cloth, a structure or a spring.
#[derive(QueryData)]
pub(crate) struct Drawable {
    pub appearance: &'static Appearance,
    entity: Entity,
    pool: Option<Pool>,
    generated: Option<&'static GeneratedInstances>,
    parent: Option<&'static ChildOf>,
    bounds: &'static ParticleBounds,
    pub history: &'static History,
    visibility: &'static InheritedVisibility,
    is_prewarming: Has<Prewarming>,
    part: Option<&'static EffectPart>,
    index: Option<&'static PartIndex>,
}

impl<'w, 's> DrawableItem<'w, 's> {
    /// The GPU's bounds are some frames old. Its particles are taken to be within twice the box round those
    /// and the emitter, once that has had time to grow.
    fn forecast_bounds(&self) -> Option<Aabb3d> {
        let pool = self.pool.filter(|it| it.is_born_in_place() && it.step.time() > SETTLING)?;
        let known = self.bounds.get()?.merge(&Aabb3d::new(pool.origin(), Vec3::ZERO));
        Some(known.grow(Vec3A::splat(known.half_size().max_element())))
    }

    fn source(&self) -> Option<Source<'w, 's>> {
        if self.appearance.look.as_ref()?.is_generated() {
            self.generated.map(Source::Generated)
        } else {
            self.pool.map(Source::Pool)
        }
    }
}

#[derive(QueryData)]
struct Viewpoint {
    entity: Entity,
    camera: &'static Camera,
    frustum: &'static Frustum,
    transform: &'static GlobalTransform,
    layers: Option<&'static RenderLayers>,
    is_3d: Has<Camera3d>,
}

/// Bevy's components that say where a mesh is drawn.
#[derive(QueryData)]
struct Culling {
    layers: Option<&'static RenderLayers>,
    range: Option<&'static VisibilityRange>,
    ignores_frusta: Has<NoFrustumCulling>,
    casts_no_shadow: Has<NotShadowCaster>,
}

#[derive(SystemParam)]
pub(crate) struct Scene<'w, 's> {
    pub emitters: Query<'w, 's, Drawable>,
    pub settings: Res<'w, MotesSettings>,
    cameras: Query<'w, 's, Viewpoint>,
    culling: Query<'w, 's, Culling>,
    modifiers: Query<'w, 's, &'static EffectModifiers>,
}

impl Scene<'_, '_> {
    fn active_cameras(&self) -> impl Iterator<Item = ViewpointItem<'_, '_>> {
        self.cameras.iter().filter(|view| view.camera.is_active)
    }

    /// The direction toward the camera that renders first.
    pub(super) fn first_camera_back(&self) -> Vec3 {
        let first = self.active_cameras().min_by_key(|view| view.camera.order);
        first.map_or(Vec3::Z, |view| *view.transform.back())
    }

    /// What an entity's instances are made from.
    pub(super) fn source(&self, entity: Entity) -> Option<Source<'_, '_>> {
        self.emitters.get(entity).ok()?.source()
    }

    /// An emitter's batch, with slots from 0 and no record. `None` if it has nothing to draw, or no
    /// camera can see it. `index` is the look's place in the frame's list.
    pub(super) fn batch(
        &self,
        emitter: &DrawableItem,
        look: &Layer,
        index: usize,
    ) -> Option<Batch> {
        let is_on_gpu = emitter.pool.is_some_and(|pool| pool.has_gpu_particles());
        let is_shown = emitter.visibility.get() && !emitter.is_prewarming;
        if !is_shown || look.key.program.is_resident != is_on_gpu {
            return None;
        }
        let origin = emitter.pool.map(|pool| pool.origin());
        let bounds = match emitter.bounds.get() {
            Some(bounds) => bounds,
            // The GPU may have particles that it has not reported yet.
            None if is_on_gpu => Aabb3d::new(origin?, Vec3::ZERO),
            None => return None,
        };
        let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
        let origin = origin.unwrap_or(min);

        // An effect's layers and culling pass down to its parts, and a structure's to its springs.
        let parent = emitter.parent.filter(|_| emitter.pool.is_none());
        let structure = parent.and_then(|parent| self.emitters.get(parent.parent()).ok());
        let (owner, part) =
            structure.map_or((emitter.entity, emitter.part), |it| (it.entity, it.part));
        let effect = EffectPart::root(part, owner);
        let inherited = || self.culling.iter_many([emitter.entity, owner, effect]);
        let is_culled = !look.is_unbounded && !inherited().any(|it| it.ignores_frusta);
        let culled_by = if is_on_gpu { emitter.forecast_bounds() } else { Some(bounds) };

        let slots = match emitter.source()? {
            Source::Pool(pool) => pool.particles.drawn_len() as u32 * look.key.program.slots(),
            Source::Generated(instances) => instances.slots().len() as u32,
        };
        let batch = Batch {
            entity: emitter.entity,
            look: index,
            slots: 0..slots,
            record: None,
            bounds: culled_by
                .filter(|_| is_culled)
                .map(|it| Aabb::from_min_max(it.min.into(), it.max.into())),
            layers: inherited().find_map(|it| it.layers).cloned().unwrap_or_default(),
            arrangement: match look.order {
                DrawOrder::OldOnTop => Arrangement::YoungestFirst,
                _ => Arrangement::OldestFirst,
            },
            // The emitter moves less than the middle of its particles, so two neighbours that are
            // sorted by it do not flicker.
            anchor: origin.clamp(min, max),
            z: origin.z,
            sort_bias: look.sort_bias,
            is_shown: true,
            casts_shadows: look.casts_shadows && !inherited().any(|it| it.casts_no_shadow),
            order: FileOrder { effect, part: emitter.index.map_or(0, |index| index.0) },
        };
        let is_in_range = |range: &VisibilityRange, eye: Vec3| {
            let point = if range.use_aabb { min.midpoint(max) } else { origin };
            range.is_visible_at_all(eye.distance(point))
        };
        let range = inherited().find_map(|it| it.range);
        let is_seen = self.active_cameras().any(|view| {
            batch.is_on_layers(view.layers)
                && range.is_none_or(|range| is_in_range(range, view.transform.translation()))
                && (batch.casts_shadows || batch.is_in_frustum(view.frustum))
        });
        is_seen.then_some(batch)
    }

    /// Adds an emitter's record, and its batch or one for each camera that it is sorted for.
    pub(super) fn add(
        &self,
        emitter: &DrawableItem,
        look: &Layer,
        mut batch: Batch,
        frame: &mut Frame,
    ) {
        if let (Some(pool), Some(style)) = (&emitter.pool, &look.style) {
            let modifiers = EffectModifiers::valid(self.modifiers.get(batch.order.effect).ok());
            let placement = emitter.history.placement(pool, &look.key.program);
            let record = frame.table.push_record(pool, &placement, style, &modifiers);
            batch.record = Some(record | pool.mirror_bits());
        }
        if look.order != DrawOrder::Depth
            || look.key.program.variant.blend == Blend::Opaque
                && self.cameras.iter().all(|it| it.is_3d)
        {
            frame.batches.push(batch);
            return;
        }
        let pose = emitter.pool.map(|pool| pool.frame()).unwrap_or_default().to_world();
        let bounds = emitter.bounds.get().unwrap_or(Aabb3d::new(batch.anchor, Vec3::ZERO));
        for view in
            self.active_cameras().filter(|it| batch.is_visible(it.entity, it.frustum, it.layers))
        {
            // Depth in the world is (M p + t) · back, which is p · (Mᵀ back) + t · back.
            let back = view.transform.back().to_vec3a();
            let (middle, half) =
                (bounds.center().dot(back) + batch.sort_bias, bounds.half_size().dot(back.abs()));
            let order = DepthOrder {
                depth: (pose.matrix3.transpose() * back)
                    .extend(pose.translation.dot(back) + batch.sort_bias),
                camera: view.entity,
                back: view.is_3d.then_some(back.into()),
                range: [middle - half, middle + half],
            };
            frame.batches.push(Batch {
                arrangement: Arrangement::ByDepth(order),
                casts_shadows: false,
                ..batch.clone()
            });
        }
        if batch.casts_shadows {
            frame.batches.push(Batch { is_shown: false, ..batch });
        }
    }
}
