//! The contacts of balls, with each other and with colliders.
//!
//! In each step, `neighbours` lists the pairs that may touch, `narrow_phase` makes a contact of
//! each that can, and `cache` gives it the impulses that it had in the last step. `graph` colours
//! the contacts into SIMD packets, which `packet` solves in each substep, after `restitution` has
//! applied the bounces. `set` runs these as the phases of a constraint set.

mod cache;
mod constraint;
mod graph;
mod narrow_phase;
mod neighbours;
mod packet;
mod restitution;
mod set;

pub(super) use set::Contacts;
