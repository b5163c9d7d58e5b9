//! What a file says of a ripple.

use bevy_math::Vec3;

use crate::format::Quantity;

settings! {
    /// A shell that travels outward from a point, pushing what it passes.
    pub struct Ripple {
        /// The outward acceleration at the crest.
        strength: f32 = 50.0 => Quantity::ACCELERATION,
        /// Where it starts.
        center: Vec3 = Vec3::ZERO => Quantity::POSITION,
        /// How fast the crest travels.
        speed: f32 = 5.0 => Quantity::VELOCITY.at_least(0.0),
        /// The distance from the crest to where the push ends, ahead and behind.
        width: f32 = 0.5 => Quantity::SPACING,
        /// The distance over which it fades to nothing.
        range: f32 = f32::INFINITY => Quantity::REACH,
        /// When it starts, in seconds since the effect or the force field did.
        start: f32 = 0.0 => Quantity::of("s"),
        /// Seconds until it starts again.
        every: f32 = f32::INFINITY => Quantity::PERIOD.or("Forever"),
        /// The name of an anchor that `center` is measured from. Without that anchor it does nothing.
        target: String = String::new(),
    }
}
