//! Writes each particle entity's transform, between the last two steps as it is drawn.

use std::sync::LazyLock;

use bevy::{
    ecs::change_detection::{ContiguousMut, Tick},
    math::Affine3A,
    prelude::*,
};
use motes_core::{
    effect::{OverLife, Space},
    particles::{Attributes, Drawn, Particles},
    pose::Pose,
};

use super::{
    key_index::{BATCH, ENTITY_COST, KeyIndices},
    list::ParticleEntities,
    particle::{Particle, ParticleRef},
};
use crate::{
    effect::Prewarming,
    jobs::{self, CHUNK},
    pool::{EmitterState, PoolStep},
    scene::{Placer, PoseHistory},
    settings::MotesSettings,
};

/// The size of particles whose effect is not shown yet.
static UNSEEN: LazyLock<OverLife<f32>> = LazyLock::new(|| OverLife::linear(0.0, 0.0));

/// What places the particles of one pool.
pub(crate) struct Drawing<'a> {
    drawn: &'a [Drawn],
    /// `None` for the world's own.
    frame: Option<Pose>,
    /// `None` if no emitter sets the size and the rotation.
    growth: Option<&'a OverLife<f32>>,
    /// The pool and the seconds that it is drawn behind, if its particles have scales or orientations.
    varied: Option<(&'a Particles, f32)>,
}

impl Drawing<'_> {
    #[inline(always)]
    fn pose(&self, drawn: Drawn, index: usize, old: &Transform) -> Transform {
        let [[x, y, z, size], [life, angle, ..]] = drawn;
        let mut own = Transform::from_xyz(x, y, z);
        own.scale = Vec3::splat(size * self.growth.map_or(1.0, |growth| growth.sample(life)));
        if angle != 0.0 {
            own.rotation = Quat::from_rotation_z(angle);
        }
        if let Some((pool, rewind)) = self.varied {
            let columns = pool.columns();
            own.rotation = columns.earlier_orientation_of(index, rewind) * own.rotation;
            own.scale *= columns.scale_of(index);
        }
        if let Some(frame) = &self.frame {
            own.translation = frame.point(own.translation);
            (own.rotation, own.scale) =
                (frame.rotation * own.rotation, own.scale * frame.size_scale());
        }
        if self.growth.is_some() { own } else { old.with_translation(own.translation) }
    }
}

/// Works out how each is drawn, in the order of the columns. The entities are in another.
pub(crate) fn draw(
    mut pools: Query<(&Particles, &mut ParticleEntities, &PoolStep)>,
    settings: Res<MotesSettings>,
) {
    let work = pools.iter().map(|(pool, ..)| 2 * pool.len()).sum();
    let runs = pools.iter_mut().flat_map(|(pool, entities, step)| {
        let drawn = &mut entities.into_inner().drawn;
        drawn.resize(pool.len(), default());
        drawn.chunks_mut(CHUNK).enumerate().map(move |(nth, run)| (pool, step, nth * CHUNK, run))
    });
    jobs::run(&settings, work, runs, |(pool, step, first, run)| {
        step.moment().draw_run(&pool.columns(), first, 0, run, settings.simd);
    });
}

pub(crate) fn place(
    pools: Query<(
        Entity,
        &Particles,
        &ParticleEntities,
        &PoolStep,
        Option<&EmitterState>,
        &PoseHistory,
        Has<Prewarming>,
    )>,
    related: Query<(Entity, &ParticleRef), (With<Particle>, Or<(With<ChildOf>, With<Children>)>)>,
    mut nodes: ParamSet<(
        Query<
            (&ParticleRef, &mut Transform, &mut GlobalTransform),
            (With<Particle>, Without<ChildOf>, Without<Children>),
        >,
        Placer,
    )>,
    settings: Res<MotesSettings>,
    mut memory: Local<KeyIndices<'static, Drawing<'static>>>,
) {
    let indices = std::mem::take(&mut *memory).refilled(pools.iter().map(
        |(entity, pool, entities, step, state, poses, is_prewarming)| {
            let growth =
                state.map(
                    |state| if is_prewarming { &*UNSEEN } else { &state.settings().size_over_life },
                );
            let frame = (step.space() == Space::Local).then_some(poses.now);
            let varied =
                pool.stored().intersects(Attributes::DRAWN).then_some((pool, step.rewind()));
            (entity, pool, Drawing { drawn: &entities.drawn, frame, growth, varied })
        },
    ));
    for (references, locals, globals) in nodes.p0().contiguous_iter_mut().into_iter().flatten() {
        // Told of the change, Bevy would work out the same global transform again.
        let (locals, _) = ContiguousMut::bypass_change_detection_split(locals);
        let (globals, mut ticks) = ContiguousMut::bypass_change_detection_split(globals);
        let now = ticks.this_run();
        let transforms = locals.chunks_mut(BATCH).zip(globals.chunks_mut(BATCH));
        let batches =
            references.chunks(BATCH).zip(transforms).zip(ticks.changed_mut().chunks_mut(BATCH));
        jobs::run(
            &settings,
            ENTITY_COST * references.len(),
            batches,
            |((references, transforms), changed)| {
                place_batch(&indices.find_each(references), transforms, changed, now);
            },
        );
    }
    let mut placer = nodes.p1();
    for (entity, reference) in &related {
        let Some((drawing, index)) = indices.find(reference) else { continue };
        placer.place(entity, |transform, parent| {
            *transform = drawing.pose(drawing.drawn[index], index, transform);
            if let Some(parent) = parent {
                transform.translation = to_local(parent).transform_point3(transform.translation);
            }
        });
    }
    *memory = indices.emptied();
}

/// The inverse of a transform, which in a 2D game may have a scale of 0 along z.
fn to_local(transform: &GlobalTransform) -> Affine3A {
    let mut to_world = transform.affine();
    let Mat3A { x_axis, y_axis, z_axis } = &mut to_world.matrix3;
    if *z_axis == Vec3A::ZERO {
        *z_axis = x_axis.cross(*y_axis).normalize_or_zero();
    }
    to_world.inverse()
}

/// Places entities that have no parent and no children, and marks as `changed` those that move.
fn place_batch(
    found: &[Option<(&Drawing, usize)>; BATCH],
    (locals, globals): (&mut [Transform], &mut [GlobalTransform]),
    changed: &mut [Tick],
    now: Tick,
) {
    let mut drawn = [Drawn::default(); BATCH];
    for (drawn, found) in drawn.iter_mut().zip(found) {
        *drawn = found.map_or(default(), |(drawing, index)| drawing.drawn[index]);
    }
    let entities = locals.iter_mut().zip(globals).zip(changed);
    for (((local, global), changed), (found, drawn)) in entities.zip(found.iter().zip(&drawn)) {
        let Some((drawing, index)) = found else { continue };
        let posed @ Transform { translation, rotation, scale } =
            drawing.pose(*drawn, *index, local);
        if ((translation + scale).extend(0.0) + Vec4::from(rotation)).is_finite_mask().all() {
            let matrix3 = if rotation == Quat::IDENTITY {
                Mat3A::from_diagonal(scale)
            } else {
                Affine3A::from_scale_rotation_translation(scale, rotation, translation).matrix3
            };
            let world = Affine3A { matrix3, translation: translation.into() };
            *changed = if global.affine() == world { *changed } else { now };
            (*local, *global) = (posed, world.into());
        }
    }
}
