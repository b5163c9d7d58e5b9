//! Sweeps free particles along their paths, so that none passes through however thin a collider.

use bevy_math::{Affine3A, Vec3A};

use super::{Crowd, Extent, Hit, Hits, Obstacle, Obstacles, flight::Flight};
use crate::{
    ColumnsMut,
    effect::{Collision, Response},
    simd::*,
    step::{Steady, Tick},
};

/// Particles that are tested together against each obstacle's extent.
const BLOCK: usize = 1024;

/// Bounces, sticks or kills each particle of a run whose path in this step meets an obstacle.
pub fn collide(
    columns: &mut ColumnsMut,
    rule: &Collision,
    obstacles: Obstacles,
    (steady, tick): (&Steady, &Tick),
    hits: Option<&Hits>,
) {
    let pool = tick.pool_pose();
    let (to_world, to_pool) = (pool.to_world(), pool.to_local());
    let acceleration = to_world.transform_vector3a(steady.acceleration.into());
    let per_size = 0.5 * rule.radius * pool.size_scale();
    let crowd = obstacles.crowd.filter(|_| obstacles.met.len() > Crowd::FEW);
    let mut nearby = Vec::new();

    for mut block in columns.reborrow().chunks(BLOCK) {
        // In a crowd, each particle searches for its own obstacles.
        let (mut near, count) =
            ([if crowd.is_some() { u64::MAX } else { 0 }; BLOCK / 64], block.len());
        for obstacle in obstacles.iter().take_while(|_| crowd.is_none()) {
            dispatch!(tick.simd.get(), simd => mark_near(simd, &block, obstacle, &to_world, per_size, &mut near));
        }
        for index in set_bits(&near).take_while(|&index| index < count) {
            let share =
                index.checked_sub(block.elders()).map_or(1.0, |nth| block.newborn[nth].share);
            let mut flight = Flight {
                start: to_world.transform_point3a(block.previous_of(index).into()),
                end: to_world.transform_point3a(block.position_of(index).into()),
                velocity: to_world.transform_vector3a(block.velocity_of(index).into()),
                acceleration,
                since: 1.0 - share,
                radius: block.size[index] * per_size,
                dt: tick.dt as f32,
            };
            let mut obstacles = obstacles;
            if let Some(crowd) = crowd {
                // However it bounces, it stays within the length of its path.
                let reach = flight.start.distance(flight.end) + flight.radius + 1e-3;
                crowd.near(
                    (flight.start - reach).into(),
                    (flight.start + reach).into(),
                    &mut nearby,
                );
                nearby.retain(|index| obstacles.met.binary_search(index).is_ok());
                obstacles.met = &nearby;
            }
            let (key, speed) = (block.key[index], flight.velocity.length());
            let report = |hit: Hit| hits.into_iter().for_each(|hits| hits.push(Hit { key, ..hit }));
            if flight.resolve(rule, obstacles, report) {
                block.set_position(index, to_pool.transform_point3a(flight.end).into());
                block.set_velocity(index, to_pool.transform_vector3a(flight.velocity).into());
                if let Some(spin) = block.spin.get_mut(index) {
                    *spin *= (flight.velocity.length() / speed.max(1e-12)).min(1.0);
                }
                if rule.response == Response::Kill {
                    block.lifetime[index] = 0.0;
                }
            }
        }
    }
}

/// Sets the bit of each particle whose path comes near the obstacle's extent.
#[inline(always)]
fn mark_near<S: Simd>(
    simd: S,
    block: &ColumnsMut,
    obstacle: &Obstacle,
    to_world: &Affine3A,
    per_size: f32,
    near: &mut [u64],
) {
    let into = |pose: crate::Pose| {
        crate::Pose { scale: bevy_math::Vec3::ONE, ..pose }.to_local() * *to_world
    };
    let (at_start, at_end) = (into(obstacle.from), into(obstacle.to));
    let extent = obstacle.shape.extent(obstacle.scale());
    let slack = 1e-3 + 1e-5 * obstacle.to.translation.abs().max_element();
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
