//! One declaration for each field of an effect.
//!
//! The `settings!` and `choice!` macros take a field's name, type, default, unit, range and help
//! text, and implement [`Setting`](setting::Setting) from them. Reading and writing files, validation, parameters, the
//! inspector and the reference manual all work through that trait, so a new field needs no other code.

#[macro_use]
mod declare;
pub mod basic;
pub(super) mod color;
pub(super) mod driven;
pub mod form;
pub mod lookup;
mod none;
pub mod quantity;
pub mod reader;
pub mod reference;
pub mod setting;
