//! Gradients, as the numbers that Godot keeps. What reads one decides whether those are sRGB or linear light.

use bevy::{
    color::{ColorToComponents, LinearRgba, Oklaba, Srgba},
    math::Vec4,
};
use bevy_motes::vary::ColorMix;

use super::properties::Properties;
use crate::amount::{places_to_fit, short};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Straight,
    Steps,
    Cubic,
}

#[derive(Clone)]
pub(super) struct Ramp {
    /// In order, and never empty.
    pub keys: Vec<(f32, Vec4)>,
    pub interpolation: Interpolation,
    pub mix: ColorMix,
}

impl Properties<'_> {
    /// A `Gradient`, or a texture of one.
    pub fn ramp(&self, key: &str) -> Option<Ramp> {
        let mut gradient = self.resource(key)?;
        if gradient.class().starts_with("GradientTexture") {
            gradient.ignore(&["width", "height", "use_hdr"]);
            gradient = gradient.resource("gradient")?;
        }
        if gradient.class() != "Gradient" {
            gradient.drop_whole(key, "which is not a gradient");
            return None;
        }
        let places = gradient.numbers("offsets").unwrap_or(&[0.0, 1.0]);
        let colors = gradient
            .numbers("colors")
            .unwrap_or(&[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0])
            .as_chunks()
            .0;
        let key = |(nth, &color): (usize, &[f32; 4])| {
            (short(places.get(nth).unwrap_or(&0.0).clamp(0.0, 1.0)), Vec4::from(color))
        };
        let mut keys: Vec<_> = colors.iter().enumerate().map(key).collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        let interpolation = gradient.choice(
            "interpolation_mode",
            &[Interpolation::Straight, Interpolation::Steps, Interpolation::Cubic],
        );
        let mix = gradient.choice(
            "interpolation_color_space",
            &[ColorMix::Srgb, ColorMix::Linear, ColorMix::Oklab],
        );
        (!keys.is_empty()).then_some(Ramp { keys, interpolation, mix })
    }
}

impl Ramp {
    pub fn plain(color: Vec4) -> Self {
        Self {
            keys: vec![(0.0, color)],
            interpolation: Interpolation::Straight,
            mix: ColorMix::Srgb,
        }
    }

    /// Straight lines that follow a function.
    pub fn fitted(color: impl Fn(f32) -> Vec4) -> Self {
        let keys = places_to_fit(|at| color(at).to_array(), 0.012)
            .into_iter()
            .map(|at| (at, color(at)))
            .collect();
        Self { keys, ..Self::plain(Vec4::ONE) }
    }

    pub fn sample(&self, at: f32) -> Vec4 {
        let next = self.keys.partition_point(|key| key.0 <= at);
        let key = |nth: usize| self.keys[nth.min(self.keys.len() - 1)];
        let ((from, first), (to, _)) = (key(next.saturating_sub(1)), key(next));
        if to <= from || self.interpolation == Interpolation::Steps {
            return first;
        }
        let t = (at - from) / (to - from);
        let [a, b, c, d] = [next.saturating_sub(2), next - 1, next, next + 1]
            .map(|nth| self.to_mixing_space(key(nth).1));
        let mixed = match self.interpolation {
            // Catmull and Rom's spline.
            Interpolation::Cubic => {
                b + 0.5
                    * t
                    * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
            }
            _ => b.lerp(c, t),
        };
        match self.mix {
            ColorMix::Linear => Srgba::from(LinearRgba::from_vec4(mixed)).to_vec4(),
            ColorMix::Oklab => Srgba::from(Oklaba::from_vec4(mixed)).to_vec4(),
            _ => mixed,
        }
    }

    fn to_mixing_space(&self, color: Vec4) -> Vec4 {
        match self.mix {
            ColorMix::Linear => LinearRgba::from(Srgba::from_vec4(color)).to_vec4(),
            ColorMix::Oklab => Oklaba::from(Srgba::from_vec4(color)).to_vec4(),
            _ => color,
        }
    }
}
