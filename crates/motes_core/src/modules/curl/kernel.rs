//! The curl of Perlin noise as an acceleration. It differs from turbulence only in its table.

use super::settings::Noise;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel, Table},
        lanes::ParticleLanes,
        turbulence::kernel::TurbulenceParams,
    },
    noise::Pattern,
    simd::*,
};

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Noise;
    type Params = TurbulenceParams;

    fn tempo(noise: &Noise) -> f32 {
        noise.change
    }

    fn table(_: &Noise) -> Option<Table<'_>> {
        Some(Table::Noise(Pattern::Curl))
    }

    fn resolve(noise: &Noise, context: &ForceContext) -> Option<TurbulenceParams> {
        crate::modules::turbulence::kernel::Kernel::resolve(noise, context)
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Noise, params: &TurbulenceParams, particles: &mut ParticleLanes<S>) {
        particles.accelerate(params.at(Pattern::Curl, particles));
    }
}
