//! Outlines and handles over the scene. egui paints them, so a game needs no gizmo plugin.

mod brush;
mod handles;
mod knobs;
mod outlines;
mod painter;
mod pins;
mod selecting;
mod view;

pub(crate) use view::{Pointer, show};
