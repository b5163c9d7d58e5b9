//! Sorts pools into islands: sets that act on each other, through springs or `mutual` contacts.

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    math::bounding::{Aabb3d, IntersectsVolume},
    prelude::*,
};
use motes_core::{
    collision::{BroadPhase, Filter, Proxy, Scope, Search, reach_of},
    dynamics,
    particles::Particles,
    program::Mover,
    step::Phase,
};

use super::{
    cloth::ClothState,
    spring::{Spring, SpringState},
    structure::StructureState,
};
use crate::{
    entities::{Particle, ParticleRef},
    pool::{EmitterState, Environment, PassiveState, PoolStep, Progress},
    scene::PoseHistory,
};

/// Which pools the solver moves in this step, and the springs between them.
#[derive(Resource, Default)]
pub(crate) struct Islands {
    /// A union-find forest: each solved pool's parent. The root of an island is its own parent.
    parents: EntityHashMap<Entity>,
    /// In the order that the springs were made.
    pub joints: Vec<Joint>,
    /// These hold only their memory between steps.
    mutual: Vec<MutualPool>,
    broad_phase: BroadPhase,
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

/// A pool whose particles hit other particles.
#[derive(Clone, Copy)]
struct MutualPool {
    entity: Entity,
    dt: f32,
    filter: Filter,
    /// Where its particles may go in this step. It is measured only if there are other effects to meet.
    reach: Option<Aabb3d>,
}

impl MutualPool {
    fn can_meet(&self, other: &Self) -> bool {
        self.dt == other.dt && self.filter.layers & other.filter.layers != 0
    }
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
    mut islands: ResMut<Islands>,
) {
    islands.parents.clear();
    islands.joints.clear();
    islands.mutual.clear();
    for pool in
        pools.iter().filter(|pool| pool.progress.is_at(Phase::Force) && !pool.particles.is_empty())
    {
        if pool.is_mutual() {
            let (entity, dt, filter) = (pool.entity, pool.step.dt(), pool.environment.filter);
            islands.mutual.push(MutualPool { entity, dt, filter, reach: None });
        }
        if pool.is_mutual() || pool.is_structure || pool.cloth.is_some() {
            islands.join(pool.entity, pool.entity);
        }
    }
    islands.join_by_contact(&pools);
    for (entity, mut state) in &mut springs {
        islands.join_by_spring(entity, &mut state, &ends, &pools);
    }
    islands.joints.sort_unstable_by_key(|joint| joint.serial);

    let mut solved = pools.iter_many_mut(islands.parents.keys());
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
        self.parents.is_empty()
    }

    /// The pool that stands for the island of a solved one.
    pub fn root(&self, mut pool: Entity) -> Option<Entity> {
        while let Some(&parent) = self.parents.get(&pool).filter(|&&parent| parent != pool) {
            pool = parent;
        }
        self.parents.contains_key(&pool).then_some(pool)
    }

    /// Puts two pools, or one twice, in an island.
    fn join(&mut self, a: Entity, b: Entity) {
        let [a, b] = [a, b].map(|pool| self.root(pool).unwrap_or(pool));
        let root = if a.index() < b.index() { a } else { b };
        self.parents.extend([(a, root), (b, root)]);
    }

    /// The pools of one effect are always solved together, and those of others while they are near.
    fn join_by_contact(&mut self, pools: &Query<Candidate>) {
        let mut mutual = std::mem::take(&mut self.mutual);
        mutual.sort_unstable_by_key(|pool| (pool.filter.effect, pool.entity));
        for effect in mutual.chunk_by(|a, b| a.filter.effect == b.filter.effect) {
            for (nth, pool) in effect.iter().enumerate() {
                for other in effect[..nth].iter().filter(|other| pool.can_meet(other)) {
                    self.join(pool.entity, other.entity);
                }
            }
        }
        if mutual.iter().any(|pool| pool.filter.effect != mutual[0].filter.effect) {
            for pool in &mut mutual {
                pool.reach =
                    pools.get(pool.entity).ok().map(|it| reach_of(it.particles, &it.step.context));
            }
            self.broad_phase.update(mutual.iter().map(|pool| Proxy {
                aabb: pool.reach,
                scope: Scope { layers: pool.filter.layers, only_for: None },
            }));
            for pool in &mutual {
                let Some(reach) = pool.reach else { continue };
                for index in self.broad_phase.query(pool.filter, Search::Within(reach)) {
                    let other = &mutual[index as usize];
                    if pool.can_meet(other) && other.reach.is_some_and(|its| its.intersects(&reach))
                    {
                        self.join(pool.entity, other.entity);
                    }
                }
            }
        }
        self.mutual = mutual;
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
        self.join(pool, if let End::Particle { pool, .. } = b { pool } else { pool });
        state.placed_length.get_or_insert(from.distance(to));
        self.joints.push(Joint { spring: entity, serial: state.serial, ends: [a, b], pool });
    }
}
