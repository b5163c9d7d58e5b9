//! The panels, menus and dialogs.

mod actions;
mod backend;
mod browser;
mod cost;
mod dialogs;
mod file_menu;
mod lanes;
mod layout;
mod parameters;
mod plots;
mod toolbar;
mod tools;
mod transport;
mod tree;

pub use layout::inspector_ui;
pub(crate) use layout::show;
