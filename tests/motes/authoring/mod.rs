//! Effects that are made in code, and what a file's author is told.

mod in_code;
mod names;
mod saved;
mod shaders;
mod warnings;
