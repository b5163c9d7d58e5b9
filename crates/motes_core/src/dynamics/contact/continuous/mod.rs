//! Continuous collision, for the balls that go too far in a step for their contacts to hold them.
//!
//! In each substep, once the contacts have set the velocities, each such ball has a straight `path`.
//! `search` finds the first thing on it, among the colliders by `collider_sweep` and among the other
//! balls by `tree`. `set` takes the impacts in order of time, and `response` gives each its impulse
//! and new paths, which are searched in turn.

mod collider_sweep;
mod path;
mod response;
mod search;
mod set;
mod tree;

pub(in crate::dynamics) use set::Continuous;
