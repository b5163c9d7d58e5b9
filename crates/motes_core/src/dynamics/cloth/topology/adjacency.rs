//! The edges and the faces round each particle.

use super::geometry::Edge;

/// A list of indices for each slot, in compressed rows.
#[derive(Debug)]
pub(crate) struct Rows {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Rows {
    /// Lists, for each slot, the indices of the items that have it.
    fn new<const N: usize>(count: usize, items: impl Iterator<Item = [u32; N]>) -> Self {
        let mut pairs: Vec<_> =
            items.zip(0..).flat_map(|(slots, index)| slots.map(|slot| (slot, index))).collect();
        pairs.sort_unstable();
        let starts =
            (0..=count as u32).map(|slot| pairs.partition_point(|it| it.0 < slot) as u32).collect();
        Self { starts, items: pairs.into_iter().map(|(_, index)| index).collect() }
    }

    pub fn of(&self, slot: u32) -> &[u32] {
        &self.items[self.starts[slot as usize] as usize..self.starts[slot as usize + 1] as usize]
    }
}

#[derive(Debug)]
pub(crate) struct Adjacency {
    pub edges: Rows,
    pub faces: Rows,
}

impl Adjacency {
    pub(super) fn new(count: usize, edges: &[Edge], faces: &[[u32; 3]]) -> Self {
        Self {
            edges: Rows::new(count, edges.iter().map(|it| it.slots)),
            faces: Rows::new(count, faces.iter().copied()),
        }
    }
}
