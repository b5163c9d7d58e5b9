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

    fn resolve(damping: &Damping, _: &ForceContext) -> Option<DampingParams> {
        Some(DampingParams { deceleration: damping.deceleration })
    }

    /// Takes away a part of the velocity, since an opposing acceleration would not leave exactly zero.
    #[inline(always)]
    fn update<S: Simd>(_: &Damping, params: &DampingParams, particles: &mut ParticleLanes<S>) {
        let (simd, velocity) = (particles.simd(), particles.velocity());
        let (_, speed) = particles.in_world(velocity).direction_and_length();
        let loss = particles.weight() * (params.deceleration * particles.gain());
        let part_lost = min(loss / max(speed, splat(simd, 1e-12)), splat(simd, 1.0));
        particles.set_velocity(velocity - velocity * part_lost);
    }
}
