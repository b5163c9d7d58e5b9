//! Kill bounds.

use crate::{
    effect::{Kill, KillSphere, Region},
    particles::ColumnsMut,
    simd::*,
    step::{Space, StepContext},
};

/// Ends the life of each particle that is in one of `zones`.
pub(super) fn kill(columns: &mut ColumnsMut, zones: &[Kill], step: &StepContext) {
    dispatch!(step.simd.get(), simd => kill_with(simd, columns, zones, step));
}

#[inline(always)]
fn kill_with<S: Simd>(simd: S, columns: &mut ColumnsMut, zones: &[Kill], step: &StepContext) {
    let to_emitter = (step.space == Space::World).then(|| step.to.to_local());
    for_lanes!(simd, columns.len(), |lanes| {
        let mut position = lanes.load3(&columns.position);
        if let Some(to_emitter) = &to_emitter {
            position = position.transformed(to_emitter);
        }
        for zone in zones {
            let dies = match zone {
                Kill::Below(height) => position.y.simd_lt(*height),
                Kill::Above(height) => position.y.simd_gt(*height),
                Kill::InsideBox(zone) => in_box(zone, position),
                Kill::OutsideBox(zone) => !in_box(zone, position),
                Kill::InsideSphere(zone) => in_sphere(zone, position),
                Kill::OutsideSphere(zone) => !in_sphere(zone, position),
            };
            if dies.any_true() {
                let lifetime = dies.select(splat(simd, 0.0), lanes.load(columns.lifetime));
                lanes.store(columns.lifetime, lifetime);
            }
        }
    });
}

#[inline(always)]
fn in_box<S: Simd>(zone: &Region, position: Vec3s<S>) -> Mask<S> {
    let (offset, half) = (position.plus(-zone.center), zone.size / 2.0);
    offset.x.abs().simd_le(half.x) & offset.y.abs().simd_le(half.y) & offset.z.abs().simd_le(half.z)
}

#[inline(always)]
fn in_sphere<S: Simd>(zone: &KillSphere, position: Vec3s<S>) -> Mask<S> {
    let offset = position.plus(-zone.center);
    offset.dot(offset).simd_le(zone.radius * zone.radius)
}
