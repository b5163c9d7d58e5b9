//! The inspector of [`bevy_motes`](https://docs.rs/bevy_motes): egui panels that edit and save the
//! effects of a running game.
//!
//! Depend on `bevy_motes`, and turn on its `inspector` feature.

mod document;
mod draft;
mod gizmos;
mod instances;
mod panel;
mod parts;
mod plugin;
mod state;
mod systems;
mod widgets;

pub use draft::{Draft, Edit};
pub use panel::inspector_ui;
pub use plugin::MotesInspectorPlugin;
pub use state::{GizmoMode, Importer, Inspector, InspectorLayout};
