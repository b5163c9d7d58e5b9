//! Ranges, curves, targets and formulas, against closed forms.
//!
//! An app takes seconds to compile its kernels, so each test plays many effects in one.

mod attributes;
mod curves;
mod forces;
mod formulas;
mod mistakes;
mod schedule;
mod shapes;
mod targets;

use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

/// One particle that outlives a test.
const ONE: &str = "bursts: [1], lifetime: 99";

impl Sim {
    fn attribute(&self, effect: Entity, name: &str) -> Vec<f32> {
        self.pool(effect).attribute(name).unwrap().to_vec()
    }

    /// The size of each particle's sprite, along its own x.
    fn drawn_sizes(&self, effect: Entity) -> Vec<f32> {
        let columns = self.pool(effect).columns();
        (0..).zip(columns.size).map(|(index, size)| size * columns.scale_of(index).x).collect()
    }

    fn drawn_color(&self, effect: Entity) -> Vec3 {
        let [r, g, b, _] = self.pool(effect).columns().shaded_color_of(0).0;
        Vec3::from([r, g, b].map(f32::from))
    }
}

fn extremes(values: impl IntoIterator<Item = f32>) -> [f32; 2] {
    values.into_iter().fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)])
}

/// Checks that some values are spread evenly over a range, by their ends, mean and deviation.
#[track_caller]
fn is_uniform(values: impl IntoIterator<Item = f32>, low: f32, high: f32) {
    let values: Vec<f32> = values.into_iter().collect();
    let (width, [least, most]) = (high - low, extremes(values.iter().copied()));
    within(least, low - 1e-3 * width..=low + 0.02 * width);
    within(most, high - 0.02 * width..=high + 1e-3 * width);
    let (mean, sd) = spread(values);
    near(mean, 0.5 * (low + high), 0.03 * width);
    near(sd, width / 12f32.sqrt(), 0.02 * width);
}
