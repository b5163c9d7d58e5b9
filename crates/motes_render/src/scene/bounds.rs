//! The box that an emitter's particles are drawn in.

use bevy::{math::bounding::Aabb3d, prelude::*};
use motes_core::{
    Particles,
    step::{Bounds, known_bounds},
};
use motes_ecs::{
    ClothState, EmitterState, MotesSettings, PoolStep,
    jobs::{self, CHUNK, SharedBounds},
    track::Track,
};

use super::{key::Figure, lines::Lines, look::Drawn, strips::Strips};

/// The box in the world that holds an emitter's particles as they are drawn, size and all. An
/// emitter whose box is outside a view is not drawn there, and is simulated all the same. That
/// of an emitter on the GPU is a few frames old, and culls nothing.
#[derive(Component, Debug, Default)]
pub struct ParticleBounds {
    world: Option<Aabb3d>,
    measured: SharedBounds,
}

impl ParticleBounds {
    /// The box, or `None` while there is nothing to draw.
    pub fn get(&self) -> Option<Aabb3d> {
        self.world
    }
}

pub(crate) fn measure(
    mut emitters: Query<
        (
            &mut ParticleBounds,
            &Particles,
            &PoolStep,
            &Drawn,
            &EmitterState,
            &Track,
            Option<&Strips>,
        ),
        (Without<ClothState>, Without<Lines>),
    >,
    mut placed: Query<(&mut ParticleBounds, &Drawn, AnyOf<(&ClothState, &Lines)>)>,
    settings: Res<MotesSettings>,
) {
    // Only streaks, and pools that were written to after they moved, need a pass of their own.
    let streak = |drawn: &Drawn| drawn.look.as_ref().map_or(0.0, |look| look.style.streak);
    let known =
        |pool: &Particles, drawn: &Drawn| known_bounds(pool).filter(|_| streak(drawn) == 0.0);
    let loose =
        |drawn: &Drawn| drawn.look.as_ref().is_some_and(|look| !look.key.program.is_ribbon());
    let unknown = || {
        emitters
            .iter()
            .filter(|(_, pool, _, drawn, ..)| loose(drawn) && known(pool, drawn).is_none())
    };
    let work = unknown().map(|(_, pool, ..)| pool.len()).sum();
    let runs = unknown().flat_map(|(bounds, pool, step, drawn, ..)| {
        let starts = (0..pool.len()).step_by(4 * CHUNK);
        starts
            .map(move |start| (bounds, pool, step, drawn, start..pool.len().min(start + 4 * CHUNK)))
    });
    jobs::run(&settings, work, runs, |(bounds, pool, step, drawn, range)| {
        bounds.measured.add(Bounds::of(pool, range, step.rewind(), streak(drawn), settings.simd));
    });

    for (mut bounds, pool, step, drawn, state, track, strips) in &mut emitters {
        let own = known(pool, drawn).unwrap_or_else(|| bounds.measured.take());
        let measured = state.remote.as_ref().map_or(own, |remote| remote.bounds);
        bounds.world = drawn.look.as_ref().filter(|_| pool.live() > 0).and_then(|look| {
            if look.key.program.is_ribbon() && state.remote.is_none() {
                let points = &strips?.points;
                let size = points.iter().map(|point| point.size).fold(0.0, f32::max);
                let reach = size * state.settings().size_over_life.peak() * look.reach;
                return around(points.iter().map(|point| point.position), reach);
            }
            let frame = track.drawn_frame(step.space());
            let size = measured.size * state.settings().size_over_life.peak() * frame.size_scale();
            let half = frame.to_world().matrix3.abs() * ((measured.max - measured.min) / 2.0);
            let center = frame.point(measured.min.midpoint(measured.max));
            let half = half + size * look.reach;
            (center.is_finite() && half.is_finite()).then(|| Aabb3d::new(center, half))
        });
    }

    // Cloth and lines know already where they are drawn.
    for (mut bounds, drawn, (cloth, lines)) in &mut placed {
        bounds.world = drawn.look.as_ref().and_then(|look| {
            match lines.filter(|_| look.key.program.figure == Figure::Line) {
                Some(lines) => around(lines.list.iter().flat_map(|line| line.ends), lines.width),
                None => {
                    around(cloth?.drawn.iter().copied(), cloth?.sheet.settings().size * look.reach)
                }
            }
        });
    }
}

fn around(points: impl Iterator<Item = Vec3>, margin: f32) -> Option<Aabb3d> {
    let (min, max) = points
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), at| (min.min(at), max.max(at)));
    (min.is_finite() && max.is_finite()).then(|| Aabb3d::from_min_max(min - margin, max + margin))
}
