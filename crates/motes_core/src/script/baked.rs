//! The curves and gradients that plain keys can stand in for.

use bevy_color::Color;

use super::driver::Driver;
use crate::{
    effect::OverLife,
    format::{Driven, EffectError, Erased, Problem, Setting, Target},
    vary::{Over, Varying},
};

/// The keys of a `size_over_life` that is the same for every particle. The vertex shader follows those.
pub(super) fn size_keys(varying: &Varying) -> Option<OverLife<f32>> {
    let Varying::Curve(curve) = varying else { return None };
    let (Over::Usual | Over::Life, &Varying::Number(scale)) = (&curve.over, &curve.scale) else {
        return None;
    };
    let keys = curve.to_lines().filter(|it| fits(it, curve.keys.len()))?;
    Some(OverLife(keys.into_iter().map(|(at, value)| (at, (value * scale).max(0.0))).collect()))
}

/// Likewise for `color_over_life`.
pub(super) fn color_keys(varying: &Varying) -> Option<OverLife<Color>> {
    let Varying::Gradient(gradient) = varying else { return None };
    let (Over::Usual | Over::Life) = gradient.over else { return None };
    gradient.to_lines().filter(|it| fits(it, gradient.keys.len())).map(OverLife)
}

fn fits<T>(lines: &[(f32, T)], keys: usize) -> bool {
    let allowed = 1..=OverLife::<T>::MAX_KEYS;
    allowed.contains(&lines.len())
        && allowed.contains(&keys)
        && lines.is_sorted_by(|a, b| a.0 <= b.0)
}

/// Whether plain keys stand in for a driver, so that it needs no code.
pub(super) fn is_baked(driver: &Driver) -> bool {
    match driver.target.kind {
        Driven::Curve => size_keys(driver.varying).is_some(),
        Driven::Gradient => color_keys(driver.varying).is_some(),
        _ => false,
    }
}

/// The plain keys for a curve or a gradient outside an emitter's settings, where no code runs.
pub(crate) fn baked_keys(
    target: &Target,
    varying: &Varying,
) -> Result<Box<dyn Setting>, EffectError> {
    let keys = match target.kind {
        Driven::Gradient => color_keys(varying).map(|keys| keys.boxed()),
        _ => size_keys(varying).map(|keys| keys.boxed()),
    };
    let why = "this takes keys in order from 0 to 1, with no formula, range or `over`";
    keys.ok_or_else(|| EffectError::new(target.path.clone(), Problem::Formula(why.into())))
}
