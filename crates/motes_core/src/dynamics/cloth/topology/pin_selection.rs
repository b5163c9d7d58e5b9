//! Which particles of a topology are pinned, and the tethers that follow from that.

use std::sync::{Arc, Mutex, PoisonError};

use bevy_math::Vec3;

use super::{shared::Topology, weak_cache::WeakCache};
use crate::effect::{Pin, Selection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PinnedParticle {
    pub slot: u32,
    /// An index into the cloth's pins.
    pub pin: usize,
}

/// A limit on how far a particle can be from the pinned particle that is nearest to it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Tether {
    pub slot: u32,
    pub pinned_slot: u32,
    /// The length of the shortest path between the two along edges at rest.
    pub length: f32,
}

/// The particles that a list of pins selects. Cloths with the same topology and selections share it.
#[derive(Debug, Default)]
pub(crate) struct PinSelection {
    topology: Arc<Topology>,
    selections: Vec<Selection>,
    /// In order of slot. A particle that several pins select belongs to the last of them.
    pub particles: Vec<PinnedParticle>,
    /// The tethers of the cloths that are not torn, for each size that they come in.
    tethers: Mutex<WeakCache<Tethers>>,
}

impl PinSelection {
    pub fn new(topology: &Arc<Topology>, pins: &[Pin]) -> Self {
        let positions = topology.shape.vertices();
        let mut particles = Vec::new();
        for (pin, settings) in pins.iter().enumerate().rev() {
            for vertex in settings.on.select(&topology.shape, &positions) {
                if let Some(vertex) = topology.vertices[vertex] {
                    particles.push(PinnedParticle { slot: vertex.slot, pin });
                }
            }
        }
        particles.sort_by_key(|pinned| pinned.slot);
        particles.dedup_by_key(|pinned| pinned.slot);
        Self {
            topology: Arc::clone(topology),
            selections: pins.iter().map(|pin| pin.on.clone()).collect(),
            particles,
            tethers: Mutex::default(),
        }
    }

    /// Whether it is what [`new`](Self::new) would make of these.
    pub fn is_for(&self, topology: &Arc<Topology>, pins: &[Pin]) -> bool {
        Arc::ptr_eq(&self.topology, topology)
            && self.selections.iter().eq(pins.iter().map(|pin| &pin.on))
    }

    /// The tethers of a whole cloth with this scale and factor on its rest lengths. It calls `find`
    /// only if no other cloth has them.
    pub fn shared_tethers(
        &self,
        scale: Vec3,
        rest_length: f32,
        find: impl FnOnce() -> Vec<Tether>,
    ) -> Arc<Tethers> {
        let size = scale.extend(rest_length).to_array().map(f32::to_bits);
        let mut cache = self.tethers.lock().unwrap_or_else(PoisonError::into_inner);
        cache.get_or_insert_with(size, |it| it.size == size, || Tethers { list: find(), size })
    }
}

/// A tether for each particle that is joined to a pin, in order of length.
#[derive(Debug)]
pub(crate) struct Tethers {
    pub list: Vec<Tether>,
    /// The bits of the scale and the factor that shared tethers were found for.
    size: [u32; 4],
}

impl Tethers {
    /// Tethers that belong to one cloth, because it is torn.
    pub fn unshared(list: Vec<Tether>) -> Arc<Self> {
        Arc::new(Self { list, size: [0; 4] })
    }
}
