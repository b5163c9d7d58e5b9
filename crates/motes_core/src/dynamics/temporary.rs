//! TEMPORARY: the names and shapes that callers outside `dynamics` still use.
#![allow(missing_docs)]

use std::mem::take;

use super::{
    cloth::{self, ClothInstance, TopologyCache},
    island::{Island, IslandMembers},
    solver::{ball_pool, context::ParallelFor, forces::SubstepForces},
    spring::SpringJoint,
};
use crate::{
    Particles, Pose,
    contact::{Hits, Obstacles},
    effect::{Cloth, Emitter},
    step::{Steady, Tick},
};

pub struct BallPool<'a> {
    pub id: u32,
    pub particles: &'a mut Particles,
    pub settings: &'a Emitter,
    pub masses: &'a [f32],
    pub layers: u32,
    pub steady: Steady,
    pub tick: &'a Tick,
    pub obstacles: Obstacles<'a>,
    pub hits: Option<&'a Hits>,
}

pub struct ClothPool<'a> {
    pub sheet: &'a mut ClothInstance,
    pub particles: &'a mut Particles,
    pub layers: u32,
    pub steady: Steady,
    pub tick: &'a Tick,
    pub obstacles: Obstacles<'a>,
}

#[derive(Default)]
pub struct Solver {
    island: Island,
    balls: Vec<ball_pool::BallPool<'static>>,
    cloths: Vec<cloth::ClothPool<'static>>,
}

fn recycle<A, B>(mut list: Vec<A>) -> Vec<B> {
    list.clear();
    list.into_iter().map(|_| unreachable!()).collect()
}

impl Solver {
    pub fn step(
        &mut self,
        old_balls: &mut [BallPool],
        old_cloths: &mut [ClothPool],
        springs: &mut [SpringJoint],
        (dt, substeps): (f32, u32),
        parallel_for: ParallelFor,
    ) {
        let mut balls = recycle(take(&mut self.balls));
        balls.extend(old_balls.iter_mut().map(|pool| ball_pool::BallPool {
            id: pool.id,
            particles: pool.particles,
            collision: pool.settings.collision,
            mass: pool.settings.mass,
            masses: pool.masses,
            layers: pool.layers,
            steady: pool.steady,
            tick: pool.tick,
            obstacles: pool.obstacles,
            hits: pool.hits,
        }));
        let mut cloths = recycle(take(&mut self.cloths));
        cloths.extend(old_cloths.iter_mut().map(|pool| cloth::ClothPool {
            cloth: pool.sheet,
            particles: pool.particles,
            layers: pool.layers,
            steady: pool.steady,
            tick: pool.tick,
            obstacles: pool.obstacles,
        }));
        let members = IslandMembers { balls: &mut balls, cloths: &mut cloths, springs };
        self.island.step(members, dt, substeps, parallel_for);
        self.balls = recycle(balls);
        self.cloths = recycle(cloths);
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub kept: f32,
    pub share: f32,
}

impl Spread {
    pub fn new(steady: &Steady, dt: f32, h: f32) -> Self {
        let forces = SubstepForces::new(steady, dt, h);
        Self { kept: forces.decay, share: forces.fraction }
    }
}

impl ClothInstance {
    pub fn configure(&mut self, settings: &Cloth, pool: &mut Particles, pose: &Pose) {
        self.update(settings, pool, pose, &mut TopologyCache::default());
    }

    pub fn blow(&mut self, pool: &mut Particles, tick: &Tick) {
        self.apply_aerodynamics(pool, tick);
    }
}
