//! A widget for every setting, chosen by its type. A widget changes nothing itself. When the user
//! acts on it, it adds an edit to the [`Editor`].

mod color;
mod compound;
mod controls;
mod curve;
mod editor;
mod formula;
mod graph;
mod number;
mod row;
mod sections;
mod slider;
mod text;
mod varying;

pub(crate) use controls::{heading, label, named, text_line};
pub(crate) use editor::Editor;
pub(crate) use sections::show_part;
pub(crate) use slider::{Digits, Slider};
