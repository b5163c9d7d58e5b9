//! Effects that are made in code, and what a file's author is told.

mod saved;
