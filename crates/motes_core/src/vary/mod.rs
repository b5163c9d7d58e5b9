//! What any number, vector or colour of an effect can be in place of a constant: a range, a curve or a formula.

mod attributes;
mod bake;
mod build;
mod drivers;
mod ease;
mod read;
mod varying;
mod write;

pub(crate) use self::build::Context;
pub use self::{
    attributes::{CustomAttribute, CustomAttributes},
    drivers::Drivers,
    ease::Ease,
    varying::{ColorMix, Curve, Gradient, Key, Over, Varying},
};
