//! The immutable topology of a cloth, like Jolt's `SoftBodySharedSettings`.

use bevy_math::Vec3;

use super::{
    adjacency::Adjacency,
    batches::EdgeBatches,
    geometry::{Edge, EdgeKind, EdgeKinds, Geometry, Vertex},
};
use crate::effect::ClothShape;

/// No particle gets less than this fraction of the mean mass, however small its faces are.
const MIN_MASS_SHARE: f32 = 0.01;

/// Everything that follows from a cloth's shape and from which kinds of edges it has. The default
/// has no particles, and is what a cloth holds until it gets its first settings.
#[derive(Debug, Default)]
pub(crate) struct Topology {
    pub shape: ClothShape,
    pub kinds: EdgeKinds,
    /// For each slot, its position at rest in the cloth's frame.
    pub rest_positions: Vec<Vec3>,
    /// For each slot, its particle's index in the pool.
    pub pool_indices: Vec<u32>,
    /// For each particle of the pool, its slot.
    pub slots: Vec<u32>,
    /// The shape's vertices. One that no usable triangle refers to is `None`.
    pub vertices: Vec<Option<Vertex>>,
    /// The triangles, each as three indices into `vertices`. A rope has none.
    pub faces: Vec<[u32; 3]>,
    /// The stretch edges come first, and are the same whatever other kinds there are.
    pub edges: Vec<Edge>,
    stretch_edge_count: usize,
    pub batches: EdgeBatches,
    /// For each slot, its part of the cloth's mass, out of `total_mass_share`.
    pub mass_shares: Vec<f32>,
    pub total_mass_share: f32,
    /// The stretch edges and the faces round each slot.
    pub adjacency: Adjacency,
}

impl Topology {
    pub fn new(shape: &ClothShape, kinds: EdgeKinds) -> Self {
        Self { shape: shape.clone(), ..Self::of(Geometry::new(shape), kinds) }
    }

    pub fn of(geometry: Geometry, kinds: EdgeKinds) -> Self {
        let Geometry { rest_positions, pool_indices, vertices, faces, mut edges } = geometry;
        edges.retain(|edge| kinds.contains(edge.kind));
        let mut slots = vec![0; pool_indices.len()];
        for (slot, &index) in (0..).zip(&pool_indices) {
            slots[index as usize] = slot;
        }
        let mut topology = Self {
            slots,
            shape: ClothShape::default(),
            adjacency: Adjacency::default(),
            kinds,
            stretch_edge_count: edges.partition_point(|edge| edge.kind == EdgeKind::Stretch),
            batches: EdgeBatches::new(&edges, &pool_indices),
            rest_positions,
            pool_indices,
            vertices,
            faces,
            edges,
            mass_shares: Vec::new(),
            total_mass_share: 0.0,
        };
        topology.share_out_mass();
        let faces: Vec<_> = topology.faces.iter().map(|&face| topology.face_slots(face)).collect();
        topology.adjacency =
            Adjacency::new(topology.particle_count(), topology.stretch_edges(), &faces);
        topology
    }

    /// Gives each particle a share in proportion to the area of its faces, or in a rope to the
    /// number of its segments.
    fn share_out_mass(&mut self) {
        let mut shares = vec![0.0; self.particle_count()];
        for &face in &self.faces {
            let slots = self.face_slots(face);
            let [a, b, c] = slots.map(|slot| self.rest_positions[slot as usize]);
            for slot in slots {
                shares[slot as usize] += (b - a).cross(c - a).length();
            }
        }
        if self.is_rope() {
            for slot in self.stretch_edges().iter().flat_map(|edge| edge.slots) {
                shares[slot as usize] += 1.0;
            }
        }
        self.total_mass_share = shares.iter().copied().map(f64::from).sum::<f64>() as f32;
        let min_share = MIN_MASS_SHARE * self.total_mass_share / shares.len() as f32;
        for share in &mut shares {
            *share = share.max(min_share);
        }
        self.mass_shares = shares;
    }

    pub fn particle_count(&self) -> usize {
        self.rest_positions.len()
    }

    pub fn is_rope(&self) -> bool {
        self.faces.is_empty()
    }

    /// The edges between neighbours. Each has the same index here as in `edges`.
    pub fn stretch_edges(&self) -> &[Edge] {
        &self.edges[..self.stretch_edge_count]
    }

    #[inline]
    pub fn pool_index(&self, slot: u32) -> usize {
        self.pool_indices[slot as usize] as usize
    }

    /// The slots at the corners of a face.
    #[inline]
    pub fn face_slots(&self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        let slot = |vertex: u32| self.vertices[vertex as usize].map_or(0, |vertex| vertex.slot);
        [slot(a), slot(b), slot(c)]
    }

    /// Checks every invariant. It is slow, so only tests call it.
    #[cfg(test)]
    pub fn validate(&self) {
        let count = self.particle_count() as u32;
        let mut pool_indices = self.pool_indices.clone();
        pool_indices.sort_unstable();
        assert!(pool_indices.into_iter().eq(0..count), "slots are a permutation of the pool");
        assert_eq!(self.mass_shares.len(), self.particle_count());
        assert!(self.mass_shares.iter().all(|&share| share > 0.0), "each particle has mass");
        for vertex in self.vertices.iter().flatten() {
            assert_eq!(self.pool_index(vertex.slot), vertex.particle as usize);
        }
        for &vertex in self.faces.as_flattened() {
            assert!(self.vertices[vertex as usize].is_some(), "a face's vertices have particles");
        }
        for (index, edge) in self.edges.iter().enumerate() {
            let [a, b] = edge.slots;
            assert!(a != b && a.max(b) < count, "an edge joins two particles");
            assert!(self.kinds.contains(edge.kind));
            assert_eq!(edge.kind == EdgeKind::Stretch, index < self.stretch_edge_count);
        }
        self.batches.validate(&self.edges, self.particle_count());
    }
}

/// Whether two shapes are equal. Clones of one mesh are recognised without reading its vertices.
pub(crate) fn same_shape(a: &ClothShape, b: &ClothShape) -> bool {
    match (a, b) {
        (ClothShape::Mesh(a), ClothShape::Mesh(b)) => std::ptr::eq(a.data(), b.data()) || a == b,
        _ => a == b,
    }
}
