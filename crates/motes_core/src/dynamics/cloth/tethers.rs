//! Tethers, which stop a cloth from stretching away from its pins. They are the long range
//! attachments of Kim, Chentanez and Müller, with distances measured along the cloth. This works out
//! their lengths, and `constraints::tethers` keeps the particles within them.

use std::sync::Arc;

use bevy_math::{Mat3A, Vec3, Vec3A};

use super::{
    particles::ClothParticles,
    pins::Pins,
    tears::Tears,
    topology::pin_paths::{PathMetric, PathsToGroup, PinPaths},
};
use crate::effect::Cloth;

/// The `tether` of an inextensible cloth. Most never stretch so far, and are left to their edges.
const INEXTENSIBLE_RATIO: f32 = 1.04;
/// An inextensible cloth's particles are tethered to up to this many groups of pins.
const MAX_GROUPS: usize = 4;
/// Paths are found again once the cloth's proportions have changed by this much.
const PROPORTION_TOLERANCE: f32 = 0.01;

/// One cloth's tethers.
#[derive(Debug, Default)]
pub(crate) struct Tethers {
    /// It is `None` if the cloth has no tethers, or no step has needed them yet.
    paths: Option<Arc<PinPaths>>,
    /// Multiplies the length of a path, to give that of its tether.
    pub factor: f32,
    /// The strain that the held particles force on the cloth, by being too far apart.
    pub forced_strain: f32,
}

impl Tethers {
    /// Drops the paths, after a change of pins or of edges.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub fn groups(&self) -> &[PathsToGroup] {
        self.paths.as_ref().map_or(&[], |paths| &paths.groups)
    }

    /// Sets the tethers for a step, once the pins have their targets.
    pub fn update(&mut self, cloth: &Cloth, stretch: Mat3A, tears: &Tears, pins: &Pins) {
        let is_automatic = cloth.is_inextensible();
        if pins.selection.particles.is_empty() || !(is_automatic || cloth.tether.is_finite()) {
            return self.forget();
        }
        let size = stretch.x_axis.x.max(stretch.y_axis.y).max(stretch.z_axis.z);
        let metric = PathMetric {
            proportions: if size > 1e-20 { stretch / size } else { Mat3A::IDENTITY },
            max_groups: if is_automatic { MAX_GROUPS } else { 1 },
        };
        self.paths.take_if(|paths| !fits(paths.metric, metric));
        let paths = self.paths.get_or_insert_with(|| {
            if tears.is_whole() {
                pins.selection.shared_paths(metric)
            } else {
                Arc::new(pins.selection.find_paths(metric, |edge| !tears.is_torn(edge)))
            }
        });

        let rest = size * cloth.rest_length;
        if is_automatic {
            // Tethers that cannot all hold would put all of the strain in a few edges.
            let forced = forced_scale(paths, pins).max(rest);
            self.forced_strain = if forced > rest { forced / rest - 1.0 } else { 0.0 };
            self.factor = INEXTENSIBLE_RATIO * forced;
        } else {
            (self.factor, self.forced_strain) = (cloth.tether * rest, 0.0);
        }
    }

    /// Brings one particle back within its tethers, and returns how far that moved it.
    pub fn restrain(&self, particles: &mut ClothParticles, pins: &Pins, slot: u32) -> Vec3A {
        let mut moved = Vec3A::ZERO;
        for group in self.groups().iter().filter(|_| particles.inverse_mass(slot) > 0.0) {
            let pinned = pins.selection.particles[group.ends[slot as usize] as usize].slot;
            let offset = particles.position(slot) + moved - particles.position(pinned);
            let limit = group.lengths[slot as usize] * self.factor;
            if offset.length_squared() > limit * limit {
                moved += offset * (limit / offset.length() - 1.0);
            }
        }
        particles.correct(slot, moved);
        moved
    }

    pub fn validate(&self, particle_count: usize) {
        for group in self.groups() {
            assert!(group.ends.len() >= particle_count && group.ends.len() == group.lengths.len());
        }
    }
}

/// Whether paths that were found with one metric serve for another.
fn fits(found: PathMetric, wanted: PathMetric) -> bool {
    let (old, new) = (found.proportions, wanted.proportions);
    let is_near = |axis: usize| {
        old.col(axis).distance(new.col(axis)) <= PROPORTION_TOLERANCE * old.col(axis).length()
    };
    found.max_groups == wanted.max_groups && (0..3).all(is_near)
}

/// The least factor on the paths' lengths at which every held particle can reach its target.
fn forced_scale(paths: &PinPaths, pins: &Pins) -> f32 {
    let target = |pinned: u32| pins.targets[pinned as usize].position;
    let mut greatest = 0.0f32;
    let mut span = |from: Vec3, to: Vec3, length: f32| {
        if length > 0.0 {
            greatest = greatest.max(from.distance(to) / length);
        }
    };
    for edge in &paths.pinned_edges {
        span(target(edge.ends[0]), target(edge.ends[1]), edge.length);
    }
    for group in &paths.groups {
        for held in &pins.targets {
            let slot = held.slot as usize;
            span(held.position, target(group.ends[slot]), group.lengths[slot]);
        }
    }
    greatest
}
