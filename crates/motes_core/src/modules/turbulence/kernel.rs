//! Perlin noise as an acceleration.

use super::settings::Noise;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel, Table},
        lanes::ParticleLanes,
    },
    noise::{NoiseField, Pattern},
    simd::*,
};

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Noise;
    type Params = NoiseField;

    fn tempo(noise: &Noise) -> f32 {
        noise.change
    }

    fn table(_: &Noise) -> Option<Table<'_>> {
        Some(Table::Noise(Pattern::Turbulence))
    }

    fn resolve(noise: &Noise, context: &ForceContext) -> Option<NoiseField> {
        let Noise { strength, size, change, octaves, axes } = *noise;
        let phase = context.phase(change);
        let field = NoiseField::new(strength, size * context.scale, octaves, axes, phase);
        Some(field.shifted(context.step.origin_shift))
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Noise, params: &NoiseField, particles: &mut ParticleLanes<S>) {
        particles.accelerate(params.at(
            particles.simd(),
            Pattern::Turbulence,
            particles.position(),
        ));
    }
}
