//! What each stage does to a run of particles, whether in a pass of its own or in a fused one.

use bevy::prelude::*;
use motes_core::{
    ColumnsMut, Particles, contact,
    effect::Response,
    step::{self, Bounds, Source, Steady},
};

use crate::{PoolStep, collider::Colliders, field::Fields};

/// What a kernel may know about the pool that its run of particles is from.
#[derive(Clone, Copy)]
pub(crate) struct Kernels<'a> {
    pub source: &'a Source,
    pub step: &'a PoolStep,
    pub player: Entity,
}

impl Kernels<'_> {
    pub fn steady(self, fields: &Fields) -> Steady {
        let tick = &self.step.tick;
        Steady::of(self.source.forces(tick).chain(fields.on(self.step, self.player)), tick)
    }

    pub fn accelerate(self, run: &mut ColumnsMut, fields: &Fields) {
        let PoolStep { steady, tick, .. } = self.step;
        steady.apply(run, tick);
        for force in self.source.forces(tick).chain(fields.on(self.step, self.player)) {
            force.apply(run, steady, tick);
        }
        self.source.steer(run, tick);
    }

    /// Whether the steady forces are all that acts on it.
    pub fn coasts(self, fields: &Fields) -> bool {
        let tick = &self.step.tick;
        let mut forces = self.source.forces(tick).chain(fields.on(self.step, self.player));
        forces.all(|force| force.is_steady())
            && !(self.limits_speed() || self.sweeps() || self.kills() || self.grows())
    }

    pub fn fit_columns(self, pool: &mut Particles) {
        step::keep_previous(pool, self.step.solved || !self.step.colliders.is_empty());
    }

    pub fn limits_speed(self) -> bool {
        self.source.settings().max_speed.is_finite()
    }

    pub fn limit_speed(self, run: &mut ColumnsMut) {
        step::limit_speed(run, self.source.settings().max_speed, &self.step.tick);
    }

    pub fn integrate(self, run: &mut ColumnsMut) -> Bounds {
        step::integrate(run, &self.step.steady, &self.step.tick)
    }

    /// The solver has bounced its own particles, but leaves sticking and dying to the sweep.
    pub fn sweeps(self) -> bool {
        let bounces = || self.source.settings().collision.response == Response::Bounce;
        !(self.step.colliders.is_empty() || self.step.solved && bounces())
    }

    pub fn sweep(self, run: &mut ColumnsMut, colliders: &Colliders) {
        let (step, rule) = (self.step, &self.step.collision(self.source.settings()));
        let met = colliders.met_by(step);
        contact::collide(run, rule, met, (&step.steady, &step.tick), step.hits_wanted(rule));
    }

    pub fn kills(self) -> bool {
        !self.source.settings().kill.is_empty()
    }

    pub fn kill(self, run: &mut ColumnsMut) {
        step::kill(run, &self.source.settings().kill, &self.step.tick);
    }

    pub fn grows(self) -> bool {
        self.source.settings().growth != 1.0
    }

    pub fn grow(self, run: &mut ColumnsMut) {
        step::grow(run, self.source.settings(), &self.step.tick);
    }
}
