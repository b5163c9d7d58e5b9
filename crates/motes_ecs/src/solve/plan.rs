//! Sorts pools into groups that act on each other.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use motes_core::{Particles, effect::MotesLayers, solver};

use crate::{
    ClothState, EmitterState, Particle, PoolStep, Spring, SpringState, particle::sync::Seat,
    structure::StructureState, track::Track,
};

/// Which pools the solver moves in this step, and the springs between them.
#[derive(Resource, Default)]
pub(crate) struct Plan {
    /// Each pool, with the pool that it is grouped under. One under itself leads its group.
    pub leaders: EntityHashMap<Entity>,
    pub ties: Vec<Tie>,
}

pub(crate) struct Tie {
    pub spring: Entity,
    serial: u64,
    pub ends: [End; 2],
    /// The pool of an end that is a particle.
    pub pool: Entity,
}

#[derive(Clone, Copy)]
pub(crate) enum End {
    Particle { pool: Entity, index: usize },
    Anchor(Vec3, Vec3),
}

impl Plan {
    pub fn leader(&self, mut pool: Entity) -> Option<Entity> {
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
    mut mutual: Local<Vec<(Entity, (f32, MotesLayers))>>,
) {
    plan.leaders.clear();
    plan.ties.clear();
    mutual.clear();
    for (entity, pool, step, state, cloth, is_structure) in
        pools.iter().filter(|pool| pool.2.is_staged())
    {
        let is_mutual =
            cloth.map_or(state.settings().collision.mutual, |cloth| cloth.sheet.settings().mutual);
        if pool.is_empty() || !(is_mutual || is_structure || cloth.is_some()) {
            continue;
        }
        plan.join([entity; 2]);
        if is_mutual {
            // One pool of each kind stands for all that are like it.
            let kind = (step.dt(), step.layers);
            for (other, _) in
                mutual.iter().filter(|(_, it)| it.0 == kind.0 && it.1.intersects(kind.1))
            {
                plan.join([entity, *other]);
            }
            if mutual.iter().all(|(_, it)| *it != kind) {
                mutual.push((entity, kind));
            }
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
        step.solved = !step.fused && plan.leaders.contains_key(&entity);
        if step.solved {
            solver::note_velocities(&mut pool);
        }
    }
}
