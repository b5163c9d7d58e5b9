//! The substepped solver, which moves everything that has springs or mutual contacts.
//!
//! Balls meet by warm-started soft impulses, as in Erin Catto's Box2D 3, which lets a pile come to
//! rest. Springs and cloth are XPBD with one pass in each substep, after Macklin et al., "Small
//! Steps in Physics Simulation". The `Force` stage's change of velocity is spread over the substeps.

mod bodies;
mod bounces;
mod contacts;
pub(crate) mod grid;
mod impulses;
mod links;
mod memory;
mod neighbours;
mod search;

use std::ops::{Mul, Sub};

pub(crate) use self::bodies::{Bodies, Body};
pub use self::{
    bodies::BallPool,
    links::{Link, LinkEnd},
};
use self::{contacts::Contacts, links::Links};
use crate::{Particles, cloth::ClothPool, step::Steady};

/// Calls a job with each number below a count, on whatever threads the work is worth. It takes that
/// work, as so many particles in a simple pass, then the count, and then the job.
pub type Share<'a> = &'a dyn Fn(usize, usize, &(dyn Fn(usize) + Sync));

/// Solves one group of pools that act on each other. It is kept from step to step, for its memory
/// and for the impulses that start the next step warm.
#[derive(Debug, Default)]
pub struct Solver {
    bodies: Bodies,
    contacts: Contacts,
    links: Links,
}

impl Solver {
    /// Takes a step of `dt`. The pools must be in order of `id`.
    pub fn step(
        &mut self,
        balls: &mut [BallPool],
        cloths: &mut [ClothPool],
        links: &mut [Link],
        (dt, substeps): (f32, u32),
        share: Share,
    ) {
        let Self { bodies, contacts, links: springs } = self;
        let (h, simd) =
            (dt / substeps as f32, balls.first().map(|pool| pool.tick.simd).unwrap_or_default());
        bodies.gather(balls, dt, h);
        springs.gather(links, bodies, dt);
        contacts.find(bodies, balls, (dt, h), share);
        cloths.iter_mut().for_each(|cloth| cloth.begin(bodies, h));

        let (springy, impulses) = (&contacts.springy, &mut contacts.ledger.impulses);
        for substep in 0..substeps {
            bodies.accelerate();
            bounces::bounce(springy, impulses, bodies, h);
            impulses.warm_start(&mut bodies.all, simd);
            impulses.push_apart(&mut bodies.all, h, simd);
            bodies.advance(h);
            springs.solve(bodies, h);
            cloths.iter_mut().for_each(|cloth| cloth.substep(bodies, substep, substeps));
            impulses.relax(&mut bodies.all, h, simd);
        }

        contacts.finish(bodies, balls);
        springs.finish(links, bodies);
        bodies.scatter(balls);
        cloths.iter_mut().for_each(ClothPool::finish);
    }
}

/// Notes a pool's velocities before the `Force` stage, so that the solver can tell what it did.
pub fn note_velocities(pool: &mut Particles) {
    let mut noted = std::mem::take(&mut pool.before_forces);
    noted.clear();
    let columns = pool.columns();
    noted.extend((0..pool.len()).map(|index| columns.velocity_of(index)));
    pool.before_forces = noted;
}

/// The `Force` stage's work, restated for substeps: each does `v = v * kept + gained`. Drag is
/// taken out and applied anew, so that it acts on the velocity of the moment.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    /// What the drag leaves of a velocity in a substep.
    pub kept: f32,
    kept_in_step: f32,
    /// A substep's part of the velocity that the forces give in a step.
    pub share: f32,
}

impl Spread {
    /// For substeps of `h`, in a step of `dt`.
    pub fn new(steady: &Steady, dt: f32, h: f32) -> Self {
        let (in_step, in_substep) = (steady.decay(dt.into()), steady.decay(h.into()));
        Self {
            kept: in_substep.0,
            kept_in_step: in_step.0,
            share: (in_substep.1 / in_step.1) as f32,
        }
    }

    pub(crate) fn gained<V: Sub<Output = V> + Mul<f32, Output = V>>(
        &self,
        before: V,
        after: V,
    ) -> V {
        (after - before * self.kept_in_step) * self.share
    }
}
