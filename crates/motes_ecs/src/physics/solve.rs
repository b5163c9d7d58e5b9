//! Hands each island to the solver.

use std::{mem::take, ops::Range};

use bevy::{
    ecs::{
        entity::EntityHashMap, entity_disabling::Disabled, query::QueryData, system::SystemParam,
    },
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
    effect::PartLayers,
    entities::ParticleEntities,
    jobs::{self, recycle},
    pool::{EmitterState, Environment, Events, PassiveState, Pool, PoolStep, Progress},
    scene::SceneColliders,
    seekers::Stepping,
    settings::MotesSettings,
};

/// A particle's substep costs about as much as a simple pass over this many.
const SUBSTEP_COST: usize = 4;

/// An island and what it is made of in this step. It is kept, for its warm start and its memory.
#[derive(Default)]
struct IslandState {
    solver: Island,
    /// The `solver_id` of its root, which changes when its effect starts again.
    root_id: Option<u32>,
    /// Whether it sits this step out: it is paused, disabled, or waiting for another's seek.
    is_resting: bool,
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
    pool: &'static mut Pool,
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
    /// The id of each pool of this step, and the last that was given.
    ids: EntityHashMap<u32>,
    last_id: u32,
    /// These hold only their memory between steps.
    pools: Vec<(Entity, SolvedItem<'static, 'static>)>,
    balls: Vec<BallPool<'static>>,
    cloths: Vec<ClothPool<'static>>,
    jobs: Vec<Job<'static, 'static>>,
}

type Job<'a, 'b> = (&'a mut IslandState, &'a mut [BallPool<'b>], &'a mut [ClothPool<'b>]);

/// The pools that the solver may move.
#[derive(SystemParam)]
pub(crate) struct SolvedPools<'w, 's> {
    query: Query<'w, 's, Solved>,
    steps: Query<'w, 's, &'static PoolStep, Allow<Disabled>>,
    layers: PartLayers<'w, 's>,
    stepping: Stepping<'w>,
}

pub(crate) fn solve(
    SolvedPools { mut query, steps, layers, stepping }: SolvedPools,
    mut springs: Query<&mut SpringState>,
    colliders: Res<SceneColliders>,
    settings: Res<MotesSettings>,
    mut islands: ResMut<Islands>,
    mut kept: Local<SolverState>,
    mut commands: Commands,
) {
    let SolverState { by_root, order, .. } = &mut *kept;
    by_root.retain(|&root, island| {
        if stepping.visits_all() || !island.is_resting {
            island.is_resting = steps.get(root).is_ok_and(|step| !step.is_active());
        }
        island.is_resting || islands.root(root) == Some(root)
    });
    order.clear();
    if islands.is_empty() {
        return;
    }
    let mut pools = recycle(take(&mut kept.pools));
    let solved = stepping.iter_mut(&mut query).filter(|pool| pool.progress.mover == Mover::Solver);
    pools.extend(solved.filter_map(|pool| Some((islands.root(pool.entity)?, pool))));
    if pools.iter().any(|(_, solved)| solved.pool.solver_id.is_none()) {
        pools.sort_by_cached_key(|(_, solved)| layers.order(solved.entity));
        for (_, solved) in pools.iter_mut().filter(|(_, it)| it.pool.solver_id.is_none()) {
            kept.last_id = kept.last_id.wrapping_add(1);
            solved.pool.solver_id = Some(kept.last_id);
        }
    }
    pools.sort_unstable_by_key(|(root, solved)| (*root, solved.pool.solver_id));

    let (mut balls, mut cloths) = (recycle(take(&mut kept.balls)), recycle(take(&mut kept.cloths)));
    let SolverState { by_root, order, ids, jobs: listed, .. } = &mut *kept;
    ids.clear();
    let mut work = 0;
    for (root, pool) in pools.drain(..) {
        let island = by_root.entry(root).or_default();
        if order.last() != Some(&root) {
            order.push(root);
            island.begin(pool.step.dt(), balls.len(), cloths.len());
        }
        if pool.entity == root && island.root_id != pool.pool.solver_id {
            (island.solver, island.root_id) = (default(), pool.pool.solver_id);
        }
        ids.insert(pool.entity, pool.pool.solver_id.unwrap_or_default());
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
            && let Some(resolved) = resolve(joint, spring, ids, &balls[island.balls.clone()])
        {
            island.substeps = island.substeps.max(settings.spring_substeps.clamp(1, 256));
            island.joints.push(resolved);
            island.springs.push(joint.spring);
        }
    }

    let mut jobs: Vec<Job> = recycle(take(listed));
    let stepped = by_root.values_mut().filter(|island| !island.is_resting);
    jobs.extend(stepped.map(|island| (island, default(), default())));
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
        let members = IslandMembers {
            balls,
            cloths,
            springs: &mut island.joints,
            may_sleep: settings.sleeping,
        };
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
        islands.counters.add(&island.solver.counters());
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
        id: pool.pool.solver_id.unwrap_or_default(),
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

fn resolve(
    joint: &Joint,
    state: &SpringState,
    ids: &EntityHashMap<u32>,
    balls: &[BallPool],
) -> Option<SpringJoint> {
    let settings = state.valid.as_ref()?.settings;
    let [a, b] = joint.ends.map(|end| match end {
        End::Anchor(from, to) => Some(SpringEnd::Anchor(from, to)),
        End::Particle { pool, index } => {
            let place = balls.binary_search_by_key(ids.get(&pool)?, |balls| balls.id).ok()?;
            Some(SpringEnd::Particle(place, index))
        }
    });
    let rest_length = match settings.rest_length {
        RestLength::Exactly(length) => length,
        _ => state.placed_length?,
    };
    Some(SpringJoint { ends: [a?, b?], settings, rest_length, length: rest_length })
}
