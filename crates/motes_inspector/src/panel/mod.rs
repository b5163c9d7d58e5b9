//! The panels, menus and dialogs.

mod actions;
mod backend;
mod dialogs;
mod layout;
mod parameters;
mod plots;
mod toolbar;
mod transport;
mod tree;

pub use layout::inspector_ui;
pub(crate) use layout::show;
