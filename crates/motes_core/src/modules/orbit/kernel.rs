//! Motion round an axis, and away from it.

use bevy_math::Vec3;

use super::settings::OrbitalVelocity;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
    },
    particles::{Attribute, Attributes},
    simd::{math::*, *},
};

crate::records! {
    struct OrbitParams {
        /// At the start of the step.
        center: Vector,
        axis: Vector,
        /// In turns a second.
        rate: Number,
        outward: Number,
        /// How far the centre moves against the pool's frame in the step.
        shift: Vec3,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = OrbitalVelocity;
    type Params = OrbitParams;
    const KIND: ForceKind = ForceKind::Motion;
    const ATTRIBUTES: Attributes = Attributes::NONE.with(Attribute::Carried);
    const READS_START: bool = true;

    fn target(it: &OrbitalVelocity) -> &str {
        &it.target
    }

    fn resolve(it: &OrbitalVelocity, context: &ForceContext) -> Option<OrbitParams> {
        let (center, shift) = (context.center(it.center, &it.target, 1.0)?, context.target_shift());
        Some(OrbitParams {
            center: Vector { value: center.value - shift, ..center },
            axis: context.axis(it.axis),
            rate: context.number("rate", it.rate).times(context.pose.handedness() / 360.0),
            outward: context.length("outward", it.outward),
            shift,
        })
    }

    #[inline(always)]
    fn update<S: Simd>(
        _: &OrbitalVelocity,
        params: &OrbitParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let (axis, seconds, share) =
            (particles.direction(params.axis), particles.seconds(), particles.share());
        let shift = Vec3s::splat(particles.simd(), params.shift);
        let offset =
            particles.position() - particles.vector(params.center) - shift * (-share + 1.0);
        let across = offset - axis * offset.dot(axis);
        let (outward, radius) = across.direction_and_length();
        let widening = outward * max(particles.number(params.outward) * seconds, -radius);
        // 1 - cos θ is 2 sin²(θ / 2), which keeps its precision for a small turn.
        let (turns, arm) = (particles.number(params.rate) * seconds, across + widening);
        let half = sin_turns::<S>(turns * 0.5);
        let swing = axis.cross(arm) * sin_turns::<S>(turns) - arm * (half * half * 2.0);
        particles.carry(widening + swing + shift * share);
    }
}
