//! A constant acceleration.

use bevy_math::Vec3;

use super::settings::Gravity;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    simd::*,
};

crate::records! {
    struct GravityParams {
        acceleration: Vec3,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Gravity;
    type Params = GravityParams;
    const KIND: ForceKind = ForceKind::Uniform;

    fn uniform(gravity: &Gravity, _: &ForceContext) -> UniformForces {
        UniformForces { acceleration: gravity.acceleration, drag: 0.0 }
    }

    fn resolve(gravity: &Gravity, _: &ForceContext) -> Option<GravityParams> {
        Some(GravityParams { acceleration: gravity.acceleration })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Gravity, params: &GravityParams, particles: &mut ParticleLanes<S>) {
        particles.accelerate(Vec3s::splat(particles.simd(), params.acceleration));
    }
}
