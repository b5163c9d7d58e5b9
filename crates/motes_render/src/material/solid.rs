//! The solid material: an opaque surface in the scene's lights. `solid.wgsl` shades it.

use bevy::prelude::*;
use motes_core::effect::Solid;

use crate::{appearance::look::Description, table::Style};

/// The material's part of a description. `look` is the look's own texel.
pub(crate) fn describe(solid: &Solid, look: Vec4) -> Description {
    let surface = Vec4::new(solid.roughness, solid.metallic, solid.reflectance, solid.emissive);
    let style = Style {
        axis: solid.axis.normalize(),
        brightness: 1.0,
        look,
        material: [surface, Vec4::ZERO, Vec4::ZERO],
        ..default()
    };
    Description { style: Some(style), casts_shadows: solid.shadows, ..default() }
}
