//! The emitter table: what all of an emitter's particles share, as texels of a data texture.
//! A texture, since WebGL2 has no storage buffers. `particle.wgsl` reads it.

use bevy::prelude::*;
use motes_core::{Pose, effect::Emitter};

use crate::scene::look::Style;

/// Texels in a row of the texture.
pub(super) const WIDTH: usize = 1024;

#[derive(Default)]
pub(super) struct Table(pub Vec<Vec4>);

impl Table {
    /// Appends an emitter's record, and returns where it starts.
    pub fn push(&mut self, frame: &Pose, style: &Style, emitter: &Emitter) -> u32 {
        let start = self.0.len() as u32;
        let (sizes, colors) = (&emitter.size_over_life.0, &emitter.color_over_life.0);
        let is_local = f32::from(*frame != Pose::IDENTITY);
        self.0.extend([
            Vec4::new(sizes.len() as f32, colors.len() as f32, style.brightness, is_local),
            Vec4::new(style.pivot.x, style.pivot.y, style.aspect, style.extra),
            style.axis.extend(0.0),
            style.surface,
            frame.translation.extend(0.0),
            Vec4::from(frame.rotation),
            frame.scale.extend(frame.size_scale()),
        ]);
        self.0.extend(sizes.iter().map(|&(at, size)| Vec4::new(at, size, 0.0, 0.0)));
        for (at, color) in colors {
            self.0.extend([Vec4::splat(*at), color.to_linear().to_vec4()]);
        }
        start
    }
}
