//! A soft limit on speed.

use super::settings::SpeedLimit;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::{math::*, *},
};

crate::records! {
    struct SpeedLimitParams {
        speed: Number,
        rate: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = SpeedLimit;
    type Params = SpeedLimitParams;

    fn resolve(it: &SpeedLimit, context: &ForceContext) -> Option<SpeedLimitParams> {
        Some(SpeedLimitParams {
            speed: context.number("speed", it.speed).times(context.scale),
            rate: context.number("rate", it.rate.min(1e9)),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(
        _: &SpeedLimit,
        params: &SpeedLimitParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let (zero, velocity) = (splat(particles.simd(), 0.0), particles.velocity());
        let (_, speed) = particles.in_world(velocity).direction_and_length();
        let excess = max(speed - particles.number(params.speed), zero);
        let lost = excess
            * decayed::<S>(particles.number(params.rate) * particles.weight() * particles.dt());
        particles.set_velocity(velocity - velocity * (lost / (speed + 1e-12)));
    }
}
