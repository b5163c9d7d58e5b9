//! Which colliders each pool meets in a step.

use bevy_math::{
    Vec3, Vec3A,
    bounding::{Aabb3d, BoundingVolume},
};

use super::{
    broad_phase::{BroadPhase, FEW, Filter, Found, Search, world_box},
    collider::Collider,
};
use crate::{
    particles::{Bounds, Particles},
    step::StepContext,
};

/// Every collider during a step.
#[derive(Debug, Default)]
pub struct Colliders {
    /// The colliders.
    pub all: Vec<Collider>,
    /// A proxy for each.
    pub broad_phase: BroadPhase,
}

/// The colliders near one pool.
///
/// Where free particles go in a step is known only once they have moved, and by then the step has
/// gone on. So colliders are listed for a predicted region, somewhat larger than the last step's
/// bounds. A chunk that leaves it waits, and the list is made again for where it went.
#[derive(Debug, Default)]
pub struct NearbyColliders {
    list: Found,
    filter: Filter,
    /// `None` if the list holds wherever the particles go.
    region: Option<Region>,
}

#[derive(Debug, Clone, Copy)]
struct Region {
    /// In the world. `None` for a pool that had no particles.
    aabb: Option<Aabb3d>,
    /// How far beyond that the list holds, for particles that bounce.
    margin: f32,
    /// How much of its size a particle collides with.
    radius: f32,
}

impl NearbyColliders {
    /// Lists none.
    #[inline]
    pub fn clear(&mut self) {
        self.list.clear();
        self.region = None;
    }

    /// Lists those in a place that the pool cannot leave.
    fn find(&mut self, colliders: &Colliders, filter: Filter, search: impl FnOnce() -> Search) {
        let broad_phase = &colliders.broad_phase;
        let search = if broad_phase.depends_on_place(filter) { search() } else { Search::Nowhere };
        *self = Self { list: broad_phase.query(filter, search), filter, region: None };
    }

    /// Lists those for a pool that the solver moves, which must not be empty. Its pins may be taken
    /// anywhere, so it meets them all while they are few.
    pub fn find_for_solver(
        &mut self,
        colliders: &Colliders,
        filter: Filter,
        pool: &Particles,
        step: &StepContext,
    ) {
        let are_few = colliders.all.len() <= FEW;
        self.find(colliders, filter, || {
            if are_few { Search::Everywhere } else { Search::Within(reach_of(pool, step)) }
        });
    }

    /// Lists those round some bounds, for free particles that collide with `radius` of their size.
    pub fn predict(
        &mut self,
        colliders: &Colliders,
        filter: Filter,
        bounds: &Bounds,
        radius: f32,
        step: &StepContext,
    ) {
        let mut region = None;
        self.find(colliders, filter, || {
            let tight = particle_box(bounds, radius, step);
            let margin = tight.map_or(0.0, |tight| 0.25 * tight.half_size().max_element() + 0.01);
            let aabb = tight.map(|tight| tight.grow(Vec3A::splat(margin)));
            region = Some(Region { aabb, margin, radius });
            aabb.map_or(Search::Nowhere, |aabb| Search::Within(aabb.grow(Vec3A::splat(margin))))
        });
        self.region = region;
    }

    /// The indices of the listed colliders, in order.
    pub fn list(&self) -> &[u32] {
        &self.list
    }

    /// Whether the list holds for particles that have moved within these bounds.
    pub(crate) fn covers(&self, bounds: &Bounds, step: &StepContext) -> bool {
        let Some(region) = &self.region else { return true };
        particle_box(bounds, region.radius, step)
            .is_none_or(|tight| region.aabb.is_some_and(|aabb| aabb.contains(&tight)))
    }

    /// The listed colliders themselves.
    pub fn of<'a>(&'a self, colliders: &'a Colliders) -> ColliderSet<'a> {
        ColliderSet { colliders, indices: &self.list }
    }

    /// Whether there are so many that each particle should search for its own.
    pub(super) fn is_crowded(&self) -> bool {
        self.list.len() > FEW
    }

    /// The colliders within `reach` of a point, if the list is too long or may not have them all.
    pub(super) fn search(&self, colliders: &Colliders, point: Vec3A, reach: f32) -> Option<Found> {
        if !self.is_crowded() && self.region.is_none_or(|region| reach <= region.margin) {
            return None;
        }
        let aabb = Aabb3d { min: point - reach, max: point + reach };
        Some(colliders.broad_phase.query(self.filter, Search::Within(aabb)))
    }
}

/// Some of a step's colliders.
#[derive(Debug, Clone, Copy)]
pub struct ColliderSet<'a> {
    pub(crate) colliders: &'a Colliders,
    pub(crate) indices: &'a [u32],
}

impl<'a> ColliderSet<'a> {
    pub(crate) fn len(self) -> usize {
        self.indices.len()
    }

    pub(crate) fn get(self, nth: usize) -> &'a Collider {
        &self.colliders.all[self.indices[nth] as usize]
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'a Collider> {
        (0..self.len()).map(move |nth| self.get(nth))
    }
}

/// The box in the world round the balls of particles with these bounds.
fn particle_box(bounds: &Bounds, radius: f32, step: &StepContext) -> Option<Aabb3d> {
    if bounds.is_empty() {
        return None;
    }
    let frame = step.pool_pose();
    let mut centers = world_box(&frame, bounds.min.into(), bounds.max.into());
    if step.pool_start_pose() != frame {
        centers = centers.merge(&world_box(&step.from, bounds.min.into(), bounds.max.into()));
    }
    let reach = 0.5 * bounds.size * radius * frame.size_scale();
    Some(Aabb3d { min: centers.min - reach, max: centers.max + reach })
}

/// The box in the world that the particles of a solved pool stay within during a step. Pins and
/// springs can pull them beyond where their velocities would take them, so it has half the pool's
/// own size to spare. The pool must not be empty.
pub fn reach_of(pool: &Particles, step: &StepContext) -> Aabb3d {
    let columns = pool.columns();
    let centers = Bounds::of_points(columns.position, step.simd);
    let velocities = Bounds::of_points(columns.velocity, step.simd);
    let travel = velocities.min.abs().max(velocities.max.abs()).length() * step.dt as f32;
    let size = Bounds::of_points([columns.size; 3], step.simd).max.x;
    let margin = Vec3::splat(2.0 * travel + size + 0.5 * centers.min.distance(centers.max) + 1e-3);
    world_box(&step.pool_pose(), (centers.min - margin).into(), (centers.max + margin).into())
}
