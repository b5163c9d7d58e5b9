//! What the inspector remembers from frame to frame.

mod capture;
mod dialog;
mod files;
mod inspector;
mod mute;
mod recovery;
mod stats;
mod tools;

pub(crate) use dialog::{Browse, Dialog, EFFECT_EXTENSION, Purpose, SaveAs};
pub use files::Importer;
pub use inspector::{GizmoMode, Inspector, InspectorLayout};
pub(crate) use mute::PartKey;
pub(crate) use stats::{FrameStats, StatsHistory};
pub(crate) use tools::{Stroke, Tool, Tools};
