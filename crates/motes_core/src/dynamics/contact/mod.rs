//! The contacts of balls, with each other and with colliders.
//!
//! In each step, `neighbours` lists the pairs that may touch, `narrow_phase` makes a contact of
//! each that can, and `cache` gives it the impulses that it had in the last step. `graph` colours
//! the contacts into SIMD packets, which `packet` solves in each substep, after `restitution` has
//! applied the bounces. `set` runs these as the phases of a constraint set.
//!
//! `quota` and `colliders` bound the number of contacts, and `demand` says how many substeps they
//! need. Contacts hold balls that go about their own size in a step; `continuous` sweeps the faster.

mod cache;
mod colliders;
mod constraint;
mod continuous;
mod demand;
mod graph;
mod impact;
mod narrow_phase;
mod neighbours;
mod packet;
mod quota;
mod restitution;
mod set;

pub(super) use self::{continuous::Continuous, set::Contacts};
