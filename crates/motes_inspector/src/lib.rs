//! The inspector of [`bevy_motes`](https://docs.rs/bevy_motes): egui panels that edit and save the
//! effects of a running game.
//!
//! Depend on `bevy_motes`, and turn on its `inspector` feature.

mod chords;
mod document;
mod drop;
mod gizmos;
mod history;
mod mute;
mod panel;
mod parts;
mod plugin;
mod session;
mod shield;
mod widgets;

pub use panel::inspector_ui;
pub use plugin::MotesInspectorPlugin;
pub use session::{GizmoMode, Inspector, InspectorLayout};
