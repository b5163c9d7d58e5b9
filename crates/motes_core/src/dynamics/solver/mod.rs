//! The substepping solver: the bodies that it integrates, and the interface of the constraints that
//! act on them. It knows no particular kind of constraint.

pub(super) mod ball_pool;
pub(super) mod bodies;
pub(super) mod buffers;
pub(super) mod constraint_set;
pub(super) mod context;
pub(super) mod counters;
pub(super) mod forces;
pub(super) mod history;
pub(super) mod substep_count;
pub(super) mod substeps;
