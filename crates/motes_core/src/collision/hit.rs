//! The hits of particles on colliders.

use std::sync::{Mutex, PoisonError};

use bevy_math::{Vec3, Vec3A};

/// A particle's meeting with a collider, in the world.
#[derive(Debug, Clone, Copy)]
pub struct Hit {
    /// The particle's key.
    pub key: u32,
    /// The collider's id.
    pub collider: u64,
    /// The point on the collider's surface.
    pub position: Vec3,
    /// Out of the surface.
    pub normal: Vec3,
    /// How fast the two were closing.
    pub speed: f32,
    /// The particle's velocity, mirrored in the surface.
    pub leaving: Vec3,
    /// Its place among the hits as they were found, which keeps one particle's in order.
    pub(crate) nth: usize,
}

impl Hit {
    /// A hit of the particle with this key, among hits in order of key.
    pub fn of(hits: &[Self], key: u32) -> Option<&Self> {
        hits[..hits.partition_point(|hit| hit.key <= key)].last().filter(|hit| hit.key == key)
    }

    /// Near enough to be at the hit, and far enough out to be on the right side of a triangle.
    pub(crate) fn just_outside(&self) -> Vec3 {
        self.position + self.normal * (1e-4 + 4e-6 * self.position.abs().dot(self.normal.abs()))
    }
}

/// Where threads leave a pool's hits.
#[derive(Debug, Default)]
pub struct Hits(Mutex<Vec<Hit>>);

impl Hits {
    pub(crate) fn push(&self, hit: Hit) {
        let mut hits = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let nth = hits.len();
        hits.push(Hit { nth, ..hit });
    }

    pub(crate) fn sort(&self) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .sort_unstable_by_key(|hit| (hit.key, hit.nth));
    }

    /// Once they are sorted, the last hit of each of some particles that has one, with its index there.
    pub(crate) fn last_of_each(&self, keys: &[u32]) -> Vec<(usize, Hit)> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let hits = match *keys {
            [first, .., last] if first <= last => {
                &all[all.partition_point(|it| it.key < first)
                    ..all.partition_point(|it| it.key <= last)]
            }
            _ => &all[..],
        };
        let keys = keys.iter().enumerate().take_while(|_| !hits.is_empty());
        keys.filter_map(|(index, &key)| Some((index, *Hit::of(hits, key)?))).collect()
    }

    /// The hits in order of key, whichever thread found them. The caller clears them.
    pub fn sorted(&mut self) -> &mut Vec<Hit> {
        self.sort();
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A hit slower than this is resting contact: the particle could not rise for three steps.
pub(crate) fn resting_speed(acceleration: Vec3A, dt: f32) -> f32 {
    3.0 * acceleration.length() * dt
}
