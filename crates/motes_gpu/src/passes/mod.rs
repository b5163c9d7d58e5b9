//! The kernels, and the order in which they are dispatched. A kernel that no pool needs is left out.
//!
//! A step is `spawn`, `update` and `compact`. Once in a frame, `sort` and `pack` prepare the drawing.

pub mod compact;
pub mod grab;
pub mod pack;
pub mod sort;
pub mod spawn;
pub mod update;
