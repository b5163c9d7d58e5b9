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
            style.axis.extend(0.0),
            Vec4::new(style.pivot.x, style.pivot.y, style.aspect, style.extra),
            style.surface,
            frame.translation.extend(0.0),
            Vec4::from(frame.rotation),
            frame.scale.extend(frame.size_scale()),
            Vec4::new(style.soft * modifiers.scale, style.near_fade, style.streak, hour),
            uvec3(columns, rows, frames).as_vec3().extend(rate),
            Vec4::new(0.0, 0.0, random_start.into(), 0.0),
        ]);
        let along = self.0.len() - 1;
        let offset = |table: &Self| (table.0.len() - start) as f32;
        // The tint and the brightness are folded into the gradient, so they cost the shader nothing.
        let tint = if emitter.tinted { modifiers.tint.to_linear().to_vec4() } else { Vec4::ONE };
        self.curve(&emitter.size_over_life);
        self.0[start].w = offset(self);
        self.gradient(&emitter.color_over_life, tint * Vec3::splat(style.brightness).extend(1.0));
        if let Some(ribbon) = &style.ribbon {
            self.0[along].x = offset(self);
            self.curve(&ribbon.width_along);
            self.0[along].y = offset(self);
            self.gradient(&ribbon.color_along, Vec4::ONE);
        }
        start as u32
    }

    fn curve(&mut self, curve: &OverLife<f32>) {
        self.0.extend(spans(curve, 1.0).map(|(times, [from, to])| times.extend(from).extend(to)));
    }

    fn gradient(&mut self, gradient: &OverLife<Color>, tint: Vec4) {
        for (times, ends) in spans(gradient, Color::WHITE) {
            let [from, to] = ends.map(|color| color.to_linear().to_vec4() * tint);
            self.0.extend([times.extend(0.0).extend(0.0), from, to]);
        }
    }
}

/// The times and the values of each two neighbouring keys. There is at least one span, and the last
/// is marked by its end's sign.
fn spans<T: Copy>(OverLife(keys): &OverLife<T>, or: T) -> impl Iterator<Item = (Vec2, [T; 2])> {
    let key = move |nth: usize| keys.get(nth).or(keys.last()).copied().unwrap_or((0.0, or));
    let count = keys.len().max(2) - 1;
    (0..count).map(move |nth| {
        let ((start, from), (end, to)) = (key(nth), key(nth + 1));
        (Vec2::new(start, if nth + 1 < count { end } else { -end.max(1e-9) }), [from, to])
    })
}
