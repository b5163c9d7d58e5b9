//! Quadratic drag, dv/dt = -k |v| v, as linear drag at the step's mean speed.
//!
//! With z = k v₀ dt, that mean makes the rate ln(1 + z) / dt where nothing else acts. A gain Δ from the other
//! forces adds g k Δ, where g = (z - ln(1 + z)) / z². So both a free slowing and a terminal speed are exact.

use super::settings::QuadraticDrag;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::{math::*, *},
};

crate::records! {
    struct QuadraticDragParams {
        coefficient: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = QuadraticDrag;
    type Params = QuadraticDragParams;
    const READS_START: bool = true;

    fn resolve(it: &QuadraticDrag, context: &ForceContext) -> Option<QuadraticDragParams> {
        let coefficient = context.number("coefficient", it.coefficient).times(1.0 / context.scale);
        Some(QuadraticDragParams { coefficient })
    }

    #[inline(always)]
    fn update<S: Simd>(
        _: &QuadraticDrag,
        params: &QuadraticDragParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let (_, start) = particles.in_world(particles.start_velocity()).direction_and_length();
        let (_, reached) = particles.in_world(particles.velocity()).direction_and_length();
        let (k, seconds) = (particles.number(params.coefficient), particles.seconds());
        let z = k * start * seconds;
        let series = ((z * -0.2 + 0.25) * z - 1.0 / 3.0) * z + 0.5;
        let g = z
            .simd_lt(0.1)
            .select(series, (z - log2::<S>(z + 1.0) * std::f32::consts::LN_2) / (z * z));
        let mean = start + g * ((reached - start) * particles.share() - start * z);
        particles.add_drag(k * max(mean, splat(particles.simd(), 0.0)));
    }
}
