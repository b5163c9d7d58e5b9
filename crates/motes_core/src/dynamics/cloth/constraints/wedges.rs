//! Stops a particle that is jammed in a narrow groove.
//!
//! Each wall pushes it almost straight at the other, so their contacts take hardly any of its speed toward the
//! bottom. It would stay where it is, but never come to rest. Here the two walls act at once.

use bevy_math::Vec3A;

use crate::dynamics::cloth::particles::ClothParticles;

/// A particle between two still walls, which are taken as planes for a step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wedge {
    pub slot: u32,
    pub normals: [Vec3A; 2],
    /// At the start of the step.
    pub separations: [f32; 2],
}

impl Wedge {
    /// Takes back as much of the particle's motion toward the bottom as the walls leave no room for.
    pub fn solve(&self, particles: &mut ClothParticles) {
        let (outward, opening) = (self.normals[0] + self.normals[1]).normalize_and_length();
        let room = self.separations[0] + self.separations[1];
        let depth = -room / opening - particles.delta(self.slot).dot(outward);
        let inward_motion = -particles.motion(self.slot).dot(outward);
        particles.correct(self.slot, outward * depth.min(inward_motion).max(0.0));
    }
}
