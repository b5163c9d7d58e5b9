//! An acceleration whose strength follows smooth noise in time.

use bevy_math::{Affine3A, Vec3};

use super::settings::Wind;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
        uniform::UniformForces,
    },
    noise,
    simd::*,
    step::Space,
};

crate::records! {
    struct WindParams {
        x: Number,
        y: Number,
        z: Number,
        gust: Number,
        /// From -1 to 1.
        gusting: f32,
        /// Whether it blows along the axes of its holder, which these are.
        is_local: bool,
        axes: Affine3A,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Wind;
    type Params = WindParams;
    const KIND: ForceKind = ForceKind::Uniform;

    fn tempo(it: &Wind) -> f32 {
        it.gust_rate
    }

    fn uniform(it: &Wind, context: &ForceContext) -> UniformForces {
        let own = Vec3::new(it.x, it.y, it.z) * (1.0 + it.gust * gusting(it, context));
        let acceleration = if it.space == Space::Local { context.pose.direction(own) } else { own };
        UniformForces { acceleration, drag: 0.0 }
    }

    fn resolve(it: &Wind, context: &ForceContext) -> Option<WindParams> {
        Some(WindParams {
            x: context.number("x", it.x),
            y: context.number("y", it.y),
            z: context.number("z", it.z),
            gust: context.number("gust", it.gust),
            gusting: gusting(it, context),
            is_local: it.space == Space::Local,
            axes: context.pose.axes(),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Wind, params: &WindParams, particles: &mut ParticleLanes<S>) {
        let (x, y, z) =
            (particles.number(params.x), particles.number(params.y), particles.number(params.z));
        let mut acceleration = Vec3s { x, y, z };
        if params.is_local {
            acceleration = acceleration.mapped(&params.axes.matrix3);
        }
        if params.gust.value != 0.0 {
            acceleration = acceleration * (particles.number(params.gust) * params.gusting + 1.0);
        }
        particles.accelerate(acceleration);
    }
}

fn gusting(wind: &Wind, context: &ForceContext) -> f32 {
    noise::over_time(context.phase(wind.gust_rate))
}
