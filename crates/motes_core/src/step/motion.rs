//! Where a part's motions have taken it.

use std::f64::consts::TAU;

use bevy_math::{Quat, Vec3};

use crate::{
    Pose,
    effect::motion::{Motion, Path},
};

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

/// Where `motions` have taken a part from `rest` by `time`.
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
pub fn jumps(motions: &[Motion], from: f64, to: f64) -> bool {
    motions.iter().any(|motion| matches!(motion, Motion::Path(path) if path.jumps(from, to)))
}
