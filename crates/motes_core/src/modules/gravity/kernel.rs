//! A constant acceleration.

use super::settings::Gravity;
use crate::{
    modules::{
        arguments::Vector,
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    simd::*,
};

crate::records! {
    struct GravityParams {
        acceleration: Vector,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Gravity;
    type Params = GravityParams;
    const KIND: ForceKind = ForceKind::Uniform;

    fn uniform(it: &Gravity, _: &ForceContext) -> UniformForces {
        UniformForces { acceleration: it.acceleration, drag: 0.0 }
    }

    fn resolve(it: &Gravity, context: &ForceContext) -> Option<GravityParams> {
        Some(GravityParams {
            acceleration: context.signature.vector("acceleration", it.acceleration),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Gravity, params: &GravityParams, particles: &mut ParticleLanes<S>) {
        particles.accelerate(particles.vector(params.acceleration));
    }
}
