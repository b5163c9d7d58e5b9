//! The unit and allowed range of a number.

use std::fmt;

use crate::format::error::Problem;

/// What a field's numbers measure, and which of them are allowed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quantity {
    /// The unit's symbol. `u` is one world unit.
    pub unit: &'static str,
    /// The least allowed value.
    pub min: f32,
    /// The greatest allowed finite value.
    pub max: f32,
    /// The word that stands for infinity, where that is allowed.
    pub endless: Option<&'static str>,
    /// The ends of its slider, if a world unit is about a metre.
    pub usual: (f32, f32),
}

impl Quantity {
    /// Large enough for any game, and small enough that squares and sums stay finite.
    const HUGE: f32 = 1e9;

    /// A plain number.
    pub const NUMBER: Self = Self::of("");
    /// The channels of a colour that may be brighter than white, in sRGB.
    pub const LIGHT: Self = Self::of("").within(0.0, 20.0);
    /// From none to all.
    pub const FRACTION: Self = Self::of("").within(0.0, 1.0);
    pub(crate) const FACTOR: Self = Self::of("").within(0.0, 1e4).usually(0.0, 4.0);
    pub(crate) const COUNT: Self = Self::of("").within(0.0, 16_000_000.0).usually(0.0, 1000.0);
    pub(crate) const POSITION: Self = Self::of("u");
    pub(crate) const LENGTH: Self = Self::of("u").at_least(0.0);
    pub(crate) const SPACING: Self = Self::of("u").at_least(1e-4);
    pub(crate) const REACH: Self = Self::SPACING.or("Unlimited");
    pub(crate) const VELOCITY: Self = Self::of("u/s").usually(-20.0, 20.0);
    pub(crate) const ACCELERATION: Self = Self::of("u/s²").usually(-30.0, 30.0);
    pub(crate) const TIME: Self = Self::of("s").at_least(0.0);
    pub(crate) const PERIOD: Self = Self::of("s").at_least(1e-3);
    pub(crate) const RATE: Self = Self::of("1/s").at_least(0.0);
    pub(crate) const MASS: Self = Self::of("kg").at_least(1e-9).usually(0.001, 1000.0);
    pub(crate) const STIFFNESS: Self =
        Self::of("N/u").at_least(0.0).usually(0.0, 1e5).or("Unlimited");
    pub(crate) const STRAIN: Self = Self::FACTOR.at_least(1e-4).or("Unlimited");
    pub(crate) const SUBSTEPS: Self = Self::of("").within(1.0, 256.0).usually(1.0, 64.0);
    pub(crate) const ANGLE: Self = Self::of("°").usually(-360.0, 360.0);
    pub(crate) const TURNING: Self = Self::of("°/s").usually(-720.0, 720.0);

    pub(crate) const fn of(unit: &'static str) -> Self {
        Self { unit, min: -Self::HUGE, max: Self::HUGE, endless: None, usual: (-10.0, 10.0) }
    }

    pub(crate) const fn at_least(self, min: f32) -> Self {
        Self { min, usual: (min.max(self.usual.0), self.usual.1), ..self }
    }

    pub(crate) const fn within(self, min: f32, max: f32) -> Self {
        Self { min, max, usual: (min, max), ..self }
    }

    pub(crate) const fn usually(self, min: f32, max: f32) -> Self {
        Self { usual: (min.max(self.min), max), ..self }
    }

    pub(crate) const fn or(self, endless: &'static str) -> Self {
        Self { endless: Some(endless), ..self }
    }

    pub(crate) fn allows(self, number: f32) -> bool {
        let endless = number == f32::INFINITY && self.endless.is_some();
        endless || (self.min..=self.max).contains(&number)
    }

    pub(crate) fn check(self, number: f32) -> Result<(), Problem> {
        if self.allows(number) {
            Ok(())
        } else {
            Err(Problem::expected(format!("a number from {self}"), Short(number)))
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", Short(self.min), Short(self.max))?;
        if !self.unit.is_empty() {
            write!(f, " {}", self.unit)?;
        }
        self.endless.map_or(Ok(()), |word| write!(f, ", or `{word}`"))
    }
}

/// Prints a number without a long run of zeros.
struct Short(f32);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.abs() >= 1e9 { write!(f, "{:e}", self.0) } else { self.0.fmt(f) }
    }
}
