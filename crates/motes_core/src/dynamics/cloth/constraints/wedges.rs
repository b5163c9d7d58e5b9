//! Stops a particle that is jammed in a narrow groove.
//!
//! Each wall pushes it almost straight at the other, so their contacts take hardly any of its speed toward the
//! bottom. It would stay where it is, but never come to rest. Here the two walls act at once.

use bevy_math::Vec3A;

use crate::dynamics::cloth::particles::ClothParticles;

/// Two walls are parallel if the dot product of their normals is below this. The cloth has no way out.
pub(super) const PARALLEL: f32 = -0.995;
/// Below this they make a wedge, in which the cloth is caught. One that closes a wider wedge pushes it along.
pub(super) const WEDGE: f32 = -0.7;

/// A still surface that a particle touches, taken as a plane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wall {
    pub normal: Vec3A,
    pub separation: f32,
}

/// A particle between two walls.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wedge {
    pub slot: u32,
    walls: [Wall; 2],
}

impl Wedge {
    /// `None` unless the walls touch it from nearly opposite sides.
    pub fn new(slot: u32, walls: [Wall; 2]) -> Option<Self> {
        let cosine = walls[0].normal.dot(walls[1].normal);
        (PARALLEL..WEDGE).contains(&cosine).then_some(Self { slot, walls })
    }

    /// Takes back as much of the particle's motion toward the bottom as the walls leave no room for.
    /// It has `moved` since their separations were measured.
    pub fn solve(&self, particles: &mut ClothParticles, moved: Vec3A) {
        let [a, b] = self.walls;
        let (outward, opening) = (a.normal + b.normal).normalize_and_length();
        let depth = -(a.separation + b.separation) / opening - moved.dot(outward);
        let inward_motion = -particles.motion(self.slot).dot(outward);
        particles.correct(self.slot, outward * depth.min(inward_motion).max(0.0));
    }
}
