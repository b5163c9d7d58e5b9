//! The edges and the faces round each particle.

use super::geometry::Edge;

/// A list of indices for each slot, in compressed rows.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Rows {
    /// Lists, for each slot, the indices of the items that have it.
    fn new<const N: usize>(count: usize, items: &[[u32; N]]) -> Self {
        // A counting sort. Each row is filled from its end, which leaves its start.
        let mut starts = vec![0; count + 1];
        for &slot in items.as_flattened() {
            starts[slot as usize] += 1;
        }
        for slot in 1..=count {
            starts[slot] += starts[slot - 1];
        }
        let mut indices = vec![0; N * items.len()];
        for (index, slots) in items.iter().enumerate().rev() {
            for &slot in slots {
                starts[slot as usize] -= 1;
                indices[starts[slot as usize] as usize] = index as u32;
            }
        }
        Self { starts, items: indices }
    }

    pub fn of(&self, slot: u32) -> &[u32] {
        &self.items[self.starts[slot as usize] as usize..self.starts[slot as usize + 1] as usize]
    }
}

#[derive(Debug, Default)]
pub(crate) struct Adjacency {
    pub edges: Rows,
    pub faces: Rows,
}

impl Adjacency {
    pub(super) fn new(count: usize, edges: &[Edge], faces: &[[u32; 3]]) -> Self {
        let edges: Vec<_> = edges.iter().map(|edge| edge.slots).collect();
        Self { edges: Rows::new(count, &edges), faces: Rows::new(count, faces) }
    }
}
