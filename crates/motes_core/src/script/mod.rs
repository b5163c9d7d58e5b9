//! Decides when each range, curve and formula of an emitter is worked out, and compiles them for that.
//!
//! | A setting that reads | Is worked out |
//! |---|---|
//! | parameters alone | when one is set (`file/links.rs`) |
//! | the clock as well | once in a step, by a `Setter` |
//! | a particle's random values | at its birth, or where a force needs it |
//! | what changes in a particle | in each step, for each particle |

mod baked;
mod builder;
mod calls;
mod compile;
mod driver;
mod inputs;
mod names;
mod orientation;
mod particle;
mod scope;
mod settle;
mod values;

pub(crate) use self::{
    baked::baked_keys,
    calls::{Setter, effect_formula},
    values::Outline,
};
pub use self::{
    calls::{Call, field_formula},
    compile::Scripts,
    inputs::{Inherited, Inputs},
    names::NAMES,
};
