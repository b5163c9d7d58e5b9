//! What every kernel knows about a step.

mod context;
mod phase;
mod space;

pub use self::{
    context::{EmitterVelocity, StepContext},
    phase::{Phase, Phases},
    space::Space,
};
