//! Damped springs between single particles.
//!
//! An implicit solver such as XPBD takes energy from every oscillation. So springs are integrated
//! by velocity Verlet, which is symplectic: the energy ripples by (ωh)² / 4 and never drifts. They
//! cut each substep of their island as finely as their stiffness needs, which costs the island's
//! contacts and cloths nothing.

mod network;

use bevy_math::Vec3;

use self::network::Network;
use super::solver::{
    bodies::Bodies,
    constraint_set::ConstraintSet,
    context::{SolverContext, Substep},
};
use crate::{effect::SpringSettings, modules::Decay};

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

/// An island's springs. The buffers are reused in each step.
#[derive(Debug, Default)]
pub(super) struct Springs(Network);

impl Springs {
    /// The constraint set for one step's joints.
    pub fn joining<'a>(&'a mut self, joints: &'a mut [SpringJoint]) -> impl ConstraintSet {
        SpringSet { joints, network: &mut self.0 }
    }

    pub fn validate(&self, bodies: &Bodies) {
        self.0.validate(bodies);
    }
}

struct SpringSet<'a> {
    joints: &'a mut [SpringJoint],
    network: &'a mut Network,
}

impl ConstraintSet for SpringSet<'_> {
    fn prepare(&mut self, bodies: &mut Bodies, step: &SolverContext) {
        self.network.clear();
        for joint in &*self.joints {
            let [(a, from), (b, to)] = joint.ends.map(|end| match end {
                SpringEnd::Particle(pool, index) => {
                    let body = bodies.pool_starts[pool] as usize + index;
                    // The springs' force fades under drag during a substep, as gravity's does.
                    let time = Decay::new(step.pools[pool].uniform.drag, step.h).gain;
                    let node = self.network.node_of(body, bodies, time / step.h);
                    (node, bodies.balls[body].start)
                }
                SpringEnd::Anchor(from, to) => {
                    let body = bodies.add_kinematic(((to - from) / step.dt).into());
                    (self.network.node_of(body as usize, bodies, 1.0), from.into())
                }
            });
            self.network.join([a, b], to - from, joint.rest_length, &joint.settings);
        }
        self.network.prepare(step.h, step.substeps);
    }

    fn warm_start(&mut self, bodies: &mut Bodies, _: &SolverContext) {
        self.network.read_positions(bodies);
    }

    fn solve_substep(&mut self, bodies: &mut Bodies, step: &SolverContext, _: Substep) {
        self.network.advance(bodies, step.h);
    }

    fn finish(&mut self, bodies: &mut Bodies, _: &SolverContext) {
        self.network.read_positions(bodies);
        for (joint, length) in self.joints.iter_mut().zip(self.network.lengths()) {
            joint.length = length;
        }
    }
}
