//! How many more substeps a cloth takes to bear its weight, or while it is thrown about.
//!
//! A pull travels about one particle in a substep. A cloth that is stopped from a speed near that of
//! the pull is stretched by it. Tethers keep it near its pins, but not from stretching sideways.

use bevy_math::{
    Vec3A,
    bounding::{Aabb3d, BoundingVolume, IntersectsVolume},
};

use super::model::ClothModel;
use crate::{collision::ColliderSet, particles::Particles};

/// A pull must travel this many times as fast as the cloth.
const PULL_SPEED_RATIO: f32 = 10.0;
/// The most strain that a cloth's weight may give its top springs through too few substeps.
const MAX_WEIGHT_STRAIN: f32 = 0.15;
/// The most substeps in a step, and the most that all of its particles take together.
const MAX_SUBSTEPS: u32 = 256;
const MAX_WORK: u32 = 1 << 19;
/// The speed is measured at about this many particles.
const SAMPLES: usize = 64;
/// A speed is remembered for about this many seconds, since the cloth whips as it slows.
const MEMORY: f32 = 0.5;

/// How a cloth moves at the start of a step.
pub(super) struct Motion<'a> {
    pub model: &'a ClothModel,
    pub pool: &'a Particles,
    pub colliders: ColliderSet<'a>,
    /// The acceleration of the uniform forces.
    pub gravity: f32,
    pub dt: f32,
}

#[derive(Debug, Default)]
pub(super) struct Subdivision {
    /// The greatest recent speed.
    speed: f32,
}

impl Subdivision {
    /// How many parts to cut each of the island's substeps into.
    pub fn parts(&mut self, motion: &Motion, substeps: u32) -> u32 {
        let model = motion.model;
        self.speed = motion.excess_speed().max(self.speed / (1.0 + motion.dt / MEMORY)).min(1e9);
        let wanted = PULL_SPEED_RATIO * self.speed * motion.dt / model.spacing;
        motion.parts_for(wanted, substeps)
    }
}

impl Motion<'_> {
    /// How many parts to cut each substep into, for a cloth with no tethers to bear its weight.
    ///
    /// In substeps of h seconds, a chain of n particles that are s apart strains its top link by
    /// about n g h² / s, however stiff it is. That must neither show nor tear it.
    pub fn parts_for_weight(&self, substeps: u32) -> u32 {
        let model = self.model;
        if model.pins.targets.is_empty() {
            return 1;
        }
        let count = self.pool.len() as f32;
        let aspect = model.spacing / model.short_spacing;
        let links = if model.topology.is_rope() { count } else { count.sqrt() * aspect };
        let allowed = MAX_WEIGHT_STRAIN.min(model.settings.tear_strain / 4.0);
        let wanted =
            self.dt * (links * self.gravity * aspect / (model.short_spacing * allowed)).sqrt();
        self.parts_for(wanted, substeps)
    }

    /// The parts that give `wanted` substeps, as far as the limits allow.
    pub fn parts_for(&self, wanted: f32, substeps: u32) -> u32 {
        let most = MAX_SUBSTEPS.min(MAX_WORK / self.model.topology.particle_count() as u32);
        ((wanted / substeps as f32).ceil() as u32).min(most / substeps).max(1)
    }

    /// The root mean square of its speed against what can stop it, less what a fall through its own
    /// length would give. That is its pins, or the colliders near it if it has none.
    fn excess_speed(&self) -> f32 {
        let Self { model, pool, dt, .. } = *self;
        let columns = pool.columns();
        let samples = (0..pool.len()).step_by((pool.len() / SAMPLES) | 1);
        let velocities = samples.clone().map(|index| columns.velocity_of(index).to_vec3a());
        let count = samples.len() as f32;
        let mean = velocities.clone().sum::<Vec3A>() / count;
        let variance = velocities.map(|it| it.distance_squared(mean)).sum::<f32>() / count;

        let mut greatest = 0.0f32;
        for target in &model.pins.targets {
            let path =
                target.position - columns.position_of(model.topology.pool_index(target.slot));
            greatest = greatest.max(mean.distance_squared(path.to_vec3a() / dt));
        }
        if model.pins.targets.is_empty() && self.colliders.len() > 0 {
            let points = samples.map(|index| columns.position_of(index).to_vec3a());
            let empty = Aabb3d { min: Vec3A::MAX, max: Vec3A::MIN };
            let bounds = points.fold(empty, |all, at| all.merge(&Aabb3d { min: at, max: at }));
            let reach = bounds.grow(mean.abs() * dt + model.spacing + model.settings.thickness);
            for collider in self.colliders.iter() {
                if collider.swept_box().is_some_and(|aabb| aabb.intersects(&reach)) {
                    greatest = greatest.max(mean.distance_squared(collider.path() / dt));
                }
            }
        }

        let count = pool.len() as f32;
        let length = model.spacing * if model.topology.is_rope() { count } else { count.sqrt() };
        (variance + greatest - 2.0 * self.gravity * length).max(0.0).sqrt()
    }
}
