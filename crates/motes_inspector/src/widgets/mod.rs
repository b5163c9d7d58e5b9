//! A widget for every setting, chosen by its type. A widget changes nothing itself. When the user
//! acts on it, it adds an edit to the [`Editor`].

mod color;
mod compound;
mod controls;
mod curve;
mod curve_window;
mod editor;
mod fields;
mod form;
mod formula;
mod graph;
mod number;
mod pickers;
mod row;
mod sections;
mod slider;
mod text;
mod varying;

pub(crate) use controls::{heading, label, named, take_notice, text_line};
pub(crate) use editor::Editor;
pub(crate) use form::Form;
pub(crate) use pickers::SceneNames;
pub(crate) use sections::{find_bar, show_part};
pub(crate) use slider::{Digits, Slider};
