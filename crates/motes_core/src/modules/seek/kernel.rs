//! Homing, after the "seek" and "arrive" of Reynolds, "Steering Behaviors for Autonomous Characters".

use bevy_math::Vec3;

use super::settings::Seek;
use crate::{
    modules::{
        arguments::{Number, Vector},
        kernel::{ForceContext, ForceKernel},
        lanes::ParticleLanes,
    },
    simd::{math::*, *},
};

crate::records! {
    struct SeekParams {
        center: Vector,
        /// In the world, against the pool's frame.
        center_velocity: Vec3,
        speed: Number,
        rate: Number,
        slowing: Number,
        delay: Number,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Seek;
    type Params = SeekParams;

    fn target(it: &Seek) -> &str {
        &it.target
    }

    fn resolve(it: &Seek, context: &ForceContext) -> Option<SeekParams> {
        Some(SeekParams {
            center: context.center(it.center, &it.target, 0.5)?,
            center_velocity: context.target_shift() / context.step.dt as f32,
            speed: context.number("speed", it.speed).times(context.scale),
            rate: context.number("rate", it.rate),
            slowing: context.length("slowing", it.slowing),
            delay: context.number("delay", it.delay),
        })
    }

    #[inline(always)]
    fn update<S: Simd>(_: &Seek, params: &SeekParams, particles: &mut ParticleLanes<S>) {
        let (zero, dt) = (splat(particles.simd(), 0.0), particles.dt());
        let (inward, distance) =
            (particles.vector(params.center) - particles.position()).direction_and_length();
        let speed = particles.number(params.speed);
        // It never asks to go past the point in one step.
        let slowing = max(particles.number(params.slowing), speed * dt) + 1e-12;
        let wanted = (inward * min(speed, speed * distance / slowing)).plus(params.center_velocity);
        let since_delay =
            particles.lanes.load(particles.columns.age) + dt - particles.number(params.delay);
        let seconds = min(max(since_delay, zero), zero + dt);
        let amount = decayed::<S>(particles.number(params.rate) * particles.weight() * seconds);
        let velocity = particles.velocity();
        particles.set_velocity(
            velocity + particles.in_pool((wanted - particles.in_world(velocity)) * amount),
        );
    }
}
