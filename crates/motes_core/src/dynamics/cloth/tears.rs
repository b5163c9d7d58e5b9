//! Tears. A stretch edge breaks when it is strained too far, and takes with it the other edges and
//! the faces that lay across it.

use std::collections::HashSet;

use super::topology::shared::Topology;

/// The damage to one instance of a topology.
#[derive(Debug, Default)]
pub(crate) struct Tears {
    /// For each edge, whether it is torn.
    torn: Vec<bool>,
    /// The faces that are left. It is `None` while the cloth is whole, and has the topology's.
    remaining_faces: Option<Vec<[u32; 3]>>,
}

/// An edge's slots in a form that does not depend on its direction.
fn undirected([a, b]: [u32; 2]) -> [u32; 2] {
    [a.min(b), a.max(b)]
}

impl Tears {
    pub fn is_whole(&self) -> bool {
        self.remaining_faces.is_none()
    }

    #[inline]
    pub fn is_torn(&self, edge: usize) -> bool {
        self.torn[edge]
    }

    /// The faces that no tear crosses.
    pub fn faces<'a>(&'a self, topology: &'a Topology) -> &'a [[u32; 3]] {
        self.remaining_faces.as_ref().unwrap_or(&topology.faces)
    }

    /// Makes the cloth whole.
    pub fn mend(&mut self, topology: &Topology) {
        self.torn.clear();
        self.torn.resize(topology.edges.len(), false);
        self.remaining_faces = None;
    }

    /// Moves to a topology of the same shape with other kinds of edges. The stretch edges are the
    /// same in both, so they stay torn.
    pub fn transfer_to(&mut self, topology: &Topology) {
        self.torn.truncate(topology.stretch_edges().len());
        self.torn.resize(topology.edges.len(), false);
        if !self.is_whole() {
            self.propagate(topology);
        }
    }

    /// Tears each stretch edge for which `is_overstretched` holds, given its index and its slots.
    /// Returns whether any tore.
    pub fn tear_where(
        &mut self,
        topology: &Topology,
        is_overstretched: impl Fn(usize, [u32; 2]) -> bool,
    ) -> bool {
        let mut any_tore = false;
        for (index, (edge, torn)) in topology.stretch_edges().iter().zip(&mut self.torn).enumerate()
        {
            if !*torn && is_overstretched(index, edge.slots) {
                *torn = true;
                any_tore = true;
            }
        }
        if any_tore {
            self.propagate(topology);
        }
        any_tore
    }

    /// Works out from the stretch edges which other edges and which faces are left.
    fn propagate(&mut self, topology: &Topology) {
        let mut cuts = HashSet::new();
        let mut neighbours = vec![Vec::new(); topology.particle_count()];
        let mut is_frayed = vec![false; topology.particle_count()];
        for (edge, &torn) in topology.stretch_edges().iter().zip(&self.torn) {
            let [a, b] = edge.slots;
            if torn {
                cuts.insert(undirected(edge.slots));
                is_frayed[a as usize] = true;
                is_frayed[b as usize] = true;
            } else {
                neighbours[a as usize].push(b);
                neighbours[b as usize].push(a);
            }
        }

        // A shear or bend edge holds only while its ends still have a neighbour in common.
        let others = topology.edges.iter().zip(&mut self.torn).skip(topology.stretch_edges().len());
        for (edge, torn) in others {
            let [a, b] = edge.slots.map(|slot| slot as usize);
            if is_frayed[a] || is_frayed[b] {
                *torn = !neighbours[a].iter().any(|between| neighbours[b].contains(between));
                if *torn {
                    cuts.insert(undirected(edge.slots));
                }
            }
        }

        let is_intact = |face: &[u32; 3]| {
            let [a, b, c] = topology.face_slots(*face);
            [[a, b], [b, c], [c, a]].into_iter().all(|side| !cuts.contains(&undirected(side)))
        };
        self.remaining_faces = Some(topology.faces.iter().copied().filter(is_intact).collect());
    }

    pub fn validate(&self, topology: &Topology) {
        assert_eq!(self.torn.len(), topology.edges.len(), "each edge can tear");
        assert!(self.faces(topology).len() <= topology.faces.len(), "tears add no face");
    }
}
