//! How pixels are coloured. A look places vertices, and can share a material with other looks.

mod custom;
pub(crate) mod solid;
pub(crate) mod sprite;

use bevy::{prelude::*, shader::load_shader_library};

pub(crate) fn load_shaders(app: &mut App) {
    load_shader_library!(app, "varyings.wgsl");
    load_shader_library!(app, "paint.wgsl");
    load_shader_library!(app, "fragment.wgsl");
    load_shader_library!(app, "solid.wgsl");
}
