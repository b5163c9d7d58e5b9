//! Counts of the solver's work.

/// The work that one step took. Unlike a time, it is the same on every machine.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolverCounters {
    /// The most substeps that any island took.
    pub substeps: u32,
    /// The contacts of balls, with each other and with colliders.
    pub contacts: usize,
    /// The balls and boxes that were tested, to find which balls meet.
    pub ball_tests: usize,
    /// The colliders, and the pieces of them, that balls were tested against.
    pub collider_tests: usize,
    /// The pairs of pools that were tested, to find which form islands.
    pub pool_tests: usize,
    /// For each island, its pools of balls times its cloths.
    pub cloth_pairs: usize,
    /// The islands that slept.
    pub sleeping: usize,
}

impl SolverCounters {
    /// Adds the work of another island, or of another part of one.
    pub fn add(&mut self, other: &Self) {
        self.substeps = self.substeps.max(other.substeps);
        self.contacts += other.contacts;
        self.ball_tests += other.ball_tests;
        self.collider_tests += other.collider_tests;
        self.pool_tests += other.pool_tests;
        self.cloth_pairs += other.cloth_pairs;
        self.sleeping += other.sleeping;
    }
}
