//! Hands each island to the solver.

use std::{mem::take, ops::Range};

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use motes_core::{
    collision::Colliders,
    dynamics::{BallPool, Island, IslandMembers, SpringEnd, SpringJoint, cloth::ClothPool},
    effect::{Mass, Response, RestLength},
    particles::Particles,
    program::Mover,
};

use super::{
    cloth::ClothState,
    islands::{End, Islands, Joint},
    spring::{SpringBroke, SpringState},
};
use crate::{
    entities::ParticleEntities,
    jobs::{self, recycle},
    pool::{EmitterState, Environment, Events, PassiveState, PoolStep, Progress},
    scene::SceneColliders,
    settings::MotesSettings,
};

/// A particle's substep costs about as much as a simple pass over this many.
const SUBSTEP_COST: usize = 4;

/// An island and what it is made of in this step. It is kept, for its warm start and its memory.
#[derive(Default)]
struct IslandState {
    solver: Island,
    dt: f32,
    substeps: u32,
    /// Its part of the step's list of ball pools, and of cloths.
    balls: Range<usize>,
    cloths: Range<usize>,
    joints: Vec<SpringJoint>,
    springs: Vec<Entity>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Solved {
    entity: Entity,
    particles: &'static mut Particles,
    step: &'static PoolStep,
    progress: &'static Progress,
    environment: &'static Environment,
    events: &'static Events,
    emitter: Option<&'static EmitterState>,
    passive: Option<&'static PassiveState>,
    cloth: Option<&'static mut ClothState>,
    entities: Option<&'static ParticleEntities>,
}

#[derive(Default)]
pub(crate) struct SolverState {
    by_root: EntityHashMap<IslandState>,
    /// The roots, in the order of their pools.
    order: Vec<Entity>,
    /// These hold only their memory between steps.
    pools: Vec<(Entity, SolvedItem<'static, 'static>)>,
    balls: Vec<BallPool<'static>>,
    cloths: Vec<ClothPool<'static>>,
    jobs: Vec<Job<'static, 'static>>,
}

type Job<'a, 'b> = (&'a mut IslandState, &'a mut [BallPool<'b>], &'a mut [ClothPool<'b>]);

pub(crate) fn solve(
    mut query: Query<Solved>,
    mut springs: Query<&mut SpringState>,
    colliders: Res<SceneColliders>,
    settings: Res<MotesSettings>,
    mut islands: ResMut<Islands>,
    mut kept: Local<SolverState>,
    mut commands: Commands,
) {
    let SolverState { by_root, order, .. } = &mut *kept;
    by_root.retain(|&root, _| islands.root(root) == Some(root));
    order.clear();
    if islands.is_empty() {
        return;
    }
    let mut pools = recycle(take(&mut kept.pools));
    let solved = query.iter_mut().filter(|pool| pool.progress.mover == Mover::Solver);
    pools.extend(solved.filter_map(|pool| Some((islands.root(pool.entity)?, pool))));
    pools.sort_unstable_by_key(|(root, pool)| (*root, pool.entity.index()));

    let (mut balls, mut cloths) = (recycle(take(&mut kept.balls)), recycle(take(&mut kept.cloths)));
    let SolverState { by_root, order, jobs: listed, .. } = &mut *kept;
    let mut work = 0;
    for (root, pool) in pools.drain(..) {
        let island = by_root.entry(root).or_default();
        if order.last() != Some(&root) {
            order.push(root);
            island.begin(pool.step.dt(), balls.len(), cloths.len());
        }
        let count = pool.particles.len();
        let substeps = add_pool(pool, &colliders, &mut balls, &mut cloths);
        (island.balls.end, island.cloths.end) = (balls.len(), cloths.len());
        island.substeps = island.substeps.max(substeps);
        work += count * substeps as usize * SUBSTEP_COST;
    }
    for nth in 0..islands.joints.len() {
        let pool = islands.joints[nth].pool;
        let island = islands.root(pool).and_then(|root| by_root.get_mut(&root));
        let joint = &islands.joints[nth];
        if let Some((island, spring)) = island.zip(springs.get(joint.spring).ok())
            && let Some(resolved) = resolve(joint, spring, &balls[island.balls.clone()])
        {
            island.substeps = island.substeps.max(settings.spring_substeps.clamp(1, 256));
            island.joints.push(resolved);
            island.springs.push(joint.spring);
        }
    }

    let mut jobs: Vec<Job> = recycle(take(listed));
    jobs.extend(by_root.values_mut().map(|island| (island, default(), default())));
    jobs.sort_unstable_by_key(|(island, ..)| {
        (island.balls.end, island.cloths.end, island.balls.start, island.cloths.start)
    });
    let (mut other_balls, mut other_cloths) = (&mut balls[..], &mut cloths[..]);
    for (island, balls, cloths) in &mut jobs {
        *balls = other_balls.split_off_mut(..island.balls.len()).unwrap_or_default();
        *cloths = other_cloths.split_off_mut(..island.cloths.len()).unwrap_or_default();
    }
    let parallel_for =
        |work, count, job: &(dyn Fn(usize) + Sync)| jobs::run(&settings, work, 0..count, job);
    jobs::run(&settings, work, jobs.iter_mut(), |(island, balls, cloths)| {
        let members = IslandMembers { balls, cloths, springs: &mut island.joints };
        island.solver.step(members, island.dt, island.substeps, &parallel_for);
        if cfg!(debug_assertions) {
            island.solver.validate();
            for pool in cloths.iter() {
                pool.cloth.validate();
            }
        }
    });
    *listed = recycle(jobs);

    for island in order.iter().filter_map(|root| by_root.get(root)) {
        islands.counters.add(island.solver.counters());
        island.load_springs(&mut springs, &mut commands);
    }
    (kept.pools, kept.balls, kept.cloths) = (recycle(pools), recycle(balls), recycle(cloths));
}

/// Adds a pool to the balls or to the cloths, and returns the substeps that it asks for.
fn add_pool<'a>(
    pool: SolvedItem<'a, '_>,
    colliders: &'a Colliders,
    balls: &mut Vec<BallPool<'a>>,
    cloths: &mut Vec<ClothPool<'a>>,
) -> u32 {
    let (particles, context, environment) =
        (pool.particles.into_inner(), &pool.step.context, pool.environment);
    let (layers, uniform) = (environment.filter.layers, environment.forces.uniform);
    let colliders = environment.colliders.of(colliders);
    if let Some(ClothState { instance: cloth, .. }) = pool.cloth.map(Mut::into_inner) {
        let substeps = cloth.settings().substeps;
        if cloth.fits(particles) {
            cloths.push(ClothPool { cloth, particles, layers, uniform, context, colliders });
        }
        return substeps;
    }
    let (collision, mass) = match (pool.emitter, pool.passive) {
        (Some(emitter), _) => (emitter.settings().collision, emitter.settings().mass),
        (None, passive) => {
            (passive.map(|it| *it.behavior().collision).unwrap_or_default(), Mass::default())
        }
    };
    balls.push(BallPool {
        id: pool.entity.index_u32(),
        particles,
        collision,
        mass,
        masses: pool.entities.map_or(&[], |entities| &entities.masses),
        filter: environment.filter,
        uniform,
        context,
        colliders,
        hits: pool.events.wanted_hits().filter(|_| collision.response == Response::Bounce),
    });
    collision.substeps
}

impl IslandState {
    fn begin(&mut self, dt: f32, balls: usize, cloths: usize) {
        (self.dt, self.substeps, self.balls, self.cloths) = (dt, 0, balls..balls, cloths..cloths);
        self.joints.clear();
        self.springs.clear();
    }

    /// Notes how near each spring is to breaking, and breaks those that are past it.
    fn load_springs(&self, springs: &mut Query<&mut SpringState>, commands: &mut Commands) {
        for (resolved, &entity) in self.joints.iter().zip(&self.springs) {
            let Ok(mut state) = springs.get_mut(entity) else { continue };
            let breaking = resolved.settings.breaking_strain * resolved.rest_length;
            state.load = if breaking > 0.0 {
                (resolved.length - resolved.rest_length).abs() / breaking
            } else {
                0.0
            };
            if let Some(spring) = state.valid.as_ref().filter(|_| state.load > 1.0) {
                commands.trigger(SpringBroke { entity, ends: spring.ends });
                commands.entity(entity).try_despawn();
            }
        }
    }
}

fn resolve(joint: &Joint, state: &SpringState, balls: &[BallPool]) -> Option<SpringJoint> {
    let settings = state.valid.as_ref()?.settings;
    let [a, b] = joint.ends.map(|end| match end {
        End::Anchor(from, to) => Some(SpringEnd::Anchor(from, to)),
        End::Particle { pool, index } => {
            let place = balls.binary_search_by_key(&pool.index_u32(), |balls| balls.id).ok()?;
            Some(SpringEnd::Particle(place, index))
        }
    });
    let rest_length = match settings.rest_length {
        RestLength::Exactly(length) => length,
        _ => state.placed_length?,
    };
    Some(SpringJoint { ends: [a?, b?], settings, rest_length, length: rest_length })
}
