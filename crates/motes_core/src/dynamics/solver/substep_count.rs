//! Chooses how many substeps an island takes.

use crate::effect::Value;

/// A small and a large size of an emitter's particles, for a back end that must choose its substeps
/// from the settings. The smallest of a wide range are too few to count.
pub fn usual_sizes(size: Value) -> [f32; 2] {
    let [small, large] = match size {
        Value::Constant(size) => [size; 2],
        Value::Uniform { min, max } => [min, max],
        Value::Normal { mean, sd } => [mean - 2.0 * sd, mean + 2.0 * sd],
    };
    [small.max(0.25 * large), large]
}

/// The substeps that an island's contacts need in the coming step. They need not be whole numbers.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct SubstepDemand {
    /// To carry the weight that rests on them.
    pub load: f32,
    /// To stop a heavy ball that runs into a light one.
    pub impact: f32,
}

/// When a load needs more substeps, the count is raised to this many times its need.
const HEADROOM: f32 = 1.25;
/// The count is lowered if it has been this many times the need for [`WINDOW`] steps.
const SURPLUS: f32 = 1.8;
const WINDOW: u32 = 30;
/// The count is raised until an island has about this many particles × substeps.
const MAX_WORK: usize = 1 << 16;
/// However large or small an island is, the count may be raised to somewhere in this range.
const MAX_SUBSTEPS: [usize; 2] = [8, 256];

/// Follows the demand from step to step.
///
/// A contact is stiffer in a shorter substep, so each change of the count makes a pile swell or
/// settle. The count for a load therefore rises at once, and falls only after a while.
#[derive(Debug, Default)]
pub(crate) struct SubstepCount {
    /// The count for the load.
    held: u32,
    /// The greatest demand of the load in this window, and the steps that the window has had.
    peak: f32,
    steps: u32,
}

impl SubstepCount {
    /// The substeps for an island of so many particles, whose members ask for at least `least`.
    pub fn choose(&mut self, demand: SubstepDemand, least: u32, particles: usize) -> u32 {
        let most = (MAX_WORK / particles.max(1)).clamp(MAX_SUBSTEPS[0], MAX_SUBSTEPS[1]) as u32;
        let with_headroom = |need: f32| ((HEADROOM * need).ceil() as u32).min(most);
        if demand.load > self.held.max(least) as f32 {
            self.held = with_headroom(demand.load);
        }
        self.peak = self.peak.max(demand.load);
        self.steps += 1;
        if self.steps == WINDOW {
            if SURPLUS * self.peak < self.held as f32 {
                self.held = with_headroom(self.peak);
            }
            (self.peak, self.steps) = (0.0, 0);
        }
        self.held.max(demand.impact.ceil() as u32).min(most).max(least)
    }
}
