//! An acceleration along the velocity.

use super::settings::Thrust;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::*,
};

crate::records! {
    struct ThrustParams {
        acceleration: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Thrust;
    type Params = ThrustParams;
    const READS_START: bool = true;

    fn resolve(it: &Thrust, context: &ForceContext) -> Option<ThrustParams> {
        Some(ThrustParams { acceleration: context.number("acceleration", it.acceleration) })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Thrust, params: &ThrustParams, particles: &mut ParticleLanes<S>) {
        let (acceleration, zero) =
            (particles.number(params.acceleration), splat(particles.simd(), 0.0));
        let midway = (particles.start_velocity() + particles.velocity()).times(0.5);
        let (ahead, _) = particles.in_world(midway).direction_and_length();
        particles.accelerate(ahead * max(acceleration, zero));
        particles.brake(particles.weight() * max(-acceleration, zero) * particles.gain());
    }
}
