//! Damped springs between single particles, solved by XPBD.

use bevy_math::{Vec3, Vec3A};

use super::solver::{
    bodies::Bodies,
    constraint_set::ConstraintSet,
    context::{SolverContext, Substep},
};
use crate::effect::SpringSettings;

/// A spring, as it is given to an island for one step.
#[derive(Debug, Clone, Copy)]
pub struct SpringJoint {
    /// What it joins.
    pub ends: [SpringEnd; 2],
    /// Its stiffness and damping.
    pub settings: SpringSettings,
    /// Its length at rest.
    pub rest_length: f32,
    /// Its length after the step, which the island writes.
    pub length: f32,
}

/// One end of a [`SpringJoint`].
#[derive(Debug, Clone, Copy)]
pub enum SpringEnd {
    /// A ball: the index of its pool in the island, and its own index in that pool.
    Particle(usize, usize),
    /// A point that moves from the first position to the second in the step, whatever pulls on it.
    Anchor(Vec3, Vec3),
}

impl SpringEnd {
    /// Returns the index of the end's body and its starting position. An anchor gets a new body.
    fn resolve(self, bodies: &mut Bodies, dt: f32) -> (usize, Vec3A) {
        match self {
            Self::Particle(pool, index) => {
                let body = bodies.pool_starts[pool] as usize + index;
                (body, bodies.balls[body].start)
            }
            Self::Anchor(from, to) => {
                (bodies.add_kinematic(((to - from) / dt).into()) as usize, from.into())
            }
        }
    }
}

/// A spring whose ends have been resolved to bodies.
#[derive(Debug, Clone, Copy)]
struct SpringConstraint {
    a: usize,
    b: usize,
    /// The vector from `a` to `b` at the start of the step.
    start_offset: Vec3A,
    rest_length: f32,
    stiffness: f32,
    damping: f32,
}

impl SpringConstraint {
    /// The vector from `a` to `b` now.
    fn offset(&self, bodies: &Bodies) -> Vec3A {
        self.start_offset + bodies.all[self.b].delta_position - bodies.all[self.a].delta_position
    }

    /// Applies equation 26 of Macklin, Müller and Chentanez, "XPBD", multiplied through by the
    /// stiffness k so that k = 0 is a pure damper. With C the stretch, c the damping and w the sum
    /// of the inverse masses, the multiplier is
    ///
    /// λ = (k h² C + c h² dC/dt) / (1 + (k h² + c h) w),
    ///
    /// which tends to C / w, a rigid rod, as k grows.
    fn solve(&self, bodies: &mut Bodies, h: f32) {
        let (a, b) = (bodies.all[self.a], bodies.all[self.b]);
        let (direction, length) = self.offset(bodies).normalize_and_length();
        let inverse_mass = a.inverse_mass + b.inverse_mass;
        let stretch = length - self.rest_length;
        let lengthening = (b.velocity - a.velocity).dot(direction) * h;
        let spring = self.stiffness * h * h;
        let damper = self.damping * h;
        let lambda = if spring.is_finite() {
            (spring * stretch + damper * lengthening) / (1.0 + (spring + damper) * inverse_mass)
        } else {
            stretch / inverse_mass
        };
        for (index, sign) in [(self.a, 1.0), (self.b, -1.0)] {
            let body = &mut bodies.all[index];
            body.is_constrained = true;
            if inverse_mass > 0.0 && length > 0.0 {
                let correction = direction * (sign * lambda * body.inverse_mass);
                body.delta_position += correction;
                body.velocity += correction / h;
            }
        }
    }
}

/// The buffer of an island's spring constraints, which is reused in each step.
#[derive(Debug, Default)]
pub(super) struct Springs(Vec<SpringConstraint>);

impl Springs {
    /// The constraint set for one step's joints.
    pub fn joining<'a>(&'a mut self, joints: &'a mut [SpringJoint]) -> impl ConstraintSet {
        SpringSet { joints, constraints: &mut self.0 }
    }

    pub fn validate(&self, bodies: &Bodies) {
        for spring in &self.0 {
            assert!(spring.a.max(spring.b) < bodies.all.len(), "a spring joins bodies that exist");
        }
    }
}

struct SpringSet<'a> {
    joints: &'a mut [SpringJoint],
    /// One for each joint.
    constraints: &'a mut Vec<SpringConstraint>,
}

impl ConstraintSet for SpringSet<'_> {
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.constraints.clear();
        for joint in &*self.joints {
            let (a, from) = joint.ends[0].resolve(bodies, step.dt);
            let (b, to) = joint.ends[1].resolve(bodies, step.dt);
            self.constraints.push(SpringConstraint {
                a,
                b,
                start_offset: to - from,
                rest_length: joint.rest_length,
                stiffness: joint.settings.stiffness,
                damping: joint.settings.damping,
            });
            bodies.all[a].is_constrained = true;
            bodies.all[b].is_constrained = true;
        }
    }

    fn solve_substep(&mut self, bodies: &mut Bodies, step: &SolverContext, _: Substep) {
        for spring in &*self.constraints {
            spring.solve(bodies, step.h);
        }
    }

    fn finish(&mut self, bodies: &mut Bodies, _: &SolverContext) {
        for (joint, spring) in self.joints.iter_mut().zip(&*self.constraints) {
            joint.length = spring.offset(bodies).length();
        }
    }
}
