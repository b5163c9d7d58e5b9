//! Finds where a ball's path first meets a collider.

use bevy_math::{Vec3A, bounding::Aabb3d};

use crate::{
    collision::{Collider, nearest_surface},
    dynamics::{
        contact::colliders::{collider_radius, for_each_collider, skin},
        solver::{ball_pool::BallPool, bodies::Ball},
    },
};

/// Newton's method takes at most this many steps along a path.
const MAX_ITERATIONS: u32 = 16;

/// A ball that goes straight from one point to another. They are measured from its start.
pub(super) struct ColliderSweep<'a, 'pool> {
    pub ball: &'a Ball,
    pub pool: &'a BallPool<'pool>,
    pub points: [Vec3A; 2],
    /// The fractions of the step at which it is at those points.
    pub times: [f32; 2],
}

#[derive(Debug, Clone, Copy)]
pub(super) struct ColliderImpact {
    /// The fraction of the sweep that comes before it.
    pub fraction: f32,
    pub collider: u64,
    /// The ball's centre, measured from its start.
    pub point: Vec3A,
    /// Out of the surface.
    pub normal: Vec3A,
    /// How far the surface moves there in a whole step, and in the rest of the sweep.
    pub carried: Vec3A,
    pub carried_after: Vec3A,
}

/// The first impact so far, in its collider's frame.
struct LocalImpact<'a> {
    collider: &'a Collider,
    fraction: f32,
    point: Vec3A,
    normal: Vec3A,
}

impl<'pool> ColliderSweep<'_, 'pool> {
    /// The first impact. `tests` counts the colliders and their pieces that are tested.
    pub fn first_impact(&self, tests: &mut usize) -> Option<ColliderImpact> {
        let radius = collider_radius(self.ball);
        let (mut first, clearance) = self.cast(radius, tests);
        // A ball that slides on a floor is a little way into it, and would trip on the next piece. So
        // a ball that touches something is swept as one just too small to.
        if first.is_some() && clearance < 1.01 * radius {
            (first, _) = self.cast((clearance - 0.01 * radius).max(0.5 * radius), tests);
        }
        first.map(|impact| self.in_world(&impact))
    }

    /// Returns the first impact of a ball of this radius, and the distance from the start of the path
    /// to the nearest piece that is near it.
    fn cast(&self, radius: f32, tests: &mut usize) -> (Option<LocalImpact<'pool>>, f32) {
        let Self { ball, pool, points: [from, to], times } = *self;
        let skin = skin(ball);
        let reach = radius + skin;
        let aabb = Aabb3d {
            min: ball.start + from.min(to) - reach,
            max: ball.start + from.max(to) + reach,
        };
        let (mut first, mut clearance) = (None::<LocalImpact>, f32::MAX);
        for_each_collider(pool, aabb, |collider, _| {
            // The path is taken in the collider's frame, so that its motion counts too.
            let from = collider.frame_from(ball.start, times[0]).local(from);
            let to = collider.frame_from(ball.start, times[1]).local(to);
            let (path, scale) = (to - from, collider.scale());
            *tests += 1;
            collider.shape.pieces(
                scale,
                from.min(to) - reach,
                from.max(to) + reach,
                &mut |piece| {
                    *tests += 1;
                    // The distance to a convex piece is convex along the path, so Newton's method never
                    // steps past the surface.
                    let mut fraction = 0.0;
                    for iteration in 1..=MAX_ITERATIONS {
                        let point = from + path * fraction;
                        let query = |point: Vec3A| collider.shape.distance(scale, piece, point);
                        let Some((distance, normal)) = nearest_surface(query, point, path) else {
                            return;
                        };
                        if iteration == 1 {
                            clearance = clearance.min(distance);
                        }
                        let (separation, closing) = (distance - radius, -path.dot(normal));
                        let enters =
                            closing * (1.0 - fraction) > (separation + skin).max(0.01 * skin);
                        if !enters || first.as_ref().is_some_and(|first| first.fraction <= fraction)
                        {
                            return;
                        }
                        if separation < 0.5 * skin || iteration == MAX_ITERATIONS {
                            first = Some(LocalImpact { collider, fraction, point, normal });
                            return;
                        }
                        fraction += separation / closing;
                    }
                },
            );
        });
        (first, clearance)
    }

    fn in_world(&self, impact: &LocalImpact) -> ColliderImpact {
        let LocalImpact { collider, fraction, .. } = *impact;
        let ([from, to], [since, until]) = (self.points, self.times);
        let frame_at = |time: f32| collider.frame_from(self.ball.start, time);
        let frame = frame_at(since + (until - since) * fraction);
        // A path that is straight in a turning frame is not so in the world.
        let point = if collider.from.rotation == collider.to.rotation {
            from + (to - from) * fraction
        } else {
            frame.world(impact.point)
        };
        ColliderImpact {
            fraction,
            collider: collider.id,
            point,
            normal: frame.direction(impact.normal),
            carried: frame_at(0.0).carry(&frame_at(1.0), point),
            carried_after: frame.carry(&frame_at(until), point),
        }
    }
}
