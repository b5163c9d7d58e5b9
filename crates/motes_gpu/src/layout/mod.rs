//! What the CPU writes and the kernels read. Each record and constant is declared once, in Rust, and
//! its WGSL is made from that.

mod codes;
pub mod fields;
mod particle;
mod records;
pub mod state;

use motes_core::{
    formula::SplineSpan,
    lowered,
    modules::{Decay, FORCE_MODULES, FieldVolume, arguments},
    noise::NoiseField,
    particles::Moment,
    records::Record,
};
pub use motes_core::{
    lowered::Span,
    records::{FOREVER, Words, snake_case},
};

pub use self::{codes::*, particle::particle_wgsl, records::*};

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
         #import motes_gpu::words::{load_bool, load_f32, load_mat4x3f, load_u32, load_vec3f, load_vec4f}\n",
    );
    lowered::declare(&mut text);
    arguments::declare(&mut text);
    NoiseField::declare(&mut text);
    SplineSpan::declare(&mut text);
    Decay::declare(&mut text);
    Moment::declare(&mut text);
    records::declare(&mut text);
    FieldVolume::declare(&mut text);
    for (nth, module) in FORCE_MODULES.iter().enumerate() {
        // Two modules may share a record.
        if FORCE_MODULES[..nth].iter().all(|earlier| earlier.params != module.params) {
            (module.declare_params)(&mut text);
        }
    }
    text
}
