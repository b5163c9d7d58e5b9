//! A pull toward a point.

use super::settings::Attractor;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct AttractorParams {
        center: Vector,
        strength: Number,
        falloff: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Attractor;
    type Params = AttractorParams;

    fn target(it: &Attractor) -> &str {
        &it.target
    }

    fn resolve(it: &Attractor, context: &ForceContext) -> Option<AttractorParams> {
        Some(AttractorParams {
            center: context.center(it.center, &it.target, 0.5)?,
            strength: context.number("strength", it.strength),
            falloff: context.length("falloff", it.falloff),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Attractor, params: &AttractorParams, particles: &mut ParticleLanes<S>) {
        let (inward, distance) =
            (particles.vector(params.center) - particles.position()).direction_and_length();
        let strength = particles.fade(distance, params.falloff) * particles.number(params.strength);
        particles.accelerate(inward * strength);
    }
}
