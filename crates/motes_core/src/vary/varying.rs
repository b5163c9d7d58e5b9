//! The description of something that varies.

use std::ops::Range;

use bevy_color::Color;
use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};

use super::ease::Ease;
use crate::formula::Formula;

/// How a number, a vector or a colour varies. A number, a range, the text of a formula, a [`Curve`] and a
/// [`Gradient`] each convert into one.
#[derive(Debug, Clone, PartialEq, Reflect)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Varying {
    /// It does not.
    Number(f32),
    /// By a formula, which may be just a parameter's name.
    Formula(Formula),
    /// At random between two others. Each particle keeps its place between them for life.
    Between(Box<[Varying; 2]>),
    /// Normally distributed, with a mean and a standard deviation.
    Normal(Box<[Varying; 2]>),
    /// Along a curve.
    Curve(Box<Curve>),
    /// Along a gradient.
    Gradient(Box<Gradient>),
}

/// Keys that are joined by straight lines, by easings or by tangents. The first and last values hold
/// beyond their keys.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// In order.
    pub keys: Vec<Key<f32>>,
    /// What the keys stand along.
    pub over: Over,
    /// Multiplies it.
    pub scale: Varying,
}

/// Likewise for colours.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Gradient {
    /// In order.
    pub keys: Vec<Key<Color>>,
    /// What the keys stand along.
    pub over: Over,
    /// How two colours are mixed.
    pub mix: ColorMix,
}

/// One key of a curve or a gradient. `(at, value)` and `(at, value, ease)` convert into one.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Key<T> {
    /// Where it stands.
    pub at: f32,
    /// The value there.
    pub value: T,
    /// How it goes on to the next key.
    pub ease: Ease,
}

/// What the keys of a curve or a gradient stand along.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Over {
    /// `Life` for what a living particle can follow, and otherwise `Time`.
    #[default]
    Usual,
    /// The fraction of its life that a particle has lived.
    Life,
    /// The seconds since its birth.
    Age,
    /// Its speed.
    Speed,
    /// The seconds since the emitter began to emit. They start again with each loop, and each spawn
    /// event has its own.
    Time,
    /// Any formula.
    Formula(Formula),
}

/// The space in which a gradient mixes its colours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorMix {
    /// In linear light, as two lamps mix.
    #[default]
    Linear,
    /// By their sRGB numbers, as most painting programs do.
    Srgb,
    /// In Oklab, in steps that look even.
    Oklab,
}

impl Over {
    /// Those that a file writes as a word.
    #[doc(hidden)]
    pub const NAMED: [(&str, Self); 4] =
        [("Life", Self::Life), ("Age", Self::Age), ("Speed", Self::Speed), ("Time", Self::Time)];
}

impl ColorMix {
    /// Each, with its name in a file.
    #[doc(hidden)]
    pub const NAMED: [(&str, Self); 3] =
        [("Linear", Self::Linear), ("Srgb", Self::Srgb), ("Oklab", Self::Oklab)];
}

impl Varying {
    /// At random between two things that vary.
    pub fn between(a: impl Into<Self>, b: impl Into<Self>) -> Self {
        Self::Between(Box::new([a.into(), b.into()]))
    }

    /// Calls `each` with every formula in it.
    #[doc(hidden)]
    pub fn for_each_formula(&mut self, each: &mut dyn FnMut(&mut Formula)) {
        let over = match self {
            Self::Number(_) => return,
            Self::Formula(formula) => return each(formula),
            Self::Between(both) | Self::Normal(both) => {
                return both.iter_mut().for_each(|it| it.for_each_formula(each));
            }
            Self::Curve(curve) => {
                curve.scale.for_each_formula(each);
                &mut curve.over
            }
            Self::Gradient(gradient) => &mut gradient.over,
        };
        if let Over::Formula(formula) = over {
            each(formula);
        }
    }

    /// Whether any of its formulas may read something of this name.
    #[doc(hidden)]
    pub fn mentions(&self, name: &str) -> bool {
        let mut is_found = false;
        self.clone().for_each_formula(&mut |formula| is_found |= formula.mentions(name));
        is_found
    }
}

impl Curve {
    /// Through some keys.
    pub fn new(keys: impl IntoIterator<Item = impl Into<Key<f32>>>) -> Self {
        Self { keys: keys.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl Gradient {
    /// Through some keys.
    pub fn new(keys: impl IntoIterator<Item = impl Into<Key<Color>>>) -> Self {
        Self { keys: keys.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

impl Default for Curve {
    fn default() -> Self {
        Self { keys: Vec::new(), over: Over::Usual, scale: Varying::Number(1.0) }
    }
}

impl Default for Varying {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

impl From<f32> for Varying {
    fn from(number: f32) -> Self {
        Self::Number(number)
    }
}

impl From<Range<f32>> for Varying {
    fn from(range: Range<f32>) -> Self {
        Self::between(range.start, range.end)
    }
}

impl From<&str> for Varying {
    fn from(formula: &str) -> Self {
        Self::Formula(formula.into())
    }
}

impl From<Curve> for Varying {
    fn from(curve: Curve) -> Self {
        Self::Curve(Box::new(curve))
    }
}

impl From<Gradient> for Varying {
    fn from(gradient: Gradient) -> Self {
        Self::Gradient(Box::new(gradient))
    }
}

impl<T> From<(f32, T)> for Key<T> {
    fn from((at, value): (f32, T)) -> Self {
        Self { at, value, ease: Ease::default() }
    }
}

impl<T, E: Into<Ease>> From<(f32, T, E)> for Key<T> {
    fn from((at, value, ease): (f32, T, E)) -> Self {
        Self { at, value, ease: ease.into() }
    }
}
