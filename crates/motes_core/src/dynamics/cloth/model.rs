//! One cloth's settings, and the values that are derived from them and from its topology.

use std::sync::Arc;

use bevy_math::Mat3A;

use super::{
    character::Skin,
    pins::Pins,
    rescale::ScaleTracker,
    tears::Tears,
    tethers::Tethers,
    topology::{geometry::Edge, shared::Topology},
};
use crate::effect::{Cloth, ClothMass};

/// What a cloth's constraint sets read. It is constant during the substeps.
#[derive(Debug, Default)]
pub(crate) struct ClothModel {
    pub settings: Cloth,
    pub topology: Arc<Topology>,
    /// The pose of the cloth's entity.
    pub scale: ScaleTracker,
    /// Its scale and shear, which multiply the topology's rest positions.
    pub stretch: Mat3A,
    /// For each slot, its mass, whether or not it is pinned.
    pub masses: Vec<f32>,
    /// For each edge, its length at rest.
    pub rest_lengths: Vec<f32>,
    /// The mean distance between neighbours, as the cloth was laid out.
    pub spacing: f32,
    /// The harmonic mean of the same lengths, which is near the shorter side of a long, thin cell.
    pub short_spacing: f32,
    pub tears: Tears,
    pub pins: Pins,
    pub tethers: Tethers,
    /// If a character wears it.
    pub skin: Option<Skin>,
    /// Whether it must keep to the plane of a 2D game.
    pub is_2d: bool,
}

impl ClothModel {
    pub fn update_masses(&mut self) {
        let Topology { mass_shares, total_mass_share, .. } = &*self.topology;
        self.masses.clear();
        self.masses.extend(mass_shares.iter().map(|share| match self.settings.mass {
            ClothMass::Total(mass) => mass * share / total_mass_share,
            ClothMass::Each(mass) => mass,
        }));
    }

    pub fn update_rest_lengths(&mut self) {
        let mut lengths = std::mem::take(&mut self.rest_lengths);
        lengths.clear();
        lengths.extend(self.topology.edges.iter().map(|edge| self.layout_distance(edge.slots)));
        let stretch_lengths = &lengths[..self.topology.stretch_edges().len()];
        self.spacing = stretch_lengths.iter().sum::<f32>() / stretch_lengths.len().max(1) as f32;
        let reciprocals =
            stretch_lengths.iter().map(|length| 1.0 / length.max(0.01 * self.spacing));
        self.short_spacing = stretch_lengths.len() as f32 / reciprocals.sum::<f32>();
        for length in &mut lengths {
            *length *= self.settings.rest_length;
        }
        self.rest_lengths = lengths;
    }

    /// The distance between two slots as the cloth is laid out, at its present scale.
    #[inline]
    pub fn layout_distance(&self, [a, b]: [u32; 2]) -> f32 {
        let positions = &self.topology.rest_positions;
        (self.stretch * (positions[a as usize] - positions[b as usize]).to_vec3a()).length()
    }

    /// Sets the tethers for a step, once the pins have their targets.
    pub fn update_tethers(&mut self) {
        self.tethers.update(&self.settings, self.stretch, &self.tears, &self.pins);
    }

    /// The stiffness of an edge, which is 0 once it is torn.
    ///
    /// Where mass is shared by area, a border has half the mass of an inner line. Halving its
    /// stiffness too makes a grid stretch alike at any resolution.
    pub fn stiffness(&self, index: usize) -> f32 {
        let edge = self.topology.edges[index];
        if self.tears.is_torn(index) {
            0.0
        } else if edge.on_border && matches!(self.settings.mass, ClothMass::Total(_)) {
            0.5 * edge.kind.stiffness(&self.settings)
        } else {
            edge.kind.stiffness(&self.settings)
        }
    }

    /// The faces that no tear crosses, each as three vertices.
    pub fn faces(&self) -> &[[u32; 3]] {
        self.tears.faces(&self.topology)
    }

    /// The stretch edges that are not torn, each with its index.
    pub fn intact_stretch_edges(&self) -> impl Iterator<Item = (usize, &Edge)> {
        let edges = self.topology.stretch_edges().iter().enumerate();
        edges.filter(|&(index, _)| !self.tears.is_torn(index))
    }

    /// The slots that such edges join to a slot.
    pub fn neighbors(&self, slot: u32) -> impl Iterator<Item = u32> {
        let edges = self.topology.adjacency.edges.of(slot).iter().map(|&edge| edge as usize);
        edges.filter(|&edge| !self.tears.is_torn(edge)).map(move |edge| {
            let [a, b] = self.topology.edges[edge].slots;
            if a == slot { b } else { a }
        })
    }

    pub fn validate(&self) {
        let topology = &*self.topology;
        assert_eq!(self.masses.len(), topology.particle_count(), "each particle has a mass");
        assert_eq!(self.rest_lengths.len(), topology.edges.len(), "each edge has a length");
        self.tears.validate(topology);
        self.pins.validate(
            topology.particle_count(),
            if self.skin.is_some() { 1 } else { self.settings.pins.len() },
        );
        self.tethers.validate(topology.particle_count());
    }
}
