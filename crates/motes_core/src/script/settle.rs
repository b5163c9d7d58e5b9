//! Gives each setting that varies a plain value as well, for the limits and for drawing.

use super::{
    baked::{color_keys, size_keys},
    builder::Result,
    compile::Compiler,
    inputs::Inputs,
    values::Outline,
};
use crate::{
    effect::{BirthColor, Emitter, Kill},
    format::{Setting, Step},
    formula::Code,
    random::mix,
    step::StepContext,
};

/// A formula is tried this many times for its greatest value, over at most so many seconds.
const SAMPLES: u32 = 32;
const SECONDS: f32 = 10.0;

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
