//! What the CPU writes and the kernels read. Each record and constant is declared once, in Rust, and
//! its WGSL is made from that.

#[macro_use]
mod words;
mod codes;
mod records;
pub mod state;

pub use self::{codes::*, records::*, words::*};

/// The shader module `motes_gpu::constants`.
pub fn constants_wgsl() -> String {
    let mut text = String::from("#define_import_path motes_gpu::constants\n");
    codes::declare(&mut text);
    text
}

/// The shader module `motes_gpu::records`, which has a struct and a `load_` function for each record.
pub fn records_wgsl() -> String {
    let mut text = String::from(
        "#define_import_path motes_gpu::records\n\
         #import motes_gpu::words::{load_bool, load_f32, load_u32, load_vec3f, load_vec4f}\n",
    );
    records::declare(&mut text);
    text
}
