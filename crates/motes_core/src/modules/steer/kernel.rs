//! Noise that turns the velocity and keeps the speed.

use super::settings::Steer;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel, Table},
        lanes::ParticleLanes,
    },
    noise::{NoiseField, Pattern},
    simd::{math::*, *},
};

crate::records! {
    struct SteerParams {
        field: NoiseField,
        rate: Number,
        /// Multiplies the field's own.
        size: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Steer;
    type Params = SteerParams;

    fn tempo(it: &Steer) -> f32 {
        it.change
    }

    fn table(_: &Steer) -> Option<Table<'_>> {
        Some(Table::Noise(Pattern::Curl))
    }

    fn resolve(it: &Steer, context: &ForceContext) -> Option<SteerParams> {
        let size = context.number("size", it.size);
        let field =
            NoiseField::new(1.0, size.value * context.scale, 1, it.axes, context.phase(it.change));
        Some(SteerParams {
            field: field.shifted(context.step.origin_shift),
            rate: context.number("rate", it.rate),
            size: Number { value: 1.0, ..size },
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Steer, params: &SteerParams, particles: &mut ParticleLanes<S>) {
        let place = particles.position() * particles.inverse(params.size);
        let (wanted, _) =
            params.field.at(particles.simd(), Pattern::Curl, place).direction_and_length();
        let (ahead, speed) = particles.in_world(particles.velocity()).direction_and_length();
        let amount =
            decayed::<S>(particles.number(params.rate) * particles.weight() * particles.dt());
        let (turned, _) = (ahead + (wanted - ahead) * amount).direction_and_length();
        particles.set_velocity(particles.velocity() + particles.in_pool((turned - ahead) * speed));
    }
}
