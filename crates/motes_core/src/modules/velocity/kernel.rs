//! Motion at a given velocity.

use bevy_math::{Affine3A, Vec3};

use super::settings::AddedVelocity;
use crate::{
    modules::{
        arguments::Number,
        kernel::{ForceContext, ForceKernel, ForceKind},
        lanes::ParticleLanes,
    },
    particles::{Attribute, Attributes},
    simd::*,
    step::Space,
};

crate::records! {
    struct VelocityParams {
        x: Number,
        y: Number,
        z: Number,
        to_world: Affine3A,
    }
}

pub struct Kernel;

impl ForceKernel for Kernel {
    type Settings = AddedVelocity;
    type Params = VelocityParams;
    const KIND: ForceKind = ForceKind::Motion;
    const ATTRIBUTES: Attributes = Attributes::NONE.with(Attribute::Carried);
    const READS_START: bool = true;

    fn resolve(it: &AddedVelocity, context: &ForceContext) -> Option<VelocityParams> {
        let own_scale = Affine3A::from_scale(Vec3::splat(context.scale));
        Some(VelocityParams {
            x: context.number("x", it.x),
            y: context.number("y", it.y),
            z: context.number("z", it.z),
            to_world: if it.space == Space::Local { context.pose.to_world() } else { own_scale },
        })
    }

    #[inline(always)]
    fn update<S: Simd>(
        _: &AddedVelocity,
        params: &VelocityParams,
        particles: &mut ParticleLanes<S>,
    ) {
        let (x, y, z) =
            (particles.number(params.x), particles.number(params.y), particles.number(params.z));
        particles
            .carry(Vec3s::<S> { x, y, z }.mapped(&params.to_world.matrix3) * particles.seconds());
    }
}
