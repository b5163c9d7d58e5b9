//! Small motions of an effect's parts, driven by the effect's clock.

use std::f64::consts::TAU;

use bevy_math::{EulerRot, Quat, Vec3};

use crate::{
    format::{Problem, Quantity, check_direction},
    pose::Pose,
};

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
        if !self.keys.is_sorted_by(|a, b| a.time <= b.time) {
            return Err(Problem::expected("keys in order of time", "a later one first"));
        }
        Ok(())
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

impl Path {
    /// The length of a loop, or infinity.
    fn period(&self) -> f64 {
        let last = self.keys.last().filter(|last| self.looping && last.time > 0.0);
        last.map_or(f64::INFINITY, |last| last.time.into())
    }

    fn offset(&self, time: f64) -> Vec3 {
        let time = (time % self.period()) as f32;
        let after = self.keys.partition_point(|key| key.time <= time);
        match (after.checked_sub(1).map(|index| &self.keys[index]), self.keys.get(after)) {
            (Some(a), Some(b)) => a.offset.lerp(b.offset, (time - a.time) / (b.time - a.time)),
            (a, b) => a.or(b).map_or(Vec3::ZERO, |key| key.offset),
        }
    }

    fn jumps(&self, from: f64, to: f64) -> bool {
        let (from, to) = ((from % self.period()) as f32, (to % self.period()) as f32);
        let passed = |time: f32| {
            if from <= to { from < time && time <= to } else { from < time || time <= to }
        };
        let ends = self.keys.first().zip(self.keys.last());
        (to < from && ends.is_some_and(|(first, last)| first.offset != last.offset))
            || self.keys.windows(2).any(|pair| pair[0].time == pair[1].time && passed(pair[0].time))
    }
}

/// The pose of a part with a position and a tilt.
#[doc(hidden)]
pub fn rest_pose([position, tilt]: [Vec3; 2]) -> Pose {
    let Vec3 { x, y, z } = tilt.map(f32::to_radians);
    Pose::new(position, Quat::from_euler(EulerRot::XYZEx, x, y, z), Vec3::ONE)
}

/// Where `motions` have taken a part from `rest` by `time`.
#[doc(hidden)]
pub fn pose_at(motions: &[Motion], rest: Pose, time: f64) -> Pose {
    let turned = |pose: Pose, about: Vec3, axis: Vec3, degrees: f64| {
        let (sin, cos) = libm::sincos((degrees % 720.0).to_radians() / 2.0);
        let turn = Quat::from_vec4((axis.normalize() * sin as f32).extend(cos as f32));
        let translation = about + turn * (pose.translation - about);
        Pose { translation, rotation: turn * pose.rotation, ..pose }
    };
    motions.iter().fold(rest, |pose, motion| match motion {
        Motion::Spin(turn) => {
            turned(pose, pose.translation + turn.pivot, turn.axis, time * f64::from(turn.rate))
        }
        Motion::Orbit(turn) => turned(pose, turn.pivot, turn.axis, time * f64::from(turn.rate)),
        Motion::Swing(swing) => {
            let angle = f64::from(swing.angle) * libm::sin(TAU * time / f64::from(swing.period));
            turned(pose, pose.translation + swing.pivot, swing.axis, angle)
        }
        Motion::Path(path) => Pose { translation: pose.translation + path.offset(time), ..pose },
    })
}

/// Whether `motions` teleport a part between two times.
#[doc(hidden)]
pub fn jumps(motions: &[Motion], from: f64, to: f64) -> bool {
    motions.iter().any(|motion| matches!(motion, Motion::Path(path) if path.jumps(from, to)))
}
