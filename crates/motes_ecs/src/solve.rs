//! Sorts pools into groups that act on each other, and hands each group to a solver.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use motes_core::{
    Particles,
    cloth::ClothPool,
    effect::{Response, RestLength},
    solver::{self, BallPool, Link, LinkEnd, Solver},
};

use crate::{
    ClothState, EmitterState, MotesSettings, Particle, PoolStep, Spring, SpringBroke, SpringState,
    collider::Colliders,
    jobs,
    particle::sync::{Members, Seat},
    structure::StructureState,
    track::Track,
};

/// A particle's substep costs about as much as a simple pass over this many.
const SUBSTEP_COST: usize = 4;

/// Which pools the solver moves in this step, and the springs between them.
#[derive(Resource, Default)]
pub(crate) struct Plan {
    /// Each pool, with the pool that it is grouped under. One under itself leads its group.
    leaders: EntityHashMap<Entity>,
    ties: Vec<Tie>,
    /// By the leader of their group.
    solvers: EntityHashMap<Solver>,
}

struct Tie {
    spring: Entity,
    serial: u64,
    ends: [End; 2],
    /// The pool of an end that is a particle.
    pool: Entity,
}

#[derive(Clone, Copy)]
enum End {
    Particle { pool: Entity, index: usize },
    Anchor(Vec3, Vec3),
}

impl Plan {
    fn leader(&self, mut pool: Entity) -> Option<Entity> {
        while let Some(&above) = self.leaders.get(&pool).filter(|&&above| above != pool) {
            pool = above;
        }
        self.leaders.contains_key(&pool).then_some(pool)
    }

    /// Puts two pools, or one twice, in a group.
    fn join(&mut self, pools: [Entity; 2]) {
        let [a, b] = pools.map(|pool| self.leader(pool).unwrap_or(pool));
        let first = if a.index() < b.index() { a } else { b };
        self.leaders.extend([(a, first), (b, first)]);
    }
}

/// Runs before the forces, since the solver needs the velocities from before them.
pub(crate) fn plan(
    mut pools: Query<(
        Entity,
        &mut Particles,
        &mut PoolStep,
        &EmitterState,
        Option<&ClothState>,
        Has<StructureState>,
    )>,
    mut springs: Query<(Entity, &mut SpringState), With<Spring>>,
    (seats, tracks): (Query<&Seat, With<Particle>>, Query<&Track, Without<Particle>>),
    mut plan: ResMut<Plan>,
    mut mutual: Local<Vec<Entity>>,
) {
    plan.leaders.clear();
    plan.ties.clear();
    mutual.clear();
    for (entity, pool, step, state, cloth, is_structure) in &pools {
        let is_mutual =
            cloth.map_or(state.settings().collision.mutual, |cloth| cloth.sheet.settings().mutual);
        if !step.is_active() || pool.is_empty() || !(is_mutual || is_structure || cloth.is_some()) {
            continue;
        }
        plan.join([entity; 2]);
        if is_mutual {
            for (other, _, its_step, ..) in pools.iter_many(&*mutual) {
                if its_step.dt() == step.dt() && its_step.layers.intersects(step.layers) {
                    plan.join([entity, other]);
                }
            }
            mutual.push(entity);
        }
    }

    for (entity, mut state) in &mut springs {
        let Some(spring) = &state.valid else { continue };
        // A particle that is paused, or on another clock than the first, serves as an anchor.
        let mut clock = None;
        let [Some((a, from)), Some((b, to))] = spring.ends.map(|end| {
            let Ok(seat) = seats.get(end) else {
                let [from, to] = tracks.get(end).map(|track| [track.from, track.to]).ok()?;
                let from = from.point(spring.anchor_offset);
                return Some((End::Anchor(from, to.point(spring.anchor_offset)), from));
            };
            let (_, pool, step, ..) = pools.get(seat.pool).ok()?;
            let index = pool.index_of(seat.key)?;
            let at = step.tick.pool_pose().point(pool.columns().position_of(index));
            let moves =
                step.is_active() && clock.get_or_insert((step.dt(), seat.pool)).0 == step.dt();
            Some((
                if moves { End::Particle { pool: seat.pool, index } } else { End::Anchor(at, at) },
                at,
            ))
        }) else {
            continue;
        };
        let Some((_, pool)) = clock else { continue };
        plan.join([pool, if let End::Particle { pool, .. } = b { pool } else { pool }]);
        state.placed_length.get_or_insert(from.distance(to));
        plan.ties.push(Tie { spring: entity, serial: state.serial, ends: [a, b], pool });
    }
    plan.ties.sort_unstable_by_key(|tie| tie.serial);

    for (entity, mut pool, mut step, ..) in &mut pools {
        step.solved = plan.leaders.contains_key(&entity);
        if step.solved {
            solver::note_velocities(&mut pool);
        }
    }
}

#[derive(Default)]
struct Group<'a> {
    solver: Solver,
    dt: f32,
    substeps: u32,
    balls: Vec<BallPool<'a>>,
    cloths: Vec<ClothPool<'a>>,
    links: Vec<Link>,
    springs: Vec<Entity>,
}

pub(crate) fn solve(
    mut pools: Query<(
        Entity,
        &mut Particles,
        &PoolStep,
        &EmitterState,
        Option<&mut ClothState>,
        Option<&Members>,
    )>,
    mut springs: Query<&mut SpringState>,
    (colliders, settings): (Res<Colliders>, Res<MotesSettings>),
    mut plan: ResMut<Plan>,
    mut commands: Commands,
) {
    let mut solved: Vec<_> = pools.iter_mut().filter(|pool| pool.2.solved).collect();
    solved.sort_unstable_by_key(|pool| pool.0.index());
    let mut groups = EntityHashMap::<Group>::new();
    let mut work = 0;
    for (entity, particles, step, state, cloth, members) in solved {
        let Some(leader) = plan.leader(entity) else { continue };
        let group = groups.entry(leader).or_insert_with(|| Group {
            solver: plan.solvers.remove(&leader).unwrap_or_default(),
            dt: step.dt(),
            ..default()
        });
        let (particles, rule) = (particles.into_inner(), &state.settings().collision);
        let (layers, steady, tick, obstacles) =
            (step.layers.bits(), step.steady, &step.tick, colliders.met_by(step));
        let substeps =
            cloth.as_ref().map_or(rule.substeps, |cloth| cloth.sheet.settings().substeps);
        group.substeps = group.substeps.max(substeps);
        work += particles.len() * substeps as usize * SUBSTEP_COST;
        match cloth.map(|cloth| &mut cloth.into_inner().sheet) {
            Some(sheet) if !sheet.fits(particles) => {}
            Some(sheet) => {
                group.cloths.push(ClothPool { sheet, particles, layers, steady, tick, obstacles })
            }
            None => group.balls.push(BallPool {
                id: entity.index_u32(),
                particles,
                settings: state.settings(),
                masses: members.map_or(&[], |members| &members.masses),
                layers,
                steady,
                tick,
                obstacles,
                hits: step.hits_wanted(rule).filter(|_| rule.response == Response::Bounce),
            }),
        }
    }

    for tie in &plan.ties {
        let group = plan.leader(tie.pool).and_then(|leader| groups.get_mut(&leader));
        if let Some((group, state)) = group.zip(springs.get(tie.spring).ok())
            && let Some(link) = link(tie, state, &group.balls)
        {
            group.substeps = group.substeps.max(settings.spring_substeps.clamp(1, 256));
            group.links.push(link);
            group.springs.push(tie.spring);
        }
    }

    jobs::run(&settings, work, groups.values_mut(), |group| {
        group.solver.step(
            &mut group.balls,
            &mut group.cloths,
            &mut group.links,
            (group.dt, group.substeps),
        );
    });

    plan.solvers.clear();
    for (leader, group) in groups {
        for (link, &entity) in group.links.iter().zip(&group.springs) {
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
        plan.solvers.insert(leader, group.solver);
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
