//! A particle's size and angle.

use bevy::prelude::*;
use bevy_motes::{
    Value, Value3,
    vary::{Curve, Over},
};

use super::source::{Processor, Source};
use crate::{
    amount::{Amount, fit_curve, short},
    draft::EmitterDraft,
};

/// What multiplies the size of a particle's mesh or texture.
#[derive(Default)]
pub(super) struct Scale {
    range: Amount,
    curves: [Option<Curve>; 3],
    by_speed: Option<Curve>,
}

impl Scale {
    pub fn of(source: &Source) -> Self {
        let (process, name) = (
            &source.process,
            if source.processor == Processor::Cpu { "scale_amount" } else { "scale" },
        );
        let mut curves = process.curves(&format!("{name}_curve")).unwrap_or_default();
        let split =
            ["scale_curve_x", "scale_curve_y", "scale_curve_z"].map(|key| process.curve(key));
        if process.is_on("split_scale") {
            curves = split;
        }
        // Godot divides the speed by the width of this range, and does not subtract its start.
        let speeds =
            source.range("scale_over_velocity", 0.0).times(source.pace * source.space_scale());
        let by_speed = process.curve("scale_over_velocity_curve").map(|curve| {
            let mut lines = fit_curve(|at| curve.sample(at).abs());
            lines
                .keys
                .iter_mut()
                .for_each(|key| key.at = short(key.at * (speeds.max - speeds.min).max(1e-3)));
            Curve { over: Over::Speed, ..lines }
        });
        let range = source.range(name, 1.0);
        let range = if range.min < 0.0 {
            Amount::between((-range.max).max(0.0), range.max.max(-range.min))
        } else {
            range
        };
        Self { range, curves, by_speed }
    }

    /// For a material that takes no notice of it.
    pub fn none() -> Self {
        Self { range: 1.0.into(), ..default() }
    }

    pub fn mean(&self) -> f32 {
        self.range.mean()
    }

    /// `extent` is the size of what is drawn, along each axis, when all this is 1.
    pub fn apply(self, extent: Vec3, draft: &mut EmitterDraft) {
        let height = extent.y.abs().max(1e-9);
        draft.size =
            draft.value("size", &Amount { curve: self.by_speed, ..self.range.times(height) });
        let [x, y, z] = (extent / height)
            .to_array()
            .map(|it| if (it - 1.0).abs() < 2e-3 { 1.0 } else { short(it.clamp(-1e4, 1e4)) });
        draft.scale = Value3::new(x, y, z);
        if self.curves.iter().all(|it| *it == self.curves[0]) {
            if let [Some(curve), ..] = self.curves {
                draft.set_size_over_life(curve);
            }
            return;
        }
        for ((axis, factor), curve) in
            [("scale.x", x), ("scale.y", y), ("scale.z", z)].into_iter().zip(self.curves)
        {
            draft.value(axis, &Amount { curve, ..factor.into() });
        }
    }
}

/// Degrees at birth, and degrees a second.
pub(super) struct Angle(Amount, Amount);

impl Angle {
    /// Godot's angle is the age times the angular velocity times its curve. The true rate is the derivative of that.
    pub fn of(source: &Source) -> Self {
        let mut spin = source.amount("angular_velocity").times(source.pace);
        spin.curve = spin.curve.map(|curve| {
            let angle = |at: f32| at * curve.sample(at);
            fit_curve(|at| {
                (angle((at + 0.01).min(1.0)) - angle((at - 0.01).max(0.0)))
                    / ((at + 0.01).min(1.0) - (at - 0.01).max(0.0))
            })
        });
        let start = source.amount("angle");
        if start.curve.is_some() && !start.is_zero() && !spin.is_zero() {
            source
                .reading
                .approximate("angle_curve", "it is left flat, since the particle also spins");
            return Self(Amount { curve: None, ..start }, spin);
        }
        Self(start, spin)
    }

    fn values(&self, sense: f32, fields: [&str; 2], draft: &mut EmitterDraft) -> [Value; 2] {
        let mut value = |amount: &Amount, field| {
            if amount.is_zero() { Value::ZERO } else { draft.value(field, &amount.times(sense)) }
        };
        [value(&self.0, fields[0]), value(&self.1, fields[1])]
    }

    /// `sense` is 1 if a positive angle is anticlockwise.
    pub fn apply(&self, sense: f32, draft: &mut EmitterDraft) {
        [draft.emitter.rotation, draft.emitter.spin] =
            self.values(sense, ["rotation", "spin"], draft);
    }
}
