//! How a curve goes from one key to the next.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy_math::curve::{Curve, EaseFunction};
use bevy_reflect::{
    FromReflect, Typed,
    enums::{DynamicEnum, VariantInfo},
};

/// How a curve goes from a key to the next. Bevy's `EaseFunction` converts into one.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Ease {
    /// By one of Bevy's easings. The default is `Linear`.
    Function(EaseFunction),
    /// It holds its value until the next key.
    Step,
    /// It arrives at this key with one slope, and leaves with another, as a cubic.
    Tangents(f32, f32),
}

impl Default for Ease {
    fn default() -> Self {
        EaseFunction::Linear.into()
    }
}

impl From<EaseFunction> for Ease {
    fn from(function: EaseFunction) -> Self {
        Self::Function(function)
    }
}

impl Ease {
    /// Each that takes no number, with its name in a file.
    #[doc(hidden)]
    pub fn named() -> impl Iterator<Item = (&'static str, Self)> {
        let variants = EaseFunction::type_info().as_enum().into_iter().flat_map(|it| it.iter());
        let functions = variants.filter_map(|variant| {
            let VariantInfo::Unit(unit) = variant else { return None };
            let function = EaseFunction::from_reflect(&DynamicEnum::new(unit.name(), ()))?;
            Some((unit.name(), function.into()))
        });
        [("Step", Self::Step)].into_iter().chain(functions)
    }
}

/// Bevy's easing. It takes its sines and powers from the platform, whose last bits vary, so those are
/// worked out here.
pub(super) fn eased(function: EaseFunction, t: f32) -> f32 {
    use EaseFunction::*;
    use libm::{cosf, exp2f, sinf};
    let exponential_in = |t: f32| (exp2f(10.0 * t) - 1.0) / 1023.0;
    let elastic_in = |t: f32, period: f32, phase: f32| {
        -exp2f(10.0 * t - 10.0) * sinf((10.0 * t - phase) * 2.0 * PI / period)
    };
    let both_ways = |ease_in: &dyn Fn(f32) -> f32| {
        if t < 0.5 { ease_in(2.0 * t) / 2.0 } else { 1.0 - ease_in(2.0 - 2.0 * t) / 2.0 }
    };
    match function {
        SineIn => 1.0 - cosf(t * FRAC_PI_2),
        SineOut => sinf(t * FRAC_PI_2),
        SineInOut => (1.0 - cosf(t * PI)) / 2.0,
        ExponentialIn => exponential_in(t),
        ExponentialOut => 1.0 - exponential_in(1.0 - t),
        ExponentialInOut => both_ways(&exponential_in),
        ElasticIn => elastic_in(t, 3.0, 10.75),
        ElasticOut => 1.0 - elastic_in(1.0 - t, 3.0, 10.75),
        ElasticInOut => both_ways(&|t| elastic_in(t, 4.5, 11.125)),
        other => other.sample_clamped(t),
    }
}
