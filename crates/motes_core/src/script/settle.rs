//! Gives each setting that varies a plain value as well, for the limits and for drawing.

use bevy_color::Color;

use super::{builder::Result, compile::Compiler, driver::Driver, inputs::Inputs, values::Outline};
use crate::{
    effect::{BirthColor, Emitter, Kill, OverLife},
    format::{Driven, Setting, Step},
    formula::Code,
    random::mix,
    step::StepContext,
    vary::{Over, Varying},
};

/// A formula is tried this many times for its greatest value, over at most so many seconds.
const SAMPLES: u32 = 32;
const SECONDS: f32 = 10.0;

/// The keys of a `size_over_life` that is the same for every particle. The vertex shader follows those.
fn size_keys(varying: &Varying) -> Option<OverLife<f32>> {
    let Varying::Curve(curve) = varying else { return None };
    let (Over::Usual | Over::Life, &Varying::Number(scale)) = (&curve.over, &curve.scale) else {
        return None;
    };
    let keys = curve.to_lines().filter(|it| fits(it, curve.keys.len()))?;
    Some(OverLife(keys.into_iter().map(|(at, value)| (at, (value * scale).max(0.0))).collect()))
}

/// Likewise for `color_over_life`.
fn color_keys(varying: &Varying) -> Option<OverLife<Color>> {
    let Varying::Gradient(gradient) = varying else { return None };
    let (Over::Usual | Over::Life) = gradient.over else { return None };
    gradient.to_lines().filter(|it| fits(it, gradient.keys.len())).map(OverLife)
}

fn fits<T>(lines: &[(f32, T)], keys: usize) -> bool {
    let allowed = 1..=OverLife::<T>::MAX_KEYS;
    allowed.contains(&lines.len())
        && allowed.contains(&keys)
        && lines.is_sorted_by(|a, b| a.0 <= b.0)
}

/// Whether plain keys stand in for a driver, so that it needs no code.
pub(super) fn is_baked(driver: &Driver) -> bool {
    match driver.target.kind {
        Driven::Curve => size_keys(driver.varying).is_some(),
        Driven::Gradient => color_keys(driver.varying).is_some(),
        _ => false,
    }
}

impl Emitter {
    /// Checks its formulas, and gives the settings that they drive their plain values.
    pub(crate) fn settle(&mut self) -> Result<()> {
        let Some((_, estimates)) = Compiler::run(self, Outline::default())? else { return Ok(()) };
        if let Some(varying) = self.drivers.get("size_over_life") {
            self.size_over_life = size_keys(varying).unwrap_or_default();
        }
        if let Some(varying) = self.drivers.get("color_over_life") {
            self.color_over_life = color_keys(varying).unwrap_or_default();
        }
        if self.drivers.get("color").is_some() {
            self.color = BirthColor::default();
        }
        // A particle's own height is tested by its code, and an emitter's is set before each step.
        for (index, zone) in self.kill.iter_mut().enumerate() {
            match zone {
                _ if self.drivers.get(&format!("kill[{index}]")).is_none() => {}
                Kill::Below(height) => *height = -1e9,
                Kill::Above(height) => *height = 1e9,
                _ => {}
            }
        }
        for (path, code) in estimates {
            if !matches!(path.steps(), [Step::Field("forces" | "kill"), ..]) {
                let greatest = self.greatest(&code);
                (self as &mut dyn Setting).set_number_at(path.steps(), greatest);
            }
        }
        Ok(())
    }

    fn greatest(&self, code: &Code) -> f32 {
        // The estimate of a duration that varies must not depend on the last one.
        let span = if self.drivers.get("duration").is_some() {
            SECONDS
        } else {
            self.duration.min(SECONDS)
        };
        let sample = |nth: u32| {
            let time = span * nth as f32 / (SAMPLES - 1) as f32;
            let step = StepContext { time: time.into(), dt: 1.0 / 60.0, ..StepContext::default() };
            let inputs = Inputs::of_emitter(self, Default::default(), time, &step);
            code.evaluate(&|input| inputs.get(input), mix(nth + 1), time)[0]
        };
        (0..SAMPLES).map(sample).fold(f32::MIN, f32::max)
    }
}
