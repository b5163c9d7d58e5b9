//! What a file says of a vortex.

use bevy_math::Vec3;

use crate::format::{Quantity, check_direction};

settings! {
    /// A swirl about an axis.
    pub struct Vortex {
        /// The acceleration round the axis, anticlockwise seen from its tip.
        strength: f32 = 10.0 => Quantity::ACCELERATION,
        /// The acceleration toward the axis.
        pull: f32 = 0.0 => Quantity::ACCELERATION,
        /// A point on the axis.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// The direction of the axis. Use +z in 2D.
        axis: Vec3 = Vec3::Y,
        /// The distance from the axis at which both are halved.
        falloff: f32 = f32::INFINITY => Quantity::REACH,
        /// The name of an anchor that `center` is measured from. Without that anchor it does nothing.
        target: String = String::new(),
    }

    fn check(&self) {
        check_direction("axis", self.axis)
    }
}
