//! A shell that travels outward. Its push is (1 - x²)², for x widths from the crest.

use super::settings::Ripple;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct RippleParams {
        center: Vector,
        /// How far the crest has come.
        crest: f32,
        width: Number,
        /// The acceleration at the crest.
        strength: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Ripple;
    type Params = RippleParams;

    fn target(it: &Ripple) -> &str {
        &it.target
    }

    fn resolve(it: &Ripple, context: &ForceContext) -> Option<RippleParams> {
        let since = context.time - f64::from(it.start);
        let crest = (since % f64::from(it.every)) as f32 * it.speed;
        if since < 0.0 || crest >= it.range {
            return None;
        }
        Some(RippleParams {
            center: context.center(it.center, &it.target, 0.5)?,
            crest: crest * context.pose.size_scale(),
            width: context.length("width", it.width),
            strength: context.number("strength", it.strength).times(1.0 - crest / it.range),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Ripple, params: &RippleParams, particles: &mut ParticleLanes<S>) {
        let (outward, distance) =
            (particles.position() - particles.vector(params.center)).direction_and_length();
        let off_crest = (distance - params.crest) * particles.inverse(params.width);
        let bump = max(-(off_crest * off_crest) + 1.0, splat(particles.simd(), 0.0));
        particles.accelerate(outward * (bump * bump * particles.number(params.strength)));
    }
}
