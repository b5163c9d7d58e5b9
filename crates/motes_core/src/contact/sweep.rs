//! Sweeps free particles along their paths, so that none passes through however thin a collider.

use bevy_math::{Affine3A, Vec3A};

use super::{Extent, Hit, Hits, Obstacle, Obstacles, resting_speed};
use crate::{
    ColumnsMut,
    effect::{Collision, Response},
    simd::*,
    step::{Steady, Tick},
};

/// After this many hits in one step, a particle waits at the last for the next step.
const MAX_HITS: usize = 4;
/// Particles that are tested together against each obstacle's extent.
const BLOCK: usize = 1024;

/// Bounces, sticks or kills each particle of a run whose path in this step meets an obstacle.
pub fn collide(
    columns: ColumnsMut,
    rule: &Collision,
    obstacles: Obstacles,
    (steady, tick): (&Steady, &Tick),
    hits: Option<&Hits>,
) {
    let pool = tick.pool_pose();
    let (to_world, to_pool) = (pool.to_world(), pool.to_local());
    let acceleration = to_world.transform_vector3a(steady.acceleration.into());
    let per_size = 0.5 * rule.radius * pool.size_scale();

    for mut block in columns.chunks(BLOCK) {
        let mut near = [0; BLOCK / 64];
        for obstacle in obstacles.iter() {
            dispatch!(tick.simd.get(), simd => mark_near(simd, &block, obstacle, &to_world, per_size, &mut near));
        }
        for index in set_bits(&near) {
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
            let key = block.key[index];
            let report = |hit: Hit| hits.into_iter().for_each(|hits| hits.push(Hit { key, ..hit }));
            if flight.resolve(rule, obstacles, report) {
                block.set_position(index, to_pool.transform_point3a(flight.end).into());
                block.set_velocity(index, to_pool.transform_vector3a(flight.velocity).into());
                if rule.response == Response::Kill {
                    block.lifetime[index] = 0.0;
                }
            }
        }
    }
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rest = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rest.take_while(|&rest| rest != 0)
            .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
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
        let low = Vec3s::<S> {
            x: min(a.x, b.x) - reach,
            y: min(a.y, b.y) - reach,
            z: min(a.z, b.z) - reach,
        };
        let high = Vec3s::<S> {
            x: max(a.x, b.x) + reach,
            y: max(a.y, b.y) + reach,
            z: max(a.z, b.z) + reach,
        };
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

/// What is left of a particle's step, in the world.
struct Flight {
    start: Vec3A,
    end: Vec3A,
    /// At the end.
    velocity: Vec3A,
    acceleration: Vec3A,
    /// The fraction of the step at which it is at `start`.
    since: f32,
    radius: f32,
    dt: f32,
}

struct Impact<'a> {
    obstacle: &'a Obstacle,
    /// The fraction of the flight that comes before it.
    t: f32,
    /// In the obstacle's frame.
    normal: Vec3A,
    /// How far the particle is inside then.
    depth: f32,
}

impl Flight {
    /// Follows the flight through its hits, and returns whether there were any.
    fn resolve(&mut self, rule: &Collision, obstacles: Obstacles, report: impl Fn(Hit)) -> bool {
        // A skin, a few roundings thick, keeps even a point on its own side of a triangle.
        let skin = 2e-5 + 1e-6 * self.start.abs().max_element();
        for count in 0..MAX_HITS {
            let impacts =
                obstacles.iter().filter_map(|obstacle| self.impact(obstacle, skin, rule.response));
            let Some(Impact { obstacle, t, normal, depth }) =
                impacts.min_by(|a, b| a.t.total_cmp(&b.t))
            else {
                return count > 0;
            };
            self.since += (1.0 - self.since) * t;
            let (frame, left) = (obstacle.frame(self.since), (1.0 - self.since) * self.dt);
            let normal = frame.direction(normal);
            self.start += (self.end - self.start) * t + normal * depth;
            let carried = frame.carry(&obstacle.frame(1.0), self.start);
            let surface = obstacle.frame(0.0).carry(&obstacle.frame(1.0), self.start) / self.dt;

            // The velocity at the moment of impact, not at the end of the step, or an elastic
            // bounce would gain energy.
            let relative = self.velocity - self.acceleration * left - surface;
            let speed = -relative.dot(normal);
            let struck = speed > resting_speed(self.acceleration, self.dt).max(skin / self.dt);
            if rule.response == Response::Kill
                || (struck && (t > 0.0 || rule.response == Response::Bounce))
            {
                let position = (self.start - normal * self.radius).into();
                report(Hit {
                    key: 0,
                    obstacle: obstacle.id,
                    position,
                    normal: normal.into(),
                    speed: speed.max(0.0),
                });
            }

            if rule.response != Response::Bounce {
                (self.end, self.velocity) = (self.start + carried, surface);
                return true;
            } else if struck && speed * rule.restitution > self.acceleration.length() * self.dt {
                let leaving = surface + rebound(relative, normal, rule.restitution, rule.friction);
                self.velocity = leaving + self.acceleration * left;
                self.end = self.start + (leaving + self.velocity) * (0.5 * left);
            } else {
                let sliding = rebound(self.velocity - surface, normal, 0.0, rule.friction);
                (self.end, self.velocity) =
                    (self.start + carried + sliding * left, surface + sliding);
            }
            if count == MAX_HITS - 1 {
                self.end = self.start + carried;
            }
        }
        true
    }

    /// The first meeting with an obstacle. The path is taken in the obstacle's frame, so that its
    /// motion counts too.
    fn impact<'a>(
        &self,
        obstacle: &'a Obstacle,
        skin: f32,
        response: Response,
    ) -> Option<Impact<'a>> {
        let from = obstacle.frame(self.since).local(self.start);
        let to = obstacle.frame(1.0).local(self.end);
        let (path, radius, scale) = (to - from, self.radius + skin, obstacle.scale());
        let (min, max) = (from.min(to) - radius - skin, from.max(to) + radius + skin);
        let mut first: Option<Impact> = None;
        obstacle.shape.pieces(scale, min, max, &mut |piece| {
            // Newton's method. The distance to a convex piece is convex along the path, so it never
            // steps past the surface.
            let mut t = 0.0;
            for tries in (0..16).rev() {
                let (distance, normal) = obstacle.shape.distance(scale, piece, from + path * t);
                let (gap, closing) = (distance - radius, -path.dot(normal));
                let enters = gap - closing * (1.0 - t) < -0.25 * skin || gap < -0.5 * skin;
                let stuck = response == Response::Stick && gap < skin;
                if !enters && !stuck {
                    return;
                }
                if gap < 0.25 * skin || stuck || tries == 0 {
                    if first.as_ref().is_none_or(|first| (t, gap) < (first.t, -first.depth)) {
                        first = Some(Impact { obstacle, t, normal, depth: -gap.min(skin) });
                    }
                    return;
                }
                t += gap / closing;
            }
        });
        first
    }
}

/// A relative velocity after a hit, with Coulomb friction.
fn rebound(velocity: Vec3A, normal: Vec3A, restitution: f32, friction: f32) -> Vec3A {
    let along = velocity.dot(normal);
    let push = (-along).max(0.0) * (1.0 + restitution);
    let sliding = velocity - normal * along;
    let kept = 1.0 - (friction * push / sliding.length().max(1e-12)).min(1.0);
    sliding * kept + normal * (along + push)
}
