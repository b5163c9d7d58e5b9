//! What the inspector remembers from frame to frame.

mod capture;
mod dialog;
mod inspector;
mod mute;
mod recovery;
mod stats;

pub(crate) use dialog::{Dialog, EFFECT_EXTENSION, SaveAs};
pub use inspector::{GizmoMode, Inspector, InspectorLayout};
pub(crate) use mute::PartKey;
pub(crate) use stats::{FrameStats, StatsHistory};
