//! The systems that run outside the egui pass.

pub(crate) mod closing;
pub(crate) mod documents;
pub(crate) mod dropped_files;
pub(crate) mod egui_context;
pub(crate) mod input_capture;
pub(crate) mod modifiers;
pub(crate) mod mute;
pub(crate) mod opening;
pub(crate) mod picking;
pub(crate) mod recovery;
pub(crate) mod stats;
