//! The value of a curve or a gradient, and the tables that are baked from it.

use bevy_color::{Color, ColorToComponents, Mix, Oklaba, Srgba};
use bevy_math::Vec4;

use super::{
    ease::{Ease, eased},
    varying::{ColorMix, Curve, Gradient, Key},
};
use crate::formula::Spline;

/// A spline is within this fraction of a curve's range, and straight lines within the next.
const SPLINE_TOLERANCE: f32 = 5e-5;
const LINE_TOLERANCE: f32 = 2e-3;
/// Likewise for a colour's channel, which is drawn in 8 bits.
const COLOR_TOLERANCE: f32 = 2e-3;

/// Keys, and the values between them.
pub(super) trait Keyed {
    type Value: Copy;

    fn keys(&self) -> &[Key<Self::Value>];

    /// The value a fraction `t` of the way from one key to the next. A colour is in sRGB.
    fn between(&self, keys: [&Key<Self::Value>; 2], t: f32) -> Vec4;

    /// Each key with the next. The last is with itself.
    fn segments(&self) -> impl Iterator<Item = [&Key<Self::Value>; 2]> {
        let keys = self.keys();
        (0..keys.len()).map(|nth| [&keys[nth], keys.get(nth + 1).unwrap_or(&keys[nth])])
    }

    fn value_at(&self, at: f32) -> Vec4 {
        let nth = self.keys().partition_point(|key| key.at <= at).max(1) - 1;
        let Some(keys @ [from, to]) = self.segments().nth(nth) else { return Vec4::ONE };
        let t = if to.at > from.at { (at - from.at) / (to.at - from.at) } else { 0.0 };
        self.between(keys, t.clamp(0.0, 1.0))
    }

    fn spline(&self, channel: usize, tolerance: f32) -> Spline {
        let mut spline = Spline::default();
        for keys @ [from, to] in self.segments() {
            let value = |t: f32| self.between(keys, if to.at > from.at { t } else { 0.0 })[channel];
            spline.add([from.at, to.at], tolerance, &value);
        }
        spline
    }

    /// Points from 0 to 1 that straight lines can join, where `is_close` compares such a line's middle
    /// with the true one. `None` if some key is outside that.
    fn polyline(
        &self,
        is_close: &dyn Fn([Vec4; 2], f32, Vec4) -> bool,
    ) -> Option<Vec<(f32, Vec4)>> {
        let mut points = Vec::new();
        for keys @ [from, to] in self.segments() {
            let point = |t: f32| (from.at + (to.at - from.at) * t, self.between(keys, t));
            points.push(point(0.0));
            let mut left = if to.at > from.at { vec![[0.0f32, 1.0]] } else { Vec::new() };
            while let Some([low, high]) = left.pop() {
                let ends = [low, high].map(|t| point(t).1);
                let fits = |u: f32| is_close(ends, u, point(low + (high - low) * u).1);
                if high - low < 0.004 || [0.13, 0.31, 0.5, 0.69, 0.87].into_iter().all(fits) {
                    points.push(if high < 1.0 { point(high) } else { (to.at, ends[1]) });
                } else {
                    left.extend([[low.midpoint(high), high], [low, low.midpoint(high)]]);
                }
            }
        }
        points.dedup_by(|next, kept| next.0 == kept.0 && next.1.abs_diff_eq(kept.1, 1e-5));
        points.iter().all(|(at, _)| (0.0..=1.0).contains(at)).then_some(points)
    }
}

impl Keyed for Curve {
    type Value = f32;

    fn keys(&self) -> &[Key<f32>] {
        &self.keys
    }

    fn between(&self, [from, to]: [&Key<f32>; 2], t: f32) -> Vec4 {
        let (rise, run) = (to.value - from.value, to.at - from.at);
        let (leaving, arriving) = match (from.ease, to.ease) {
            (Ease::Tangents(_, leaving), Ease::Tangents(arriving, _)) => {
                (leaving * run, arriving * run)
            }
            (Ease::Tangents(_, leaving), _) => (leaving * run, rise),
            (own, Ease::Tangents(arriving, _)) if own == Ease::default() => (rise, arriving * run),
            _ => return Vec4::splat(from.value + rise * progress(from.ease, t)),
        };
        // Hermite's cubic.
        let bow = t * (1.0 - t) * ((leaving - rise) * (1.0 - t) - (arriving - rise) * t);
        Vec4::splat(from.value + rise * t + bow)
    }
}

impl Keyed for Gradient {
    type Value = Color;

    fn keys(&self) -> &[Key<Color>] {
        &self.keys
    }

    fn between(&self, [from, to]: [&Key<Color>; 2], t: f32) -> Vec4 {
        let (a, b, t) = (from.value, to.value, progress(from.ease, t));
        let mixed: Srgba = match self.mix {
            ColorMix::Linear => a.to_linear().mix(&b.to_linear(), t).into(),
            ColorMix::Srgb => a.to_srgba().mix(&b.to_srgba(), t),
            ColorMix::Oklab => Oklaba::from(a).mix(&b.into(), t).into(),
        };
        mixed.to_vec4().clamp(Vec4::ZERO, Vec4::new(20.0, 20.0, 20.0, 1.0))
    }
}

/// How much of the way to the next key's value it has come.
fn progress(ease: Ease, t: f32) -> f32 {
    match ease {
        Ease::Function(function) => eased(function, t),
        Ease::Step => 0.0,
        Ease::Tangents(..) => t,
    }
}

impl Curve {
    /// Its value at some place, before its `scale`.
    pub fn sample(&self, at: f32) -> f32 {
        self.value_at(at).x
    }

    /// About how far its values are apart.
    fn range(&self) -> f32 {
        let samples =
            self.segments().flat_map(|keys| [0.0, 0.3, 0.7].map(|t| self.between(keys, t).x));
        let [low, high] =
            samples.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)]);
        (high - low).max(0.1 * high.abs())
    }

    pub(super) fn to_spline(&self) -> Spline {
        self.spline(0, SPLINE_TOLERANCE * self.range())
    }

    /// Keys to join by straight lines.
    pub(crate) fn to_lines(&self) -> Option<Vec<(f32, f32)>> {
        let tolerance = LINE_TOLERANCE * self.range();
        let points =
            self.polyline(&|[a, b], t, value| a.lerp(b, t).abs_diff_eq(value, tolerance))?;
        Some(points.into_iter().map(|(at, value)| (at, value.x)).collect())
    }
}

impl Gradient {
    /// Its colour at some place.
    pub fn sample(&self, at: f32) -> Color {
        Srgba::from_vec4(self.value_at(at)).into()
    }

    /// One for each channel, in sRGB.
    pub(super) fn to_splines(&self) -> [Spline; 4] {
        [0, 1, 2, 3].map(|channel| self.spline(channel, COLOR_TOLERANCE))
    }

    /// Keys to mix in linear light.
    pub(crate) fn to_lines(&self) -> Option<Vec<(f32, Color)>> {
        let color = |srgb: Vec4| Color::from(Srgba::from_vec4(srgb));
        let points = self.polyline(&|[a, b], t, value| {
            let mixed = Srgba::from(color(a).to_linear().mix(&color(b).to_linear(), t));
            mixed.to_vec4().abs_diff_eq(value, 2.0 * COLOR_TOLERANCE * value.max_element().max(1.0))
        })?;
        Some(points.into_iter().map(|(at, value)| (at, color(value))).collect())
    }
}
