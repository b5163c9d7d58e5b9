//! Edits to an effect, and the way that they change its file without touching the rest of the text.
//!
//! This module uses only `motes_core` and `std`, because the fuzzer includes it by its path.

mod edit;
mod file;
mod splice;

pub use edit::Edit;
pub use file::Draft;
