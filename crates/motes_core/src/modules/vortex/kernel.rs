//! A swirl about an axis, and a pull toward it.

use bevy_math::Vec3;

use super::settings::Vortex;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel},
        lanes::{ParticleLanes, fade},
    },
    simd::*,
};

crate::records! {
    struct VortexParams {
        center: Vec3,
        axis: Vec3,
        strength: f32,
        pull: f32,
        falloff: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Vortex;
    type Params = VortexParams;

    fn resolve(vortex: &Vortex, context: &ForceContext) -> Option<VortexParams> {
        let pose = context.pose;
        Some(VortexParams {
            center: pose.point(vortex.center),
            // In a mirror it swirls the other way about the mirrored axis.
            axis: pose.direction(vortex.axis).normalize_or_zero() * pose.handedness(),
            strength: vortex.strength,
            pull: vortex.pull,
            falloff: context.length(vortex.falloff),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Vortex, params: &VortexParams, particles: &mut ParticleLanes<S>) {
        let axis = Vec3s::splat(particles.simd(), params.axis);
        let offset = particles.position().plus(-params.center);
        let (outward, distance) = (offset - axis * offset.dot(axis)).direction_and_length();
        let acceleration = axis.cross(outward).times(params.strength) - outward.times(params.pull);
        particles.accelerate(acceleration * fade(particles.simd(), distance, params.falloff));
    }
}
