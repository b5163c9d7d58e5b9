//! Numbers as the other tools have them: a range that each particle draws from, times a curve over its life.

use bevy::math::{FloatExt, Vec3};
use bevy_motes::{
    Value,
    vary::{Curve, Ease, Key, Over, Varying},
};

/// To four figures, as a person would write it.
pub(crate) fn short(number: f32) -> f32 {
    format!("{number:.3e}").parse().unwrap_or(number) + 0.0
}

/// Likewise, with no trace of rounding left in a component that should be 0.
pub(crate) fn short_vector(vector: Vec3) -> Vec3 {
    let least = 1e-5 * vector.abs().max_element();
    vector.map(|it| if it.abs() < least { 0.0 } else { short(it) })
}

pub(crate) fn vector_formula(vector: Vec3) -> String {
    let Vec3 { x, y, z } = short_vector(vector);
    format!("vec3({x}, {y}, {z})")
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Amount {
    pub min: f32,
    pub max: f32,
    pub curve: Option<Curve>,
}

impl From<f32> for Amount {
    fn from(number: f32) -> Self {
        Self::between(number, number)
    }
}

impl Amount {
    pub fn between(a: f32, b: f32) -> Self {
        Self { min: a.min(b), max: a.max(b), curve: None }
    }

    pub fn around(middle: f32, variance: f32) -> Self {
        Self::between(middle - variance, middle + variance)
    }

    pub fn times(&self, factor: f32) -> Self {
        Self { curve: self.curve.clone(), ..Self::between(self.min * factor, self.max * factor) }
    }

    pub fn mean(&self) -> f32 {
        self.min.midpoint(self.max)
    }

    pub fn is_zero(&self) -> bool {
        self.min == 0.0 && self.max == 0.0
    }

    /// Its number, if all particles have the same all their lives.
    pub fn constant(&self) -> Option<f32> {
        (self.curve.is_none() && short(self.min) == short(self.max)).then(|| short(self.min))
    }

    /// Its range.
    pub fn value(&self) -> Value {
        let (min, max) = (short(self.min), short(self.max));
        if min == max { min.into() } else { (min..max).into() }
    }

    /// Its range as a formula, which takes the random value of this number.
    pub fn formula(&self, draw: u32) -> String {
        let (min, max) = (short(self.min), short(self.max));
        if min == max { min.to_string() } else { format!("mix({min}, {max}, random({draw}))") }
    }

    /// Likewise, where what falls outside some bounds is put on them.
    pub fn formula_within(&self, draw: u32, least: f32, most: f32) -> String {
        match (self.min < least, self.max > most) {
            _ if self.max <= least || self.min >= most => self.min.clamp(least, most).to_string(),
            (false, false) => self.formula(draw),
            (true, false) => format!("max({}, {least})", self.formula(draw)),
            (_, true) => format!("clamp({}, {least}, {most})", self.formula(draw)),
        }
    }

    pub fn varying(&self) -> Varying {
        let (min, max) = (short(self.min), short(self.max));
        self.scaling(if min == max { min.into() } else { (min..max).into() })
    }

    /// Its curve, times something in place of its range.
    pub fn scaling(&self, scale: Varying) -> Varying {
        match self.curve.clone() {
            Some(curve) => Curve { scale, ..curve }.into(),
            None => scale,
        }
    }
}

/// Places from 0 to 1 between which straight lines follow a function, to within `tolerance` in each component.
pub(crate) fn places_to_fit<const N: usize>(
    function: impl Fn(f32) -> [f32; N],
    tolerance: f32,
) -> Vec<f32> {
    // This many pieces have no more keys than a curve can hold.
    const PIECES: u8 = 50;
    let at = |nth: u8| f32::from(nth) / f32::from(PIECES);
    let samples: Vec<_> = (0..=PIECES).map(|nth| function(at(nth))).collect();
    let fits = |from: u8, to: u8| {
        (from..to).all(|nth| {
            let ([a, b, own], t) = (
                [from, to, nth].map(|it| samples[usize::from(it)]),
                f32::from(nth - from) / f32::from(to - from),
            );
            (0..N).all(|part| (a[part].lerp(b[part], t) - own[part]).abs() <= tolerance)
        })
    };
    let next = |&from: &u8| (from + 1..=PIECES).rev().find(|&to| to == from + 1 || fits(from, to));
    std::iter::successors(Some(0), next).map(at).collect()
}

/// A curve of straight lines that follows a function of life.
pub(crate) fn fit_curve(function: impl Fn(f32) -> f32) -> Curve {
    let peak = (0..=10u8).map(|nth| function(f32::from(nth) / 10.0).abs()).fold(0.0, f32::max);
    let key = |at| Key { at, value: short(function(at)), ease: Ease::default() };
    let keys = places_to_fit(|at| [function(at)], 0.01 * peak).into_iter().map(key).collect();
    Curve { keys, over: Over::Usual, scale: 1.0.into() }
}
