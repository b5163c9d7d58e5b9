//! Sorts pools into islands: sets that act on each other, through springs or `mutual` contacts.

use bevy::{ecs::query::QueryData, prelude::*};
use motes_core::{
    dynamics::{self, SolverCounters},
    particles::Particles,
    program::Mover,
    step::Phase,
};

use super::{
    cloth::ClothState,
    forest::Forest,
    proximity::Proximity,
    spring::{Spring, SpringState},
    structure::StructureState,
};
use crate::{
    effect::PartLayers,
    entities::{Particle, ParticleRef},
    pool::{EmitterState, Environment, PassiveState, PoolStep, Progress},
    scene::PoseHistory,
    seekers::Stepping,
};

/// Which pools the solver moves in this step, and the springs between them.
#[derive(Resource, Default)]
pub(crate) struct Islands {
    forest: Forest,
    /// In the order that the springs were made.
    pub joints: Vec<Joint>,
    proximity: Proximity,
    /// The work of the last step.
    pub counters: SolverCounters,
}

/// The work that the solver of balls, springs and cloth did in the last step, for tests and benchmarks.
pub fn solver_counters(world: &World) -> SolverCounters {
    world.get_resource::<Islands>().map(|islands| islands.counters).unwrap_or_default()
}

/// A spring whose ends have been found.
pub(crate) struct Joint {
    pub spring: Entity,
    serial: u64,
    pub ends: [End; 2],
    /// The pool of an end that is a particle.
    pub pool: Entity,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Particle {
        pool: Entity,
        index: usize,
    },
    /// It moves from one point to the other, whatever pulls on it.
    Anchor(Vec3, Vec3),
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Candidate {
    entity: Entity,
    particles: &'static mut Particles,
    progress: &'static mut Progress,
    step: &'static PoolStep,
    environment: &'static Environment,
    emitter: Option<&'static EmitterState>,
    passive: Option<&'static PassiveState>,
    cloth: Option<&'static ClothState>,
    is_structure: Has<StructureState>,
}

impl CandidateReadOnlyItem<'_, '_> {
    fn is_mutual(&self) -> bool {
        match (self.cloth, self.emitter, self.passive) {
            (Some(cloth), ..) => cloth.instance.settings().mutual,
            (_, Some(emitter), _) => emitter.settings().collision.mutual,
            (.., passive) => passive.is_some_and(|it| it.behavior().collision.mutual),
        }
    }
}

/// Runs before the forces, since the solver needs the velocities from before them.
pub(crate) fn build(
    mut pools: Query<Candidate>,
    mut springs: Query<(Entity, &mut SpringState), With<Spring>>,
    ends: SpringEnds,
    layers: PartLayers,
    stepping: Stepping,
    mut islands: ResMut<Islands>,
) {
    let islands = &mut *islands;
    islands.forest.clear();
    islands.joints.clear();
    islands.proximity.clear();
    for pool in stepping
        .iter(&pools)
        .filter(|pool| pool.progress.is_at(Phase::Force) && !pool.particles.is_empty())
    {
        let is_cloth = pool.cloth.is_some();
        if pool.is_mutual() {
            islands.proximity.add(pool.entity, pool.step.dt(), pool.environment.filter, is_cloth);
        }
        if pool.is_mutual() || pool.is_structure || is_cloth {
            islands.forest.insert(pool.entity, is_cloth, layers.order(pool.entity));
        }
    }
    islands.proximity.join(&mut islands.forest, |pool| {
        pools.get(pool).ok().map(|pool| (pool.particles, &pool.step.context))
    });
    islands.counters = SolverCounters::default();
    islands.counters.pool_tests = islands.proximity.tests;
    for (entity, mut state) in &mut springs {
        islands.join_by_spring(entity, &mut state, &ends, &pools);
    }
    islands.joints.sort_unstable_by_key(|joint| joint.serial);

    let mut solved = pools.iter_many_mut(islands.forest.pools());
    while let Some(mut pool) = solved.fetch_next() {
        debug_assert!(pool.progress.is_at(Phase::Force), "a solved pool waits before the forces");
        pool.progress.mover = Mover::Solver;
        pool.progress.stop_before(&[Phase::Integrate, Phase::Collide]);
        dynamics::save_velocities(&mut pool.particles);
    }
}

/// What a spring's ends may be.
#[derive(bevy::ecs::system::SystemParam)]
pub(crate) struct SpringEnds<'w, 's> {
    particles: Query<'w, 's, &'static ParticleRef, With<Particle>>,
    anchors: Query<'w, 's, &'static PoseHistory, Without<Particle>>,
}

impl Islands {
    pub fn is_empty(&self) -> bool {
        self.forest.is_empty()
    }

    /// The pool that stands for the island of a solved one.
    pub fn root(&mut self, pool: Entity) -> Option<Entity> {
        self.forest.contains(pool).then(|| self.forest.compress(pool))
    }

    fn join_by_spring(
        &mut self,
        entity: Entity,
        state: &mut SpringState,
        ends: &SpringEnds,
        pools: &Query<Candidate>,
    ) {
        let Some(spring) = &state.valid else { return };
        // A particle that is paused, or on another clock than the first, serves as an anchor.
        let mut first: Option<(f32, Entity)> = None;
        let [Some((a, from)), Some((b, to))] = spring.ends.map(|end| {
            let Ok(particle) = ends.particles.get(end) else {
                let poses = ends.anchors.get(end).ok()?;
                let [from, to] = [poses.from, poses.to].map(|it| it.point(spring.anchor_offset));
                return Some((End::Anchor(from, to), from));
            };
            let pool = pools.get(particle.pool).ok()?;
            let (index, step) = (pool.particles.index_of(particle.key)?, pool.step);
            let at = step.context.pool_pose().point(pool.particles.columns().position_of(index));
            if step.is_active() && first.get_or_insert((step.dt(), pool.entity)).0 == step.dt() {
                return Some((End::Particle { pool: pool.entity, index }, at));
            }
            Some((End::Anchor(at, at), at))
        }) else {
            return;
        };
        let Some((_, pool)) = first else { return };
        self.forest.join(pool, if let End::Particle { pool, .. } = b { pool } else { pool });
        state.placed_length.get_or_insert(from.distance(to));
        self.joints.push(Joint { spring: entity, serial: state.serial, ends: [a, b], pool });
    }
}
