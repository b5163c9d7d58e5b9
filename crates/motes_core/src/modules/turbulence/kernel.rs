//! Perlin noise as an acceleration.

use bevy_math::Vec3;

use super::settings::Noise;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel, Table},
        lanes::ParticleLanes,
    },
    noise::{NoiseField, Pattern},
    simd::*,
};

crate::records! {
    struct TurbulenceParams {
        field: NoiseField,
        strength: Number,
        /// Multiplies the field's own.
        size: Number,
        axes: Vector,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Noise;
    type Params = TurbulenceParams;

    fn tempo(it: &Noise) -> f32 {
        it.change
    }

    fn table(_: &Noise) -> Option<Table<'_>> {
        Some(Table::Noise(Pattern::Turbulence))
    }

    fn resolve(it: &Noise, context: &ForceContext) -> Option<TurbulenceParams> {
        let size = context.number("size", it.size);
        let phase = context.phase(it.change);
        let field = NoiseField::new(1.0, size.value * context.scale, it.octaves, Vec3::ONE, phase);
        Some(TurbulenceParams {
            field: field.shifted(context.step.origin_shift),
            strength: context.number("strength", it.strength),
            size: Number { value: 1.0, ..size },
            axes: context.signature.vector("axes", it.axes),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Noise, params: &TurbulenceParams, particles: &mut ParticleLanes<S>) {
        particles.accelerate(params.at(Pattern::Turbulence, particles));
    }
}

impl TurbulenceParams {
    /// The noise where each particle is.
    #[inline(always)]
    pub(in crate::modules) fn at<S: Simd>(
        &self,
        pattern: Pattern,
        particles: &ParticleLanes<S>,
    ) -> Vec3s<S> {
        let place = particles.position() * particles.inverse(self.size);
        let (noise, axes) =
            (self.field.at(particles.simd(), pattern, place), particles.vector(self.axes));
        Vec3s::<S> { x: noise.x * axes.x, y: noise.y * axes.y, z: noise.z * axes.z }
            * particles.number(self.strength)
    }
}
