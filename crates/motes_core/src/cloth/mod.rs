//! Cloth and rope while they run.

mod air;
mod contacts;
mod face;
mod motion;
mod packing;
mod pins;
mod springs;
mod tearing;
mod weave;

use bevy_math::{Vec3, Vec3A};

use self::{
    contacts::Touches,
    motion::State,
    pins::Pins,
    springs::Springs,
    weave::{Kind, Weave},
};
pub use self::{motion::ClothPool, pins::Anchor, weave::Vertex};
use crate::{
    Particles, Pose,
    effect::{Cloth, ClothMass},
    pool::slot,
};

/// The running state of a cloth, but for its particles, which are in a pool.
#[derive(Debug, Default)]
pub struct Sheet {
    settings: Cloth,
    /// The scale of the cloth's entity, which its lengths follow.
    scale: Vec3,
    weave: Weave,
    springs: Springs,
    /// For each thread.
    torn: Vec<bool>,
    /// The faces that no tear has opened, each as three vertices.
    faces: Vec<[u32; 3]>,
    /// For each slot, whether or not it is pinned.
    masses: Vec<f32>,
    /// The mean length of a spring between neighbours, as laid out.
    spacing: f32,
    pins: Pins,
    state: State,
    touches: Touches,
    /// Working memory for the air: each slot's normal, and each particle's gust.
    facing: Vec<Vec3A>,
    winds: Vec<Vec3>,
    /// Counts the changes to `faces` and the vertices.
    revision: u32,
}

impl Sheet {
    /// The settings that it runs with.
    pub fn settings(&self) -> &Cloth {
        &self.settings
    }

    /// Whether the pool holds this cloth's particles, and all of them.
    pub fn fits(&self, pool: &Particles) -> bool {
        !pool.is_empty() && pool.len() == self.weave.rest.len()
    }

    /// Takes valid settings. A new shape, or a pool that does not fit, lays the cloth out afresh at
    /// `pose`.
    pub fn configure(&mut self, settings: &Cloth, pool: &mut Particles, pose: &Pose) {
        let old = std::mem::replace(&mut self.settings, settings.clone());
        let afresh = old.shape != settings.shape || !self.fits(pool);
        let kinds = |cloth: &Cloth| (cloth.shear > 0.0, cloth.bend > 0.0);
        if afresh || kinds(&old) != kinds(settings) {
            self.weave = Weave::new(settings);
            self.springs = Springs::new(&self.weave);
            // The springs between neighbours come first, and are the same, so their tears stay.
            let kept = if afresh { 0 } else { self.neighbours().count() };
            self.torn.truncate(kept);
            self.torn.resize(self.weave.threads.len(), false);
        }
        if afresh {
            self.lay_out(pool, pose);
        }
        pool.columns_mut().size.fill(settings.size);
        pool.shared_color = settings.color.into();
        self.weigh();
        self.spread_tears();
        self.pins.select(settings, &self.weave);
    }

    fn lay_out(&mut self, pool: &mut Particles, pose: &Pose) {
        pool.clear();
        pool.use_columns(slot::PREVIOUS, 0);
        pool.grow(self.weave.rest.len());
        (0..).zip(pool.columns[slot::KEY].get_mut::<u32>()).for_each(|(index, key)| *key = index);
        let mut columns = pool.columns_mut();
        columns.lifetime.fill(f32::INFINITY);
        for (&particle, &rest) in self.weave.particles.iter().zip(&self.weave.rest) {
            columns.set_position(particle as usize, pose.point(rest));
        }
        columns.note_previous();
        self.scale = pose.scale;
        self.state = State::default();
        self.pins.start_again();
    }

    /// Follows a change of the cloth's scale: its lengths change, and its particles move to suit.
    pub fn rescale(&mut self, pool: &mut Particles, pose: &Pose) {
        let largest = self.scale.abs().max_element();
        if pose.scale.abs_diff_eq(self.scale, 1e-4 * largest) {
            return;
        } else if largest < 1e-6 {
            // It had no shape left to scale.
            pool.clear();
            return self.configure(&self.settings.clone(), pool, pose);
        }
        let old = Pose { scale: std::mem::replace(&mut self.scale, pose.scale), ..*pose };
        let map = pose.to_world() * old.to_local();
        let mut columns = pool.columns_mut();
        for index in 0..columns.len() {
            columns.set_position(index, map.transform_point3(columns.position_of(index)));
        }
        self.weigh();
        self.spread_tears();
    }

    /// The distance between two slots as laid out.
    fn span(&self, [a, b]: [u32; 2]) -> f32 {
        ((self.weave.rest[a as usize] - self.weave.rest[b as usize]) * self.scale).length()
    }

    /// The springs between neighbours, torn or not, each with its index and its slots.
    fn neighbours(&self) -> impl Iterator<Item = (usize, [u32; 2])> + Clone {
        let threads = self.weave.threads.iter().take_while(|thread| thread.kind == Kind::Stretch);
        threads.map(|thread| thread.ends).enumerate()
    }

    /// Shares out the mass: by area, or for a rope by length.
    fn weigh(&mut self) {
        let mut shares = vec![0.0; self.weave.rest.len()];
        for &face in &self.weave.faces {
            let corners = self.weave.corners(face);
            let [a, b, c] = corners.map(|slot| self.weave.rest[slot as usize]);
            corners.iter().for_each(|&slot| shares[slot as usize] += (b - a).cross(c - a).length());
        }
        if self.weave.faces.is_empty() {
            self.neighbours()
                .flat_map(|(_, ends)| ends)
                .for_each(|slot| shares[slot as usize] += 1.0);
        }
        let total = shares.iter().copied().map(f64::from).sum::<f64>() as f32;
        let least = 0.01 * total / shares.len() as f32;
        let mass = |share: f32| match self.settings.mass {
            ClothMass::Total(mass) => mass * share.max(least) / total,
            ClothMass::Each(mass) => mass,
        };
        self.masses = shares.into_iter().map(mass).collect();
        let lengths = self.neighbours().map(|(_, ends)| self.span(ends));
        self.spacing = lengths.clone().sum::<f32>() / lengths.count().max(1) as f32;
    }

    /// The vertices of its surface. `None` stands for one that no face uses.
    pub fn vertices(&self) -> &[Option<Vertex>] {
        &self.weave.vertices
    }

    /// The faces that are whole, each as three vertices.
    pub fn faces(&self) -> &[[u32; 3]] {
        &self.faces
    }

    /// Changes whenever the vertices or the faces do.
    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The springs between neighbours that are whole: their particles, and their length at rest.
    pub fn springs(&self) -> impl Iterator<Item = ([u32; 2], f32)> {
        self.neighbours().filter(|(index, _)| !self.torn[*index]).map(|(index, ends)| {
            (ends.map(|slot| self.weave.particles[slot as usize]), self.springs.rest_length(index))
        })
    }
}
