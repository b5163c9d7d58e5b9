//! Damping: the speed falls at a constant rate until it is zero.

use super::settings::Damping;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct DampingParams {
        deceleration: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Damping;
    type Params = DampingParams;
    const READS_START: bool = true;

    fn resolve(damping: &Damping, _: &ForceContext) -> Option<DampingParams> {
        Some(DampingParams { deceleration: damping.deceleration })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Damping, params: &DampingParams, particles: &mut ParticleLanes<S>) {
        particles.brake(particles.weight() * (params.deceleration * particles.gain()));
    }
}
