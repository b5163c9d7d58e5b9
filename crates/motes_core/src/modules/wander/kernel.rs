//! Wandering about a home: one-dimensional gradient noise, different for each particle and axis.

use super::settings::Wander;
use crate::{
    modules::{
        arguments::Vector,
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
    },
    particles::{Attribute, Attributes},
    random::{Channel, mix_lanes, unit_lanes},
    simd::*,
};

crate::records! {
    struct WanderParams {
        extent: Vector,
        /// Takes that to the pool's frame.
        scale: f32,
        /// The whole part of the noise's phase at the end of the step.
        cell: u32,
        /// The fractional part.
        within: f32,
        dt: f32,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = Wander;
    type Params = WanderParams;
    const KIND: ForceKind = ForceKind::Steering;
    const ATTRIBUTES: Attributes = Attributes::NONE.with(Attribute::Home);
    const HAS_INIT: bool = true;

    fn tempo(wander: &Wander) -> f32 {
        wander.change
    }

    fn resolve(wander: &Wander, context: &ForceContext) -> Option<WanderParams> {
        let step = context.step;
        let phase = ForceContext { time: context.time + step.dt, ..*context }.phase(wander.change);
        Some(WanderParams {
            extent: context.signature.vector("extent", wander.extent),
            scale: step.pool_scale(),
            cell: phase.floor() as i64 as u32,
            within: (phase - phase.floor()) as f32,
            dt: step.dt as f32,
        })
    }

    /// Makes each birthplace a home, and puts the particle on its path.
    #[inline(always)]
    fn init<S: Simd>(params: &WanderParams, particles: &mut ParticleLanes<S>) {
        let lanes = particles.lanes;
        lanes.store3(&mut particles.columns.home, lanes.load3(&particles.columns.position));
        for axis in axes(params) {
            let (target, _) = target(params, particles, axis);
            lanes.store(particles.columns.position[axis], target);
        }
    }

    /// Gives each particle the velocity that reaches its path by the end of the step.
    #[inline(always)]
    fn update<S: Simd>(_: &Wander, params: &WanderParams, particles: &mut ParticleLanes<S>) {
        let lanes = particles.lanes;
        for axis in axes(params) {
            let (target, wanders) = target(params, particles, axis);
            let way = target - lanes.load(particles.columns.position[axis]);
            let own = lanes.load(particles.columns.velocity[axis]);
            lanes.store(particles.columns.velocity[axis], wanders.select(way / params.dt, own));
        }
    }
}

/// The axes along which any particle may wander.
#[inline(always)]
fn axes(params: &WanderParams) -> impl Iterator<Item = usize> {
    (0..3).filter(|&axis| params.extent.argument.is_some() || params.extent.value[axis] > 0.0)
}

/// Where each particle's path is at the end of the step along one axis, and whether it wanders along that.
#[inline(always)]
fn target<S: Simd>(
    params: &WanderParams,
    particles: &ParticleLanes<S>,
    axis: usize,
) -> (Floats<S>, Mask<S>) {
    let (path, extent) =
        (particles.random_bits(Channel::Wander, axis as u32), particles.vector(params.extent));
    let extent = [extent.x, extent.y, extent.z][axis] * params.scale;
    let offset = gradient_noise(particles.simd(), params, path) * extent;
    (particles.lanes.load(particles.columns.home[axis]) + offset, extent.simd_gt(0.0))
}

/// From -1 to 1. Each path starts at its own point in a cell, so no two pass home together.
#[inline(always)]
fn gradient_noise<S: Simd>(simd: S, params: &WanderParams, path: Words<S>) -> Floats<S> {
    let along = unit_lanes::<S>(path) + params.within;
    let carry = along.simd_ge(1.0);
    let t = carry.select(along - 1.0, along);
    let cell = Words::<S>::splat(simd, params.cell);
    let cell = carry.select(cell + 1, cell);
    let leaving = slope::<S>(cell, path) * t;
    let arriving = slope::<S>(cell + 1, path) * (t - 1.0);
    let blend = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    (leaving + (arriving - leaving) * blend) * 4.0
}

#[inline(always)]
fn slope<S: Simd>(cell: Words<S>, path: Words<S>) -> Floats<S> {
    unit_lanes::<S>(mix_lanes::<S>(mix_lanes::<S>(cell) ^ path)) - 0.5
}
