//! One contact, and its impulses.

use bevy_math::Vec3;

use crate::dynamics::solver::bodies::Body;

/// A plane between two bodies that they must not cross. Its normal is fixed for the step.
///
/// Contacts are speculative: one is made before the bodies touch, and does nothing while they
/// close by less than their separation.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contact {
    /// The unit normal, from `a` to `b`.
    pub normal: Vec3,
    pub a: u32,
    pub b: u32,
    /// The distance between the surfaces at the start of the step. It is negative if they overlap.
    pub base_separation: f32,
    /// One over the sum of the inverse masses.
    pub effective_mass: f32,
    /// The Coulomb coefficient.
    pub friction: f32,
}

impl Contact {
    /// The distance between the surfaces now, along the normal.
    pub fn separation(&self, bodies: &[Body]) -> f32 {
        let delta = bodies[self.b as usize].delta_position - bodies[self.a as usize].delta_position;
        self.base_separation + delta.dot(self.normal.into())
    }
}

/// The impulse that a contact gave its body `b` in the last substep. Body `a` got the opposite.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Impulse {
    /// The part along the normal, which is never negative.
    pub normal: f32,
    /// The friction, in the plane of the contact.
    pub tangent: Vec3,
}
