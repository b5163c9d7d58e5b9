//! What the CPU writes and the kernels read. Each record and constant is declared once, in Rust, and
//! its WGSL is made from that.

#[macro_use]
mod words;
mod codes;
mod records;

pub use self::{codes::*, records::*, words::*};

/// The WGSL of every constant and record.
pub fn wgsl() -> String {
    let mut text = String::new();
    codes::declare(&mut text);
    records::declare(&mut text);
    text
}
