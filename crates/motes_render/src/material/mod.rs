//! How pixels are coloured. A look places vertices, and shares the one material with the other looks.
//!
//! A look's vertex shader returns `varyings::describe(..)`. `fragment.wgsl` is the entry point for pixels.

mod custom;
mod extras;
mod figure;
pub(crate) mod game;
pub(crate) mod key;
pub(crate) mod paint;

use bevy::{prelude::*, shader::load_shader_library};

pub(crate) fn load_shaders(app: &mut App) {
    load_shader_library!(app, "extras.wgsl");
    load_shader_library!(app, "varyings.wgsl");
    load_shader_library!(app, "textures.wgsl");
    load_shader_library!(app, "figure.wgsl");
    load_shader_library!(app, "maps.wgsl");
    load_shader_library!(app, "behind.wgsl");
    load_shader_library!(app, "paint.wgsl");
    load_shader_library!(app, "fragment.wgsl");
    load_shader_library!(app, "solid.wgsl");
}
