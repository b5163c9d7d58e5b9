//! A shell that travels outward. Its push is (1 - x²)², for x widths from the crest.

use bevy_math::Vec3;

use super::settings::Ripple;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct RippleParams {
        center: Vec3,
        /// How far the crest has come.
        crest: f32,
        width: f32,
        /// The acceleration at the crest.
        strength: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Ripple;
    type Params = RippleParams;

    fn resolve(ripple: &Ripple, context: &ForceContext) -> Option<RippleParams> {
        let since = context.time - f64::from(ripple.start);
        let crest = (since % f64::from(ripple.every)) as f32 * ripple.speed;
        if since < 0.0 || crest >= ripple.range {
            return None;
        }
        Some(RippleParams {
            center: context.pose.point(ripple.center),
            crest: crest * context.pose.size_scale(),
            width: context.length(ripple.width),
            strength: ripple.strength * (1.0 - crest / ripple.range),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Ripple, params: &RippleParams, particles: &mut ParticleLanes<S>) {
        let (outward, distance) = particles.position().plus(-params.center).direction_and_length();
        let off_crest = (distance - params.crest) * (1.0 / params.width);
        let bump = max(-(off_crest * off_crest) + 1.0, splat(particles.simd(), 0.0));
        particles.accelerate(outward * (bump * bump * params.strength));
    }
}
