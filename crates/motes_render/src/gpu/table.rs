//! The emitter table: what all of an emitter's particles share, as texels of a data texture.
//! A texture, since WebGL2 has no storage buffers. `particle.wgsl` reads it.

use bevy::prelude::*;
use motes_core::{
    Pose,
    effect::{Emitter, Flipbook, FrameRate, OverLife},
};
use motes_ecs::EffectModifiers;

use crate::scene::key::Style;

/// Texels in a row of the texture.
pub(super) const WIDTH: usize = 1024;

#[derive(Default)]
pub(super) struct Table(pub Vec<Vec4>);

pub(super) struct Record<'a> {
    /// The frame of the instances' positions.
    pub frame: Pose,
    pub style: &'a Style,
    pub emitter: &'a Emitter,
    pub modifiers: EffectModifiers,
    pub time: f64,
}

impl Table {
    /// Appends an emitter's record, and returns where it starts.
    pub fn push(&mut self, Record { frame, style, emitter, modifiers, time }: Record) -> u32 {
        let start = self.0.len();
        let Flipbook { columns, rows, frames, play, random_start, .. } = style.flipbook;
        let frames = if frames == 0 { columns * rows } else { frames };
        let rate = if let FrameRate::PerSecond(rate) = play { rate } else { -1.0 };
        let hour = (time % 3600.0) as f32;
        self.0.extend([
            Vec4::new(0.0, 0.0, style.brightness, f32::from(frame != Pose::IDENTITY)),
            Vec4::new(style.pivot.x, style.pivot.y, style.aspect, style.extra),
            style.axis.extend(0.0),
            style.surface,
            frame.translation.extend(0.0),
            Vec4::from(frame.rotation),
            frame.scale.extend(frame.size_scale()),
            Vec4::new(style.soft * modifiers.scale, style.near_fade, style.streak, hour),
            uvec3(columns, rows, frames).as_vec3().extend(rate),
            Vec4::new(0.0, 0.0, random_start.into(), 0.0),
        ]);
        let (header, along) = (start, self.0.len() - 1);

        // The tint is folded into the gradient, so it costs the shader nothing.
        let tint = if emitter.tinted { modifiers.tint.to_linear().to_vec4() } else { Vec4::ONE };
        self.0[header].x = self.curve(&emitter.size_over_life);
        self.0[header].y = self.gradient(&emitter.color_over_life, tint);
        if let Some(ribbon) = &style.ribbon {
            self.0[along].x = self.curve(&ribbon.width_along);
            self.0[along].y = self.gradient(&ribbon.color_along, Vec4::ONE);
        }
        start as u32
    }

    /// Returns the number of keys.
    fn curve(&mut self, curve: &OverLife<f32>) -> f32 {
        self.0.extend(curve.0.iter().map(|&(at, value)| Vec4::new(at, value, 0.0, 0.0)));
        curve.0.len() as f32
    }

    /// Returns the number of keys.
    fn gradient(&mut self, gradient: &OverLife<Color>, tint: Vec4) -> f32 {
        let white = [(0.0, Color::WHITE)];
        let keys =
            if gradient.0.is_empty() && tint != Vec4::ONE { &white[..] } else { &gradient.0 };
        for (at, color) in keys {
            self.0.extend([Vec4::splat(*at), color.to_linear().to_vec4() * tint]);
        }
        keys.len() as f32
    }
}
