//! Kill volumes.

use bevy_math::Affine3A;

use crate::{
    lowered::KillZone,
    particles::ColumnsMut,
    simd::*,
    step::{Space, StepContext},
};

/// Ends the life of each particle that is in a zone, and has not been killed already.
pub(super) fn kill(columns: &mut ColumnsMut, zone: &KillZone, step: &StepContext) {
    let to_emitter = (step.space == Space::World).then(|| step.to.to_local());
    dispatch!(step.simd.get(), simd => kill_with(simd, columns, zone, to_emitter, step.dt as f32));
}

#[inline(always)]
fn kill_with<S: Simd>(
    simd: S,
    columns: &mut ColumnsMut,
    zone: &KillZone,
    to_emitter: Option<Affine3A>,
    dt: f32,
) {
    let zero = splat(simd, 0.0);
    for_lanes!(simd, columns.len(), |lanes| {
        let position = lanes.load3(&columns.position);
        let position =
            if let Some(map) = &to_emitter { position.transformed(map) } else { position };
        let mut offset = position.plus(-zone.center);
        if zone.is_swept {
            // The point of its path that is nearest the centre. A newborn has no path yet.
            let velocity = lanes.load3(&columns.velocity);
            let velocity =
                if let Some(map) = &to_emitter { velocity.mapped(&map.matrix3) } else { velocity };
            let path = velocity.times(dt).plus(-zone.shift);
            let back = min(max(offset.dot(path) / (path.dot(path) + 1e-30), zero), zero + 1.0);
            offset = offset - path * lanes.load(columns.age).simd_gt(0.0).select(back, zero);
        }
        let (Vec3s { x, y, z }, KillZone { low, high, radius, .. }) = (offset, *zone);
        let is_within = (x.simd_ge(low.x) & y.simd_ge(low.y) & z.simd_ge(low.z))
            & (x.simd_le(high.x) & y.simd_le(high.y) & z.simd_le(high.z))
            & offset.dot(offset).simd_le(radius * radius);
        let dies = if zone.kills_within { is_within } else { !is_within };
        if dies.any_true() {
            let lifetime = lanes.load(columns.lifetime);
            lanes.store(
                columns.lifetime,
                (dies & lifetime.simd_ge(0.0)).select(zero + zone.cause, lifetime),
            );
        }
    });
}
