//! Writes each particle entity's transform, between the last two steps as it is drawn.

use bevy::{math::Affine3A, prelude::*};
use motes_core::{
    Particles, Pose,
    drawn::{Drawn, Moment},
    effect::{OverLife, Space},
};

use super::{
    Particle,
    roll::Rolls,
    sync::{Loose, Members, Seat},
};
use crate::{
    EmitterState, MotesSettings, PoolStep,
    jobs::{self, CHUNK},
    track::{Placer, Track},
};

/// What places the particles of one pool.
pub(crate) struct Drawing<'a> {
    drawn: &'a [Drawn],
    /// `None` for the world's own.
    frame: Option<Pose>,
    /// `None` if no emitter sets the size and the rotation.
    growth: Option<&'a OverLife<f32>>,
}

impl Drawing<'_> {
    #[inline(always)]
    fn pose(&self, index: usize, old: &Transform) -> Transform {
        let [[x, y, z, size], [life, angle, ..]] = self.drawn[index];
        let mut own = Transform::from_xyz(x, y, z);
        own.scale = Vec3::splat(size * self.growth.map_or(1.0, |growth| growth.sample(life)));
        if angle != 0.0 {
            own.rotation = Quat::from_rotation_z(angle);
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
    mut pools: Query<(&Particles, &mut Members, &PoolStep)>,
    settings: Res<MotesSettings>,
) {
    let work = pools.iter().map(|(pool, ..)| 2 * pool.len()).sum();
    let runs = pools.iter_mut().flat_map(|(pool, members, step)| {
        let drawn = &mut members.into_inner().drawn;
        drawn.resize(pool.len(), default());
        drawn.chunks_mut(CHUNK).enumerate().map(move |(nth, run)| (pool, step, nth * CHUNK, run))
    });
    jobs::run(&settings, work, runs, |(pool, step, first, run)| {
        let moment = Moment { rewind: step.rewind(), dt: step.last_dt };
        moment.draw_run(&pool.columns(), first, 0, run, settings.simd);
    });
}

pub(crate) fn place(
    pools: Query<(Entity, &Particles, &Members, &PoolStep, &EmitterState, &Track, Has<Loose>)>,
    related: Query<(Entity, &Seat), (With<Particle>, Or<(With<ChildOf>, With<Children>)>)>,
    mut nodes: ParamSet<(
        Query<
            (&Seat, &mut Transform, &mut GlobalTransform),
            (With<Particle>, Without<ChildOf>, Without<Children>),
        >,
        Placer,
    )>,
    settings: Res<MotesSettings>,
    mut memory: Local<Rolls<'static, Drawing<'static>>>,
) {
    let rolls = std::mem::take(&mut *memory).refilled(pools.iter().map(
        |(entity, pool, members, step, state, track, is_loose)| {
            let growth = (!is_loose).then_some(&state.settings().size_over_life);
            let frame = (step.space() == Space::Local).then_some(track.now);
            (entity, pool, Drawing { drawn: &members.drawn, frame, growth })
        },
    ));
    jobs::for_each_entity(&settings, &mut nodes.p0(), |(seat, mut local, mut global)| {
        let Some((drawing, index)) = rolls.find(seat) else { return };
        let posed @ Transform { translation, rotation, scale } = drawing.pose(index, &local);
        if (translation + scale).is_finite() && rotation.is_finite() {
            // Told of the change, Bevy would work out the same global transform again.
            *local.bypass_change_detection() = posed;
            global.set_if_neq(
                Affine3A::from_scale_rotation_translation(scale, rotation, translation).into(),
            );
        }
    });
    let mut placer = nodes.p1();
    for (entity, seat) in &related {
        let Some((drawing, index)) = rolls.find(seat) else { continue };
        placer.place(entity, |transform, parent| {
            *transform = drawing.pose(index, transform);
            if let Some(parent) = parent {
                transform.translation =
                    parent.affine().inverse().transform_point3(transform.translation);
            }
        });
    }
    *memory = rolls.emptied();
}
