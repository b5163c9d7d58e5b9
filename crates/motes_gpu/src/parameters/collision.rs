//! The collision parameters of a pool: its colliders, its mutual contacts and its kill zones.

use bevy::prelude::*;
use motes_core::{
    collision::{self, Primitive},
    dynamics::SubstepForces,
    effect,
    lowered::{self, KillZone},
};
use motes_ecs::StepInputs;

use super::writer::ParameterWriter;
use crate::layout::{Collider, ColliderKind, Collision, Pose};

/// The GPU's contacts are not warm-started, and make up for it with finer substeps than the CPU's.
pub(super) fn substeps(rule: &effect::Collision) -> u32 {
    (8 * rule.substeps).min(64)
}

impl ParameterWriter<'_> {
    pub(super) fn collision(&mut self, inputs: &StepInputs) -> Collision {
        let (settings, dt) = (inputs.emitter.settings(), inputs.step.dt as f32);
        for &index in inputs.colliders {
            self.write_collider(index as usize);
        }
        let addresses = inputs.colliders.iter();
        let addresses = addresses.filter_map(|&index| *self.colliders.get(index as usize)?);
        let rule = settings.collision;
        let spread = rule.mutual.then(|| {
            SubstepForces::new(&inputs.forces.uniform, dt, dt / self.work.substeps as f32)
        });
        Collision {
            colliders: self.pass.list(addresses),
            kill_zones: self.pass.list(settings.kill.iter().map(KillZone::from)),
            response: rule.response.into(),
            restitution: rule.restitution,
            friction: rule.friction,
            radius: inputs.radius,
            reports_hits: rule.report_hits && inputs.may_report,
            mass: lowered::mass_factors(settings.mass),
            substep_share: spread.map_or(1.0, |spread| spread.fraction),
            substep_kept: spread.map_or(1.0, |spread| spread.decay),
            layers: inputs.filter.layers,
        }
    }

    /// Writes a collider's record, unless another pool has already done so in this step.
    fn write_collider(&mut self, index: usize) {
        if self.colliders.get(index) == Some(&None) {
            let record = collider(&self.around.colliders()[index]);
            self.colliders[index] = record.map(|record| self.pass.push(record));
        }
    }
}

fn collider(collider: &collision::Collider) -> Option<Collider> {
    let (kind, half, radius) = match collider.shape.primitive(collider.to.scale.into())? {
        Primitive::Plane => (ColliderKind::Plane, Vec3A::ZERO, 0.0),
        Primitive::Rounded(half, radius) => (ColliderKind::Rounded, half, radius),
        Primitive::Container(half) => (ColliderKind::Container, half, 0.0),
    };
    let [start, end] = [collider.from, collider.to].map(|pose| Pose::from(pose.rigid()));
    let (id_low, id_high) = (collider.id as u32, (collider.id >> 32) as u32);
    let is_still = collider.from == collider.to;
    Some(Collider { kind, half: half.into(), radius, start, end, is_still, id_low, id_high })
}
