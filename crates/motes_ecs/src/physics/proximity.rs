//! Joins the `mutual` pools whose particles may meet in a step.

use bevy::{
    math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
    prelude::*,
};
use motes_core::{
    collision::{BroadPhase, Filter, Proxy, Scope, Search, reach_of, world_box},
    particles::Particles,
    step::StepContext,
};

use super::forest::Forest;

/// A pool of balls that is near more others than this is in a crowd.
const CROWD: usize = 16;

/// A pool whose particles hit other particles.
#[derive(Clone, Copy)]
struct MutualPool {
    entity: Entity,
    dt: f32,
    filter: Filter,
    /// Where its particles may go in this step. It is measured only if there is something to meet.
    reach: Option<Aabb3d>,
    /// Whether it has been joined with all the pools of balls that it can meet.
    is_done: bool,
}

impl MutualPool {
    fn can_meet(&self, other: &Self, within: &Aabb3d) -> bool {
        self.dt == other.dt && other.reach.is_some_and(|reach| reach.intersects(within))
    }

    fn proxy(&self) -> Proxy {
        Proxy {
            aabb: self.reach,
            scope: Scope { layers: self.filter.layers, only_for: None, physics: None },
        }
    }
}

/// It holds only its memory between steps.
#[derive(Default)]
pub(super) struct Proximity {
    balls: Vec<MutualPool>,
    cloths: Vec<MutualPool>,
    ball_broad_phase: BroadPhase,
    cloth_broad_phase: BroadPhase,
    /// The pairs of pools that this step has tested.
    pub tests: usize,
}

impl Proximity {
    pub fn clear(&mut self) {
        self.balls.clear();
        self.cloths.clear();
        self.tests = 0;
    }

    pub fn add(&mut self, entity: Entity, dt: f32, filter: Filter, is_cloth: bool) {
        let list = if is_cloth { &mut self.cloths } else { &mut self.balls };
        list.push(MutualPool { entity, dt, filter, reach: None, is_done: false });
    }

    /// The balls of one effect are always solved together, and those of others while they are near.
    /// A cloth is solved with the balls that are near it. One cloth does not meet another.
    pub fn join<'a>(
        &mut self,
        forest: &mut Forest,
        pool_of: impl Fn(Entity) -> Option<(&'a Particles, &'a StepContext)>,
    ) {
        self.balls
            .sort_unstable_by_key(|pool| (pool.filter.effect, pool.dt.to_bits(), pool.entity));
        let [Some(first), Some(last)] = [self.balls.first(), self.balls.last()] else { return };
        let has_other_effects = first.filter.effect != last.filter.effect;
        self.join_within_effects(forest);
        if has_other_effects || !self.cloths.is_empty() {
            for pool in self.balls.iter_mut().chain(&mut self.cloths) {
                pool.reach =
                    pool_of(pool.entity).map(|(particles, step)| reach_of(particles, step));
            }
        }
        if has_other_effects {
            self.join_nearby_balls(forest);
        }
        if !self.cloths.is_empty() {
            self.cloth_broad_phase.update(self.cloths.iter().map(MutualPool::proxy));
            for nth in 0..self.balls.len() {
                if let Some((particles, step)) = pool_of(self.balls[nth].entity) {
                    self.join_nearby_cloths(forest, self.balls[nth], particles, step);
                }
            }
        }
    }

    fn join_within_effects(&mut self, forest: &mut Forest) {
        for effect in self.balls.chunk_by(|a, b| (a.filter.effect, a.dt) == (b.filter.effect, b.dt))
        {
            let mut first_on_layer = [None; u32::BITS as usize];
            for pool in effect {
                for (layer, first) in first_on_layer.iter_mut().enumerate() {
                    if pool.filter.layers >> layer & 1 == 1 {
                        forest.join(pool.entity, *first.get_or_insert(pool.entity));
                        self.tests += 1;
                    }
                }
            }
        }
    }

    /// Where many pools overlap, each would find all the others. So the first of a crowd joins all
    /// that are in a wider box, and those that are wholly inside that need no search of their own.
    fn join_nearby_balls(&mut self, forest: &mut Forest) {
        self.ball_broad_phase.update(self.balls.iter().map(MutualPool::proxy));
        for nth in 0..self.balls.len() {
            let pool = self.balls[nth];
            let Some(mut within) = pool.reach.filter(|_| !pool.is_done) else { continue };
            let mut found = self.ball_broad_phase.query(pool.filter, Search::Within(within));
            if found.len() > CROWD {
                within = within.grow(2.0 * within.half_size());
                found = self.ball_broad_phase.query(pool.filter, Search::Within(within));
            }
            self.tests += found.len();
            for index in found {
                let other = &mut self.balls[index as usize];
                if pool.can_meet(other, &within) {
                    forest.join(pool.entity, other.entity);
                    other.is_done |= other.filter.layers == pool.filter.layers
                        && other.reach.is_some_and(|reach| within.contains(&reach));
                }
            }
        }
    }

    /// The box of scattered balls can hold many cloths that none of them is near, so each ball
    /// searches by itself.
    fn join_nearby_cloths(
        &mut self,
        forest: &mut Forest,
        pool: MutualPool,
        particles: &Particles,
        step: &StepContext,
    ) {
        let Some(reach) = pool.reach else { return };
        let search = |within| self.cloth_broad_phase.query(pool.filter, Search::Within(within));
        let is_apart = |&cloth: &u32| {
            let cloth = &self.cloths[cloth as usize];
            pool.can_meet(cloth, &reach) && forest.root(cloth.entity) != forest.root(pool.entity)
        };
        let mut apart = search(reach).into_iter().filter(is_apart).count();
        let (columns, pose) = (particles.columns(), step.pool_pose());
        for index in 0..particles.len() {
            if apart == 0 {
                break;
            }
            let center = columns.position_of(index).to_vec3a();
            let margin = columns.size[index] + 2.0 * columns.velocity_of(index).length() * pool.dt;
            let within = world_box(&pose, center - margin, center + margin);
            for cloth in search(within).into_iter().map(|cloth| &self.cloths[cloth as usize]) {
                self.tests += 1;
                if pool.can_meet(cloth, &within) && forest.join(pool.entity, cloth.entity) {
                    apart = apart.saturating_sub(1);
                }
            }
        }
    }
}
