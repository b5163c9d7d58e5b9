//! Finds the topology that another instance has built already.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use bevy_ecs::resource::Resource;
use bevy_math::Vec3;

use super::{
    geometry::EdgeKinds,
    pin_selection::PinSelection,
    shared::{Topology, same_shape},
    weak_cache::WeakCache,
};
use crate::effect::{Cloth, ClothShape};

/// Lets cloths of the same shape share one topology.
///
/// It holds only weak references, so a topology is freed with the last cloth that uses it.
#[derive(Resource, Debug, Default)]
pub struct TopologyCache {
    topologies: WeakCache<Topology>,
    pin_selections: WeakCache<PinSelection>,
}

impl TopologyCache {
    /// The topology for a cloth's shape and kinds of edges.
    pub(crate) fn topology(&mut self, cloth: &Cloth) -> Arc<Topology> {
        let kinds = EdgeKinds::of(cloth);
        self.topologies.get_or_insert_with(
            ShapeKey(&cloth.shape),
            |topology| topology.kinds == kinds && same_shape(&topology.shape, &cloth.shape),
            || Topology::new(&cloth.shape, kinds),
        )
    }

    /// The particles of a topology that a cloth's pins select.
    pub(crate) fn pin_selection(
        &mut self,
        topology: &Arc<Topology>,
        cloth: &Cloth,
    ) -> Arc<PinSelection> {
        self.pin_selections.get_or_insert_with(
            Arc::as_ptr(topology),
            |selection| selection.is_for(topology, &cloth.pins),
            || PinSelection::new(topology, &cloth.pins),
        )
    }
}

/// Hashes a shape by its contents, so that separate copies of a mesh find each other.
struct ShapeKey<'a>(&'a ClothShape);

impl Hash for ShapeKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        match self.0 {
            ClothShape::Grid(grid) => {
                (bits(grid.across), bits(grid.down), grid.columns, grid.rows).hash(state);
            }
            ClothShape::Line(rope) => (bits(rope.along), rope.count).hash(state),
            ClothShape::Mesh(mesh) => {
                for &position in &mesh.data().positions {
                    bits(position).hash(state);
                }
            }
            ClothShape::Character(_) | ClothShape::Bones(_) => {}
        }
    }
}
