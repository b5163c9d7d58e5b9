//! Effect files: reading and checking one, compiling it, and playing it with other parameter values.

mod attachment;
mod bind;
mod bindings;
mod compiled;
mod effect_file;
mod limits;
mod links;
mod parsed;
mod ranges;
mod slots;
mod text;
mod validation;
mod warnings;

pub use self::{
    attachment::Attachment,
    bind::Bindable,
    bindings::{Aspect, Binding, PartId, PartKind},
    compiled::CompiledEffect,
    effect_file::EffectFile,
    parsed::ParsedFile,
    slots::ParameterSlots,
};
