//! What the search for a cloth's collider contacts finds.

/// A particle that may touch a collider in this step.
#[derive(Debug, Clone, Copy)]
pub(super) struct Candidate {
    /// The collider's index among those that the cloth meets.
    pub collider: u32,
    /// The convex piece, or `None` for any that is on the particle's way.
    pub piece: Option<u32>,
    pub slot: u32,
    /// The particle's distance from the piece at the start of the step. It is 0 or less inside, or with no one piece.
    pub clearance: f32,
}

/// A collider's index and a slot, which sort in that order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair {
    pub collider: u32,
    pub slot: u32,
}
