//! The emitter table, which holds what all of an emitter's particles share.
//!
//! It is a data texture, since WebGL2 has no storage buffers. Each instance points to its emitter's
//! record, so emitters with different numbers and curves can share a draw call. `particle.wgsl` reads
//! a record, and has the same list of its texels.

use bevy::{math::Affine3A, prelude::*};
use motes_core::effect::OverLife;
use motes_ecs::EffectModifiers;

use crate::pool::PoolItem;

/// Texels in a row of the texture.
pub(crate) const WIDTH: usize = 1024;
/// The texels of a record that come before its curves. It is `SPANS` in `particle.wgsl`.
const FIXED_TEXELS: usize = 11;

/// The numbers that a look gives its shaders. Changing them does not change its pipeline.
#[derive(Debug, Clone, Default)]
pub(crate) struct Style {
    /// `Particle::axis` in the shader, which costs no read of its own.
    pub axis: Vec3,
    /// Multiplies the colour.
    pub brightness: f32,
    /// The two texels from `LOOK` on.
    pub look: [Vec4; 2],
    /// The four from `MATERIAL` on. The last one's w is set to where `extras` are.
    pub material: [Vec4; 4],
    /// What only some materials need. It lies just after the record.
    pub extras: Texels,
    /// The look's own curves and gradients. They lie just before the record.
    pub curves: Texels,
}

/// Where an emitter's instances are in the world, and how they have moved since the last frame.
pub(crate) struct Placement {
    /// The `POSE` texels.
    pub pose: Affine3A,
    /// The pose of the last frame, if the shaders read it. It takes the place of a look's curves.
    pub last_pose: Option<Affine3A>,
    pub size_scale: f32,
    /// The seconds that the effect has played since the last frame.
    pub elapsed: f32,
}

/// A run of texels, to which curves and gradients can be added.
#[derive(Debug, Clone, Default, Deref, DerefMut)]
pub(crate) struct Texels(Vec<Vec4>);

impl Texels {
    /// Appends an emitter's record, and returns where it starts.
    pub fn push_record(
        &mut self,
        pool: &PoolItem,
        placement: &Placement,
        style: &Style,
        modifiers: &EffectModifiers,
    ) -> u32 {
        self.extend_from_slice(&style.curves);
        if let Some(last_pose) = placement.last_pose {
            debug_assert!(style.curves.is_empty());
            self.extend(rows_of(last_pose));
        }
        let start = self.len();
        let [x, y, z] = rows_of(placement.pose);
        // An `f32` keeps a quarter of a millisecond for an hour.
        let time = (pool.step.drawn_time() % 3600.0) as f32;
        let fixed: [Vec4; FIXED_TEXELS] = [
            style.axis.extend(0.0),
            x,
            y,
            z,
            Vec4::new(time, modifiers.scale, placement.size_scale, placement.elapsed),
            style.look[0],
            style.look[1],
            style.material[0],
            style.material[1],
            style.material[2],
            style.material[3],
        ];
        self.extend(fixed);
        self.push_curve(pool.size_over_life());
        self[start].w = (self.len() - start) as f32;

        // The tint and the brightness are folded into the gradient, so they cost the shader nothing.
        let tint = if pool.is_tinted() { modifiers.tint.to_linear().to_vec4() } else { Vec4::ONE };
        self.push_gradient(
            pool.color_over_life(),
            tint * Vec3::splat(style.brightness).extend(1.0),
        );
        self[start + FIXED_TEXELS - 1].w = self.len() as f32;
        self.extend_from_slice(&style.extras);
        start as u32
    }

    /// Appends a curve, with a texel for each span: its two times and its two values.
    pub fn push_curve(&mut self, curve: &OverLife<f32>) {
        self.extend(spans(curve, 1.0).map(|span| span.times.extend(span.from).extend(span.to)));
    }

    /// Appends a gradient, with three texels for each span: its times, and each of its two colours.
    pub fn push_gradient(&mut self, gradient: &OverLife<Color>, tint: Vec4) {
        for span in spans(gradient, Color::WHITE) {
            let [from, to] = [span.from, span.to].map(|color| color.to_linear().to_vec4() * tint);
            self.extend([span.times.extend(0.0).extend(0.0), from, to]);
        }
    }
}

pub(crate) fn rows_of(pose: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| pose.matrix3.row(row).extend(pose.translation[row]))
}

/// The part of a curve between two neighbouring keys.
struct Span<T> {
    /// Its start and its end. The end of a curve's last span is negated, to mark it as the last.
    times: Vec2,
    from: T,
    to: T,
}

/// A curve's spans. There is at least one, which has the `neutral` value if the curve has no keys.
fn spans<T: Copy>(OverLife(keys): &OverLife<T>, neutral: T) -> impl Iterator<Item = Span<T>> {
    let key = move |nth: usize| keys.get(nth).or(keys.last()).copied().unwrap_or((0.0, neutral));
    let count = keys.len().max(2) - 1;
    (0..count).map(move |nth| {
        let ((start, from), (end, to)) = (key(nth), key(nth + 1));
        let end = if nth + 1 < count { end } else { -end.max(1e-9) };
        Span { times: Vec2::new(start, end), from, to }
    })
}
