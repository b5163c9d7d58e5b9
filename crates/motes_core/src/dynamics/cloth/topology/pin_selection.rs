//! Which particles of a topology are pinned, and the paths that follow from that.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    pin_paths::{PathMetric, PinPaths},
    shared::Topology,
    weak_cache::WeakCache,
};
use crate::effect::{Pin, Selection};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct PinnedParticle {
    pub slot: u32,
    /// An index into the cloth's pins.
    pub pin: usize,
}

/// The particles that a list of pins selects. Cloths with the same topology and selections share it.
#[derive(Debug, Default)]
pub(crate) struct PinSelection {
    topology: Arc<Topology>,
    selections: Vec<Selection>,
    /// In order of slot. A particle that several pins select belongs to the last of them.
    pub particles: Vec<PinnedParticle>,
    /// The paths of the cloths that are not torn, for each metric that they have.
    paths: Mutex<WeakCache<PinPaths>>,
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
            paths: Mutex::default(),
        }
    }

    /// One pin that holds these slots, which are in order.
    pub fn of_slots(topology: &Arc<Topology>, slots: &[u32]) -> Self {
        let particles = slots.iter().map(|&slot| PinnedParticle { slot, pin: 0 }).collect();
        Self { topology: Arc::clone(topology), particles, ..Self::default() }
    }

    /// Whether it is what [`new`](Self::new) would make of these.
    pub fn is_for(&self, topology: &Arc<Topology>, pins: &[Pin]) -> bool {
        Arc::ptr_eq(&self.topology, topology)
            && self.selections.iter().eq(pins.iter().map(|pin| &pin.on))
    }

    /// The paths from the pins of a whole cloth. They are found only if no other cloth has them.
    pub fn shared_paths(&self, metric: PathMetric) -> Arc<PinPaths> {
        let mut cache = self.paths.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || self.find_paths(metric, |_| true);
        cache.get_or_insert_with(metric.bits(), |it| it.metric.bits() == metric.bits(), find)
    }

    /// The paths from the pins, along the edges for whose index `is_intact` holds.
    pub fn find_paths(&self, metric: PathMetric, is_intact: impl Fn(usize) -> bool) -> PinPaths {
        let pinned: Vec<u32> = self.particles.iter().map(|pinned| pinned.slot).collect();
        PinPaths::new(&self.topology, &pinned, metric, is_intact)
    }
}
