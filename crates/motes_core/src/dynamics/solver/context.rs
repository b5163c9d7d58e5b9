//! What stays constant during one step of an island.

use fearless_simd::Level;

use super::ball_pool::BallPool;

/// `parallel_for(cost, count, job)` calls `job` once with each index below `count`, on as many
/// threads as the cost is worth. The unit of cost is one particle in a simple pass.
pub type ParallelFor<'a> = &'a dyn Fn(usize, usize, &(dyn Fn(usize) + Sync));

/// The inputs of one step, which every constraint set can read.
pub(crate) struct SolverContext<'a> {
    pub pools: &'a [BallPool<'a>],
    /// The length of the step, in seconds.
    pub dt: f32,
    /// The length of a substep, in seconds.
    pub h: f32,
    pub substeps: u32,
    /// The vector instructions to use for the balls.
    pub simd: Level,
    pub parallel_for: ParallelFor<'a>,
}

impl<'a> SolverContext<'a> {
    pub fn new(
        pools: &'a [BallPool<'a>],
        dt: f32,
        substeps: u32,
        parallel_for: ParallelFor<'a>,
    ) -> Self {
        debug_assert!(pools.is_sorted_by_key(|pool| pool.id), "the contact cache needs this order");
        let simd = pools.first().map(|pool| pool.context.simd).unwrap_or_default().get();
        Self { pools, dt, h: dt / substeps as f32, substeps, simd, parallel_for }
    }
}

/// One of the equal parts of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Substep {
    pub index: u32,
    pub count: u32,
}

impl Substep {
    /// The fractions of the step at which this substep starts and ends.
    pub fn interval(self) -> [f32; 2] {
        [self.index, self.index + 1].map(|index| index as f32 / self.count as f32)
    }

    /// The fraction of this substep that comes before a fraction `time` of the step.
    pub fn before(self, time: f32) -> f32 {
        (time * self.count as f32 - self.index as f32).clamp(0.0, 1.0)
    }
}
