//! A swirl about an axis, and a pull toward it.

use super::settings::Vortex;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct VortexParams {
        center: Vector,
        axis: Vector,
        strength: Number,
        pull: Number,
        falloff: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Vortex;
    type Params = VortexParams;

    fn target(it: &Vortex) -> &str {
        &it.target
    }

    fn resolve(it: &Vortex, context: &ForceContext) -> Option<VortexParams> {
        Some(VortexParams {
            center: context.center(it.center, &it.target, 0.5)?,
            axis: context.axis(it.axis),
            // In a mirror it swirls the other way about the mirrored axis.
            strength: context.number("strength", it.strength).times(context.pose.handedness()),
            pull: context.number("pull", it.pull),
            falloff: context.length("falloff", it.falloff),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Vortex, params: &VortexParams, particles: &mut ParticleLanes<S>) {
        let axis = particles.direction(params.axis);
        let offset = particles.position() - particles.vector(params.center);
        let (outward, distance) = (offset - axis * offset.dot(axis)).direction_and_length();
        let acceleration = axis.cross(outward) * particles.number(params.strength)
            - outward * particles.number(params.pull);
        particles.accelerate(acceleration * particles.fade(distance, params.falloff));
    }
}
