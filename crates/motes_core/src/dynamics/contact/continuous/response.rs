//! What an impact does to the balls and their paths.

use bevy_math::Vec3A;

use super::{collider_sweep::ColliderImpact, path::Path};
use crate::{
    collision::{Hit, resting_speed},
    dynamics::{
        contact::{
            colliders::{collider_radius, skin},
            impact::Material,
        },
        solver::{bodies::Bodies, context::SolverContext},
    },
};

/// Applies impacts at one time of a substep.
pub(super) struct Responder<'a> {
    pub bodies: &'a mut Bodies,
    pub paths: &'a mut [Path],
    pub step: &'a SolverContext<'a>,
    pub time: f32,
}

impl Responder<'_> {
    /// Two balls meet. `normal` points from `a` to `b`.
    pub fn hit_ball(&mut self, a: usize, b: usize, normal: Vec3A) {
        let [own, other] =
            [a, b].map(|ball| &self.step.pools[self.bodies.balls[ball].pool as usize].collision);
        let velocity = self.velocity(b) - self.velocity(a);
        let change = self.velocity_change(a, Material::between(own, other), velocity, normal);
        let travel = (self.paths[b].travel - self.paths[a].travel) * (1.0 - self.time);
        let shift = self.shift(travel, change, normal, 0.0);
        let inverse_mass = self.bodies.all[a].inverse_mass + self.bodies.all[b].inverse_mass;
        for (ball, sign) in [(a, -1.0), (b, 1.0)] {
            let share = sign * self.bodies.all[ball].inverse_mass / inverse_mass;
            let path = self.paths[ball];
            self.turn(ball, change * share, path.at(self.time), path.end + shift * share);
        }
    }

    /// A ball bounces off a collider. If it may not go on, it waits there for the next substep.
    pub fn hit_collider(&mut self, index: usize, impact: &ColliderImpact, may_go_on: bool) {
        let ColliderImpact { point, normal, .. } = *impact;
        let ball = self.bodies.balls[index];
        let pool = &self.step.pools[ball.pool as usize];
        let surface = impact.carried / self.step.dt;
        let velocity = self.velocity(index) - surface;
        let speed = -velocity.dot(normal);
        if let Some(hits) = pool.hits.filter(|_| speed > self.resting_speed(index).max(1e-4)) {
            hits.push(Hit {
                key: self.bodies.history.ids[index] as u32,
                nth: 0,
                collider: impact.collider,
                position: (ball.start + point - normal * collider_radius(&ball)).into(),
                normal: normal.into(),
                speed,
                leaving: (surface + velocity.reflect(normal)).into(),
            });
        }
        let change = self.velocity_change(index, Material::of(&pool.collision), velocity, normal);
        let end = self.paths[index].end;
        let shift = self.shift(end - point - impact.carried_after, change, normal, skin(&ball));
        self.turn(index, change, point, if may_go_on { end + shift } else { point });
    }

    /// A ball's velocity at the time of impact. With that at the end of the substep, an elastic
    /// bounce under gravity would gain energy.
    fn velocity(&self, ball: usize) -> Vec3A {
        self.bodies.all[ball].velocity - self.bodies.balls[ball].velocity_gain * (1.0 - self.time)
    }

    fn resting_speed(&self, ball: usize) -> f32 {
        resting_speed(self.bodies.balls[ball].velocity_gain, self.step.substeps as f32)
    }

    /// The change of the relative velocity. A slow hit does not bounce.
    fn velocity_change(
        &self,
        ball: usize,
        material: Material,
        velocity: Vec3A,
        normal: Vec3A,
    ) -> Vec3A {
        let bounces = -velocity.dot(normal) > self.resting_speed(ball);
        let restitution = if bounces { material.restitution } else { 0.0 };
        Material { restitution, ..material }.velocity_change(velocity, normal)
    }

    /// What to add to the relative `travel` of the rest of the substep: what the change of velocity
    /// gives, and enough besides that the two part by `margin`, whatever the forces do.
    fn shift(&self, travel: Vec3A, change: Vec3A, normal: Vec3A, margin: f32) -> Vec3A {
        let shift = change * ((1.0 - self.time) * self.step.h);
        shift + normal * (margin - (travel + shift).dot(normal)).max(0.0)
    }

    /// Changes a ball's velocity, and makes its path go from `point` to `end`. The new velocity will
    /// be integrated over the whole substep, so its position is set back to allow for that.
    fn turn(&mut self, ball: usize, change: Vec3A, point: Vec3A, end: Vec3A) {
        self.paths[ball].set(self.time, point, end);
        self.bodies.all[ball].velocity += change;
        self.bodies.all[ball].delta_position = end - self.bodies.displacement(ball, self.step.h);
    }
}
