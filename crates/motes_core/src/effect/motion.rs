//! Small motions of an effect's parts, driven by the effect's clock.

use bevy_math::Vec3;

use super::shape::check_direction;
use crate::{Problem, setting::Quantity};

choice! {
    /// A motion of a part, in the effect's frame. Several apply in order, so a swing and then an
    /// orbit make the leg of a figure that runs in a circle.
    pub enum Motion {
        /// Turns about the part's own position.
        Spin(Turn),
        /// Turns about the effect's origin.
        Orbit(Turn),
        /// Rocks to and fro about the part's own position.
        Swing(Swing),
        /// Moves along keyframes.
        Path(Path),
    } = Self::Spin(Turn::default())
}

settings! {
    /// A steady turning.
    pub struct Turn {
        /// Degrees a second, anticlockwise seen from the tip of the axis.
        rate: f32 = 90.0 => Quantity::TURNING,
        /// The direction of the axis.
        axis: Vec3 = Vec3::Y,
        /// Moves the point that it turns about.
        pivot: Vec3 = Vec3::ZERO => Quantity::POSITION,
    }

    fn check(&self) {
        check_direction("axis", self.axis)
    }
}

settings! {
    /// A rocking, as of a pendulum.
    pub struct Swing {
        /// Degrees to each side.
        angle: f32 = 30.0 => Quantity::ANGLE,
        /// Seconds for one swing there and back.
        period: f32 = 1.0 => Quantity::PERIOD,
        /// The direction of the axis.
        axis: Vec3 = Vec3::X,
        /// Moves the point that it rocks about.
        pivot: Vec3 = Vec3::ZERO => Quantity::POSITION,
    }

    fn check(&self) {
        check_direction("axis", self.axis)
    }
}

settings! {
    /// Offsets at given times, joined by straight lines.
    pub struct Path {
        /// In order of time. Two at one time make a teleport.
        keys: Vec<Keyframe> = Vec::new(),
        /// Whether it starts again at the last key's time, with a teleport if its offset is not
        /// the first's.
        looping: bool = true,
    }

    fn check(&self) {
        match self.keys.is_sorted_by(|a, b| a.time <= b.time) {
            true => Ok(()),
            false => Err(Problem::expected("keys in order of time", "a later one first")),
        }
    }
}

settings! {
    /// A point of a path.
    pub struct Keyframe {
        /// Seconds since the effect started.
        time: f32 = 0.0 => Quantity::TIME,
        /// How far the part is from its position.
        offset: Vec3 = Vec3::ZERO => Quantity::POSITION,
    }
}
