//! Effect files: reading and checking one, compiling it, and playing it with other parameter values.

mod attachment;
mod bindings;
mod compiled;
mod effect_file;
mod limits;
mod parsed;
mod slots;
mod validation;

pub use self::{
    attachment::Attachment,
    bindings::{Aspect, Binding, PartId, PartKind},
    compiled::CompiledEffect,
    effect_file::EffectFile,
    parsed::ParsedFile,
    slots::ParameterSlots,
};
