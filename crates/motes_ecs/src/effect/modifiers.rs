//! What one instance changes about a whole effect.

use bevy::prelude::*;
use motes_core::effect::Priority;

/// Varies one instance of an effect, or an `Emitter` that stands alone. It can change while
/// running. A value that is negative or not finite logs an error, and counts as its default.
#[derive(Component, Debug, Clone, Copy, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct EffectModifiers {
    /// Multiplies the colour and the light of every particle, the live ones too, unless its
    /// emitter is not `tinted`. Above 1 it brightens. Default: white.
    pub tint: Color,
    /// Makes the effect larger, at the same tempo. A `Transform` scales sizes and speeds; this
    /// scales the effect's forces too, so that paths keep their shape. Default: 1.
    pub scale: f32,
    /// Multiplies every rate and count. Sub-emitters follow their parents. Default: 1.
    pub emission: f32,
    /// Replaces the priority of every emitter. Default: none.
    pub priority: Option<Priority>,
    /// The velocity in the world that `inherit_velocity` takes a part of. Without it, that is
    /// measured from the `Transform`, and is nothing in the frame that the effect is spawned.
    /// Default: none.
    pub velocity: Option<Vec3>,
}

impl Default for EffectModifiers {
    fn default() -> Self {
        Self { tint: Color::WHITE, scale: 1.0, emission: 1.0, priority: None, velocity: None }
    }
}

impl EffectModifiers {
    /// An instance's modifiers, with the default in place of each that is missing or invalid.
    #[doc(hidden)]
    pub fn valid(given: Option<&Self>) -> Self {
        let Some(&Self { tint, scale, emission, priority, velocity }) = given else {
            return default();
        };
        let allowed = |value: f32| (0.0..=1e6).contains(&value);
        let tint_allowed = tint.to_linear().to_f32_array().into_iter().all(allowed);
        if !(tint_allowed && allowed(scale) && allowed(emission)) {
            error_once!(
                "EffectModifiers: expected a tint, scale and emission from 0 to 1e6, \
                 found {tint:?}, {scale} and {emission}"
            );
        }
        Self {
            tint: if tint_allowed { tint } else { Color::WHITE },
            scale: if allowed(scale) { scale.max(1e-6) } else { 1.0 },
            emission: if allowed(emission) { emission } else { 1.0 },
            priority,
            velocity: velocity.filter(|it| it.abs().cmple(Vec3::splat(1e9)).all()),
        }
    }
}
