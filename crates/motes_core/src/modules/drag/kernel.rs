//! Linear drag: dv/dt = -rate × v, so a step leaves exp(-rate × dt) of the velocity.

use bevy_math::Vec3;

use super::settings::Drag;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    simd::*,
};

crate::records! {
    struct DragParams {
        rate: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Drag;
    type Params = DragParams;
    const KIND: ForceKind = ForceKind::Uniform;
    const READS_START: bool = true;

    fn uniform(it: &Drag, _: &ForceContext) -> UniformForces {
        UniformForces { acceleration: Vec3::ZERO, drag: it.rate }
    }

    fn resolve(it: &Drag, context: &ForceContext) -> Option<DragParams> {
        Some(DragParams { rate: context.number("rate", it.rate) })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Drag, params: &DragParams, particles: &mut ParticleLanes<S>) {
        particles.add_drag(particles.number(params.rate));
    }
}
