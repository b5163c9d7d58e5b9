//! Damping: the speed falls at a constant rate until it is zero.

use super::settings::Damping;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct DampingParams {
        deceleration: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Damping;
    type Params = DampingParams;
    const READS_START: bool = true;

    fn resolve(it: &Damping, context: &ForceContext) -> Option<DampingParams> {
        Some(DampingParams { deceleration: context.number("deceleration", it.deceleration) })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Damping, params: &DampingParams, particles: &mut ParticleLanes<S>) {
        particles
            .brake(particles.weight() * (particles.number(params.deceleration) * particles.gain()));
    }
}
