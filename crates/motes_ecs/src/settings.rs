//! Settings for the whole plugin.

use bevy::prelude::*;
use motes_core::simd::SimdLevel;

/// Settings shared by every effect. They can be changed while running.
#[derive(Resource, Debug, Clone, Reflect)]
#[reflect(Resource, Default)]
pub struct MotesSettings {
    /// Steps a second, from 1 to 10,000. The cost rises in proportion. Default: 60.
    pub step_rate: u32,
    /// The most steps that one frame takes to catch up. It takes fewer if they would last over
    /// 1/30 s by the real clock. Time beyond that is dropped, so a hitch slows effects down and does not
    /// cause another. Default: 8.
    pub max_steps_per_frame: u32,
    /// The fewest parts that a step is cut into for `Spring`s, from 1 to 256. The cost rises in
    /// proportion. Stiff or heavily loaded springs take more by themselves. Default: 32.
    pub spring_substeps: u32,
    /// The most particles of all emitters together. When it is full, an emitter's `priority` says
    /// who gives way. Cloths and hand-spawned particles are not counted.
    /// Default: 32 million, which is as many as one effect may have.
    pub budget: usize,
    /// The most particles on the CPU that are entities, `mutual` or cloth, which take about 1 kB
    /// each. When it is full, such births are dropped and a new cloth waits. Default: 2 million,
    /// which is as many as one effect may have.
    pub heavy_budget: usize,
    /// Whether cloth and piles that have come to rest sleep, until something that acts on them changes.
    /// Default: true.
    pub sleeping: bool,
    /// The most threads that work on a stage, the main one included. Results are the same with
    /// any number. Default: all that Bevy's compute pool has.
    pub max_threads: usize,
    /// The vector instructions to use. Default: the widest available.
    pub simd: SimdLevel,
}

impl Default for MotesSettings {
    fn default() -> Self {
        Self {
            step_rate: 60,
            max_steps_per_frame: 8,
            spring_substeps: 32,
            budget: 32_000_000,
            heavy_budget: 2_000_000,
            sleeping: true,
            max_threads: usize::MAX,
            simd: SimdLevel::Widest,
        }
    }
}

impl MotesSettings {
    pub(crate) fn steps_a_second(&self) -> u32 {
        self.step_rate.clamp(1, 10_000)
    }
}
