//! An acceleration whose strength follows smooth noise in time.

use bevy_math::Vec3;

use super::settings::Wind;
use crate::{
    modules::{
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    noise,
    simd::*,
};

crate::records! {
    struct WindParams {
        acceleration: Vec3,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Wind;
    type Params = WindParams;
    const KIND: ForceKind = ForceKind::Uniform;

    fn tempo(wind: &Wind) -> f32 {
        wind.gust_rate
    }

    fn uniform(wind: &Wind, context: &ForceContext) -> UniformForces {
        UniformForces { acceleration: acceleration(wind, context), drag: 0.0 }
    }

    fn resolve(wind: &Wind, context: &ForceContext) -> Option<WindParams> {
        Some(WindParams { acceleration: acceleration(wind, context) })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Wind, params: &WindParams, particles: &mut ParticleLanes<S>) {
        particles.accelerate(Vec3s::splat(particles.simd(), params.acceleration));
    }
}

fn acceleration(wind: &Wind, context: &ForceContext) -> Vec3 {
    let gust = 1.0 + wind.gust * noise::over_time(context.phase(wind.gust_rate));
    Vec3::new(wind.x, wind.y, wind.z) * gust
}
