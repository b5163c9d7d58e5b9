//! Motion away from a point.

use super::settings::RadialVelocity;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
    },
    particles::{Attribute, Attributes},
    simd::*,
};

crate::records! {
    struct RadialParams {
        center: Vector,
        speed: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = RadialVelocity;
    type Params = RadialParams;
    const KIND: ForceKind = ForceKind::Motion;
    const ATTRIBUTES: Attributes = Attributes::NONE.with(Attribute::Carried);
    const READS_START: bool = true;

    fn target(it: &RadialVelocity) -> &str {
        &it.target
    }

    fn resolve(it: &RadialVelocity, context: &ForceContext) -> Option<RadialParams> {
        Some(RadialParams {
            center: context.center(it.center, &it.target, 1.0)?,
            speed: context.length("speed", it.speed),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(
        _: &RadialVelocity,
        params: &RadialParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let (outward, distance) =
            (particles.position() - particles.vector(params.center)).direction_and_length();
        particles
            .carry(outward * max(particles.number(params.speed) * particles.seconds(), -distance));
    }
}
