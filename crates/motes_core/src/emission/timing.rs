//! What varies in an emitter's schedule from one burst or spawn event to the next.

use crate::formula::{Code, Input};

/// A number that each loop, spawn event or shot draws from a range. Bursts go by their indices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is named for its setting")]
pub enum Drawn {
    Delay,
    Count(usize),
    Time(usize),
}

/// The ranges and the curve of an emitter's schedule, as they are in this step.
#[derive(Debug, Default)]
pub struct Timing {
    /// How far below its setting each number may be.
    widths: Vec<(Drawn, f32)>,
    /// For a `rate` that changes in the course of a spawn event.
    pub rate: RateTable,
}

impl Timing {
    /// That of a schedule in which nothing varies.
    pub const NONE: Self = Self {
        widths: Vec::new(),
        rate: RateTable { accrued: Vec::new(), spacing: 0.0, inputs: Vec::new() },
    };

    /// How far below its setting a number may be.
    #[inline]
    pub fn width(&self, number: Drawn) -> f32 {
        self.widths.iter().find(|(own, _)| *own == number).map_or(0.0, |it| it.1)
    }

    pub(crate) fn set_width(&mut self, number: Drawn, width: f32) {
        self.widths.retain(|(own, _)| *own != number);
        self.widths.push((number, width));
    }
}

/// The integral of a rate, at even steps of time. After the last, the rate stays as it is.
#[derive(Debug, Default)]
pub struct RateTable {
    /// It is empty if the rate is steady.
    pub accrued: Vec<f32>,
    /// The seconds between two entries.
    pub spacing: f32,
    /// What the formula read when the table was made.
    inputs: Vec<f32>,
}

impl RateTable {
    const STEPS: usize = 256;
    /// The seconds that it covers for an emitter with no duration.
    const ENDLESS: f32 = 16.0;

    /// Integrates a formula by the midpoint rule, unless it would come out as it is.
    pub(crate) fn update(
        &mut self,
        code: &Code,
        inputs: impl Fn(Input) -> f32,
        rng: u32,
        duration: f32,
    ) {
        let spacing =
            if duration.is_finite() { duration } else { Self::ENDLESS } / Self::STEPS as f32;
        let read = || code.inputs().filter(|&it| it != Input::CycleTime).map(&inputs);
        if self.spacing == spacing && read().eq(self.inputs.iter().copied()) {
            return;
        }
        *self = Self { accrued: vec![0.0], spacing, inputs: read().collect() };
        let mut sum = 0.0;
        for nth in 0..Self::STEPS {
            let time = (nth as f32 + 0.5) * spacing;
            let at_time = |input| if input == Input::CycleTime { time } else { inputs(input) };
            sum += f64::from(code.evaluate(&at_time, rng, 0.0)[0] * spacing);
            self.accrued.push(sum as f32);
        }
    }

    /// The births that have accrued by a time, if the rate is not steady.
    pub(super) fn at(&self, time: f64) -> Option<f64> {
        let along = time / f64::from(self.spacing);
        let nth = (along as usize).min(self.accrued.len().checked_sub(2)?);
        let [before, after] = [nth, nth + 1].map(|nth| f64::from(self.accrued[nth]));
        Some(before + (after - before) * (along - nth as f64))
    }

    /// The greatest rate.
    pub(super) fn peak(&self) -> f32 {
        self.accrued.windows(2).map(|pair| (pair[1] - pair[0]) / self.spacing).fold(0.0, f32::max)
    }
}
