//! The colour that a particle is born with.

use bevy_color::{Color, Mix, Srgba};

use crate::{
    format::Quantity,
    particles::Rgba8,
    random::{Channel, Rng},
};

choice! {
    /// The colour that a particle is born with. A plain colour is short for `Fixed`.
    pub enum BirthColor {
        /// The same for every particle.
        Fixed(Color),
        /// Each of red, green and blue at random, and opaque.
        Random,
        /// A random mix along a list of two or more colours.
        Between(Vec<Color>) = two_colors(),
        /// One of a list of colours, at random.
        OneOf(Vec<Color>) = two_colors(),
        /// Successive particles take successive hues.
        Hues(Hues),
    } = Self::Fixed(Color::WHITE), or Fixed
}

settings! {
    /// Hues spread evenly round the colour wheel.
    pub struct Hues {
        /// How many births go once round the wheel.
        count: u32 = 12 => Quantity::COUNT.at_least(1.0).usually(1.0, 100.0),
        /// From grey to vivid.
        saturation: f32 = 1.0 => Quantity::FRACTION,
        /// From black, through the pure hue at 0.5, to white.
        lightness: f32 = 0.5 => Quantity::FRACTION,
    }
}

fn two_colors() -> Vec<Color> {
    vec![Color::WHITE, Color::srgb_u8(255, 128, 0)]
}

impl From<Color> for BirthColor {
    fn from(color: Color) -> Self {
        Self::Fixed(color)
    }
}

impl BirthColor {
    pub(crate) fn sample(&self, rng: Rng, key: u32) -> Rgba8 {
        let unit = |draw| rng.unit(Channel::Color, draw);
        let pick = |colors: &[Color], index: usize| {
            colors.get(index).or(colors.last()).map_or(Srgba::WHITE, Color::to_srgba)
        };
        let color = match self {
            Self::Fixed(color) => color.to_srgba(),
            Self::Random => Srgba::rgb(unit(0), unit(1), unit(2)),
            Self::OneOf(colors) => pick(colors, (unit(0) * colors.len() as f32) as usize),
            Self::Between(colors) => {
                let along = unit(0) * colors.len().saturating_sub(1) as f32;
                pick(colors, along as usize).mix(&pick(colors, along as usize + 1), along.fract())
            }
            Self::Hues(hues) => {
                let hue = 360.0 * (key % hues.count) as f32 / hues.count as f32;
                Color::hsl(hue, hues.saturation, hues.lightness).to_srgba()
            }
        };
        Color::from(color).into()
    }
}
