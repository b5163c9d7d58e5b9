//! Particles that act on each other: cloths, structures, springs, and the islands that they form.

pub(crate) mod cloth;
pub(crate) mod grab;
pub(crate) mod islands;
pub(crate) mod solve;
pub(crate) mod spring;
pub(crate) mod structure;

pub use self::{
    cloth::{Anchors, ClothState},
    grab::Grab,
    spring::{Spring, SpringBroke, SpringState},
};
