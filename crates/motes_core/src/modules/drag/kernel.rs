//! Linear drag: dv/dt = -rate × v, so a step leaves exp(-rate × dt) of the velocity.

use bevy_math::Vec3;

use super::settings::Drag;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    simd::*,
};

crate::records! {
    struct DragParams {
        rate: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Drag;
    type Params = DragParams;
    const KIND: ForceKind = ForceKind::Uniform;

    fn uniform(drag: &Drag, _: &ForceContext) -> UniformForces {
        UniformForces { acceleration: Vec3::ZERO, drag: drag.rate }
    }

    fn resolve(drag: &Drag, _: &ForceContext) -> Option<DragParams> {
        Some(DragParams { rate: drag.rate })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Drag, params: &DragParams, particles: &mut ParticleLanes<S>) {
        particles.add_drag(params.rate);
    }
}
