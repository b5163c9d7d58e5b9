//! Sweeps free particles along their paths, so that none passes through however thin a collider.

use bevy_math::{Affine3A, Vec3, Vec3A};

use super::{
    collider::Collider,
    hit::{Hit, Hits},
    nearby::{ColliderSet, Colliders, NearbyColliders},
    path::SweptPath,
    query::Extent,
};
use crate::{
    effect::{Collision, Response},
    modules::UniformForces,
    particles::{Attribute, Bounds, ColumnsMut, follow_velocity, set_vector_at, vector_at},
    simd::*,
    step::StepContext,
};

/// Particles that are tested together against each collider's extent.
const BLOCK: usize = 1024;

/// Bounces, sticks or kills each particle of a chunk whose path in this step meets a collider.
/// Returns the bounds of where those end.
pub(crate) fn sweep(
    columns: &mut ColumnsMut,
    rule: &Collision,
    colliders: &Colliders,
    nearby: &NearbyColliders,
    uniform: &UniformForces,
    step: &StepContext,
    hits: Option<&Hits>,
) -> Bounds {
    let pool = step.pool_pose();
    let (to_world, to_pool) = (pool.to_world(), pool.to_local());
    let start_to_world = step.pool_start_pose().to_world();
    let acceleration = to_world.transform_vector3a(uniform.acceleration.into());
    let per_size = 0.5 * rule.radius * pool.size_scale();
    let (listed, mut moved) = (nearby.of(colliders), Bounds::default());

    for mut block in columns.reborrow().chunks(BLOCK) {
        let (mut near, count) = ([u64::MAX; BLOCK / 64], block.len());
        if !nearby.is_crowded() {
            near.fill(0);
            for collider in listed.iter() {
                dispatch!(step.simd.get(), simd => mark_near(simd, &block, collider, [&start_to_world, &to_world], per_size, &mut near));
            }
        }
        let mut stuck = [0u64; BLOCK / 64];
        for index in set_bits(&near).take_while(|&index| index < count) {
            let share = block.share_of(index);
            // A pool in local space carries its particles along, and that is part of their motion.
            let previous = block.previous_of(index).into();
            let start = to_world.transform_point3a(previous);
            let carried = start - start_to_world.transform_point3a(previous);
            let frame_velocity = carried / step.dt as f32;
            let added = block.carried().map_or(Vec3::ZERO, |(_, added)| vector_at(added, index));
            let mut path = SweptPath {
                added: to_world.transform_vector3a(added.into()),
                start: start - carried * share,
                end: to_world.transform_point3a(block.position_of(index).into()),
                velocity: to_world.transform_vector3a(block.velocity_of(index).into())
                    + frame_velocity,
                acceleration,
                since: 1.0 - share,
                radius: block.size[index] * per_size,
                dt: step.dt as f32,
            };
            // However it bounces, it stays within the length of its path.
            let reach = path.start.distance(path.end) + path.radius + 1e-3;
            let found = nearby.search(colliders, path.start, reach);
            let met = found.as_ref().map_or(listed, |indices| ColliderSet { colliders, indices });
            let (key, speed) = (block.key[index], path.velocity.distance(frame_velocity));
            let report = |hit: Hit| {
                if let Some(hits) = hits {
                    hits.push(Hit { key, ..hit });
                }
            };
            let mut own =
                |attribute, shared| *block.floats(attribute, 0).get(index).unwrap_or(&shared);
            let (restitution, friction) = (
                own(Attribute::Restitution, rule.restitution),
                own(Attribute::Friction, rule.friction),
            );
            if path.resolve(&Collision { restitution, friction, ..*rule }, met, report) {
                let end = to_pool.transform_point3a(path.end).into();
                block.set_position(index, end);
                moved.merge(Bounds { min: end, max: end, size: 0.0 });
                let velocity = path.velocity - frame_velocity;
                let ends = [block.velocity_of(index), to_pool.transform_vector3a(velocity).into()];
                block.set_velocity(index, ends[1]);
                if let Some((_, column)) = block.carried() {
                    set_vector_at(column, index, added_after_hit(added, ends, rule.response));
                }
                if let Some(spin) = block.spin.get_mut(index) {
                    *spin *= (velocity.length() / speed.max(1e-12)).min(1.0);
                }
                if rule.response == Response::Kill {
                    // Its size and colour still follow its life while it is drawn on its way here.
                    block.lifetime[index] = -block.lifetime[index].abs();
                }
                stuck[index / 64] |= u64::from(rule.response != Response::Bounce) << (index % 64);
            }
        }
        follow_velocity(&mut block, &stuck, step.simd);
    }
    moved
}

/// What is left of the velocity that motion modules have added. It takes its share of the impulse, which
/// would otherwise stay in the particle's own velocity and send it off the surface.
fn added_after_hit(added: Vec3, [before, after]: [Vec3; 2], response: Response) -> Vec3 {
    if response != Response::Bounce {
        return Vec3::ZERO;
    }
    let impulse = after - before;
    let (by_added, by_own) = (-added.dot(impulse), (added - before).dot(impulse));
    added + impulse * (by_added.max(0.0) / (by_added.max(0.0) + by_own.max(0.0) + 1e-30))
}

/// Sets the bit of each particle whose path comes near the collider's extent.
#[inline(always)]
fn mark_near<S: Simd>(
    simd: S,
    block: &ColumnsMut,
    collider: &Collider,
    to_world: [&Affine3A; 2],
    per_size: f32,
    near: &mut [u64],
) {
    let at_start = collider.from.rigid().to_local() * *to_world[0];
    let at_end = collider.to.rigid().to_local() * *to_world[1];
    let extent = collider.shape.extent(collider.scale());
    let slack = 1e-3 + 1e-5 * collider.to.translation.abs().max_element();
    for_lanes!(simd, block.len(), |lanes| {
        let a = lanes.load3(&block.previous).transformed(&at_start);
        let b = lanes.load3(&block.position).transformed(&at_end);
        let reach = lanes.load(block.size) * per_size + (a.x.abs() + a.z.abs()) * 1e-5 + slack;
        let reach = Vec3s::<S> { x: reach, y: reach, z: reach };
        let (low, high) = (a.least(b) - reach, a.greatest(b) + reach);
        let mask = match extent {
            Extent::Below => low.y.simd_le(0.0),
            Extent::Within(half) => below(low, half) & below(high.times(-1.0), half),
            Extent::Outside(half) => !(below(high, half) & below(low.times(-1.0), half)),
        };
        near[lanes.start / 64] |= lanes.bits(mask) << (lanes.start % 64);
    });
}

#[inline(always)]
fn below<S: Simd>(point: Vec3s<S>, limit: Vec3A) -> Mask<S> {
    point.x.simd_le(limit.x) & point.y.simd_le(limit.y) & point.z.simd_le(limit.z)
}
