//! Hands each group of pools to a solver.

mod plan;

use std::{mem::take, ops::Range};

use bevy::{
    ecs::{entity::EntityHashMap, query::QueryData},
    prelude::*,
};
use motes_core::{
    Particles,
    cloth::ClothPool,
    effect::{Response, RestLength},
    solver::{BallPool, Link, LinkEnd, Solver},
};

use self::plan::{End, Tie};
pub(crate) use self::plan::{Plan, plan};
use crate::{
    ClothState, EmitterState, MotesSettings, PoolStep, SpringBroke, SpringState,
    collider::Colliders,
    jobs::{self, recycle},
    particle::sync::Members,
};

/// A particle's substep costs about as much as a simple pass over this many.
const SUBSTEP_COST: usize = 4;

/// Pools that act on each other. It is kept from step to step, for its solver and its memory.
#[derive(Default)]
struct Group {
    solver: Solver,
    dt: f32,
    substeps: u32,
    /// Its part of the step's list of ball pools, and of cloths.
    balls: Range<usize>,
    cloths: Range<usize>,
    links: Vec<Link>,
    springs: Vec<Entity>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Solved {
    entity: Entity,
    particles: &'static mut Particles,
    step: &'static PoolStep,
    state: &'static EmitterState,
    cloth: Option<&'static mut ClothState>,
    members: Option<&'static Members>,
}

#[derive(Default)]
pub(crate) struct Groups {
    by_leader: EntityHashMap<Group>,
    /// The leaders, in the order of their pools.
    order: Vec<Entity>,
    /// These hold only their memory between steps.
    pools: Vec<(Entity, SolvedItem<'static, 'static>)>,
    balls: Vec<BallPool<'static>>,
    cloths: Vec<ClothPool<'static>>,
    jobs: Vec<Job<'static, 'static>>,
}

type Job<'a, 'b> = (&'a mut Group, &'a mut [BallPool<'b>], &'a mut [ClothPool<'b>]);

pub(crate) fn solve(
    mut query: Query<Solved>,
    mut springs: Query<&mut SpringState>,
    (colliders, settings, plan): (Res<Colliders>, Res<MotesSettings>, Res<Plan>),
    mut groups: Local<Groups>,
    mut commands: Commands,
) {
    let Groups { by_leader, order, .. } = &mut *groups;
    by_leader.retain(|&leader, _| plan.leader(leader) == Some(leader));
    order.clear();
    if plan.leaders.is_empty() {
        return;
    }
    let mut pools = recycle(take(&mut groups.pools));
    let solved = query.iter_mut().filter(|pool| pool.step.solved);
    pools.extend(solved.filter_map(|pool| Some((plan.leader(pool.entity)?, pool))));
    pools.sort_unstable_by_key(|(leader, pool)| (*leader, pool.entity.index()));

    let (mut balls, mut cloths) =
        (recycle(take(&mut groups.balls)), recycle(take(&mut groups.cloths)));
    let Groups { by_leader, order, jobs: listed, .. } = &mut *groups;
    let mut work = 0;
    for (leader, pool) in pools.drain(..) {
        let group = by_leader.entry(leader).or_default();
        if order.last() != Some(&leader) {
            order.push(leader);
            group.begin(pool.step.dt(), balls.len(), cloths.len());
        }
        let count = pool.particles.len();
        let substeps = enlist(pool, &colliders, &mut balls, &mut cloths);
        (group.balls.end, group.cloths.end) = (balls.len(), cloths.len());
        group.substeps = group.substeps.max(substeps);
        work += count * substeps as usize * SUBSTEP_COST;
    }
    for tie in &plan.ties {
        let group = plan.leader(tie.pool).and_then(|leader| by_leader.get_mut(&leader));
        if let Some((group, state)) = group.zip(springs.get(tie.spring).ok())
            && let Some(link) = link(tie, state, &balls[group.balls.clone()])
        {
            group.substeps = group.substeps.max(settings.spring_substeps.clamp(1, 256));
            group.links.push(link);
            group.springs.push(tie.spring);
        }
    }

    let mut jobs: Vec<Job> = recycle(take(listed));
    jobs.extend(by_leader.values_mut().map(|group| (group, default(), default())));
    jobs.sort_unstable_by_key(|(group, ..)| {
        (group.balls.end, group.cloths.end, group.balls.start, group.cloths.start)
    });
    let (mut other_balls, mut other_cloths) = (&mut balls[..], &mut cloths[..]);
    for (group, balls, cloths) in &mut jobs {
        *balls = other_balls.split_off_mut(..group.balls.len()).unwrap_or_default();
        *cloths = other_cloths.split_off_mut(..group.cloths.len()).unwrap_or_default();
    }
    let share =
        |work, count, job: &(dyn Fn(usize) + Sync)| jobs::run(&settings, work, 0..count, job);
    jobs::run(&settings, work, jobs.iter_mut(), |(group, balls, cloths)| {
        group.solver.step(balls, cloths, &mut group.links, (group.dt, group.substeps), &share);
    });
    *listed = recycle(jobs);

    for group in order.iter().filter_map(|leader| by_leader.get(leader)) {
        group.load_springs(&mut springs, &mut commands);
    }
    (groups.pools, groups.balls, groups.cloths) = (recycle(pools), recycle(balls), recycle(cloths));
}

/// Adds a pool to the balls or to the cloths, and returns the substeps that it asks for.
fn enlist<'a>(
    SolvedItem { entity, particles, step, state, cloth, members }: SolvedItem<'a, '_>,
    colliders: &'a Colliders,
    balls: &mut Vec<BallPool<'a>>,
    cloths: &mut Vec<ClothPool<'a>>,
) -> u32 {
    let (particles, rule) = (particles.into_inner(), &state.settings().collision);
    let (layers, steady, tick, obstacles) =
        (step.layers.bits(), step.steady, &step.tick, colliders.met_by(step));
    if let Some(ClothState { sheet, .. }) = cloth.map(Mut::into_inner) {
        let substeps = sheet.settings().substeps;
        if sheet.fits(particles) {
            cloths.push(ClothPool { sheet, particles, layers, steady, tick, obstacles });
        }
        return substeps;
    }
    balls.push(BallPool {
        id: entity.index_u32(),
        particles,
        settings: state.settings(),
        masses: members.map_or(&[], |members| &members.masses),
        layers,
        steady,
        tick,
        obstacles,
        hits: step.hits_wanted(rule).filter(|_| rule.response == Response::Bounce),
    });
    rule.substeps
}

impl Group {
    fn begin(&mut self, dt: f32, balls: usize, cloths: usize) {
        (self.dt, self.substeps, self.balls, self.cloths) = (dt, 0, balls..balls, cloths..cloths);
        self.links.clear();
        self.springs.clear();
    }

    /// Notes how near each spring is to breaking, and breaks those that are past it.
    fn load_springs(&self, springs: &mut Query<&mut SpringState>, commands: &mut Commands) {
        for (link, &entity) in self.links.iter().zip(&self.springs) {
            let Ok(mut state) = springs.get_mut(entity) else { continue };
            let breaking = link.settings.breaking_strain * link.rest_length;
            state.load = if breaking > 0.0 {
                (link.length - link.rest_length).abs() / breaking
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

fn link(tie: &Tie, state: &SpringState, balls: &[BallPool]) -> Option<Link> {
    let settings = state.valid.as_ref()?.settings;
    let [a, b] = tie.ends.map(|end| match end {
        End::Anchor(from, to) => Some(LinkEnd::Anchor(from, to)),
        End::Particle { pool, index } => {
            let place = balls.binary_search_by_key(&pool.index_u32(), |balls| balls.id).ok()?;
            Some(LinkEnd::Particle(place, index))
        }
    });
    let rest_length = match settings.rest_length {
        RestLength::Exactly(length) => length,
        _ => state.placed_length?,
    };
    Some(Link { ends: [a?, b?], settings, rest_length, length: rest_length })
}
