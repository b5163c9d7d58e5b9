//! A pull toward a point.

use bevy_math::Vec3;

use super::settings::Attractor;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel},
        lanes::{ParticleLanes, fade},
    },
    simd::*,
};

crate::records! {
    struct AttractorParams {
        center: Vec3,
        strength: f32,
        falloff: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Attractor;
    type Params = AttractorParams;

    fn resolve(attractor: &Attractor, context: &ForceContext) -> Option<AttractorParams> {
        Some(AttractorParams {
            center: context.pose.point(attractor.center),
            strength: attractor.strength,
            falloff: context.length(attractor.falloff),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Attractor, params: &AttractorParams, particles: &mut ParticleLanes<S>) {
        let (outward, distance) = particles.position().plus(-params.center).direction_and_length();
        let fade = fade(particles.simd(), distance, params.falloff);
        particles.accelerate(outward * (fade * -params.strength));
    }
}
