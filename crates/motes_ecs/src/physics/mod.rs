//! Particles that act on each other: cloths, structures, springs, and the islands that they form.

pub(crate) mod cloth;
mod forest;
pub(crate) mod grab;
pub(crate) mod islands;
mod proximity;
pub(crate) mod solve;
pub(crate) mod spring;
pub(crate) mod structure;
mod worn;

pub use self::{
    cloth::ClothState,
    grab::Grab,
    islands::solver_counters,
    spring::{Spring, SpringBroke, SpringState},
    worn::Worn,
};
