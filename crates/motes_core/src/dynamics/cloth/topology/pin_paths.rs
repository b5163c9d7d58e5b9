//! The shortest paths along a cloth from its pins, which give the lengths of its tethers.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy_math::Mat3A;

use super::{batches::WIDTH, shared::Topology};

/// How paths are measured.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PathMetric {
    /// The cloth's stretch, divided by its greatest scale. Cloths of any size then share paths.
    pub proportions: Mat3A,
    /// The most pins that each particle has a path to.
    pub max_groups: usize,
}

impl PathMetric {
    pub fn bits(&self) -> ([u32; 9], usize) {
        (self.proportions.to_cols_array().map(f32::to_bits), self.max_groups)
    }
}

/// Each particle's path to the nearest of one group of pinned particles. The columns are by slot,
/// and are padded as the particles' are.
#[derive(Debug)]
pub(crate) struct PathsToGroup {
    /// Where the path ends, as an index into the pinned particles.
    pub ends: Vec<u32>,
    /// Its length, which is infinite if there is no path.
    pub lengths: Vec<f32>,
    /// For each [`WIDTH`] slots, their end if they all have the same.
    pub shared_ends: Vec<Option<u32>>,
}

/// Two pinned particles, by their indices among those, and the length of the edge between them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PinnedEdge {
    pub ends: [u32; 2],
    pub length: f32,
}

/// Pinned particles that are neighbours are in one group, so a cloth that hangs between two places
/// has a path to both.
#[derive(Debug)]
pub(crate) struct PinPaths {
    pub metric: PathMetric,
    pub groups: Vec<PathsToGroup>,
    pub pinned_edges: Vec<PinnedEdge>,
}

impl PinPaths {
    /// `pinned` holds the pinned slots, in order.
    pub(super) fn new(
        topology: &Topology,
        pinned: &[u32],
        metric: PathMetric,
        is_intact: impl Fn(usize) -> bool,
    ) -> Self {
        let graph = Graph::new(topology, metric.proportions, is_intact);
        let mut pinned_edges = Vec::new();
        let mut group_of = vec![None; pinned.len()];
        let mut patches = 0;
        // A flood fill finds each patch of pinned neighbours.
        for first in 0..pinned.len() {
            if group_of[first].is_some() {
                continue;
            }
            group_of[first] = Some(patches % metric.max_groups);
            patches += 1;
            let mut open = vec![first];
            while let Some(index) = open.pop() {
                for &(slot, length) in graph.neighbours(pinned[index]) {
                    let Ok(other) = pinned.binary_search(&slot) else { continue };
                    if index < other {
                        pinned_edges
                            .push(PinnedEdge { ends: [index as u32, other as u32], length });
                    }
                    if group_of[other].is_none() {
                        group_of[other] = group_of[first];
                        open.push(other);
                    }
                }
            }
        }
        let groups = (0..patches.min(metric.max_groups)).map(|group| {
            let members =
                (0..).zip(pinned).filter(|&(end, _)| group_of[end as usize] == Some(group));
            graph.paths_to(members.map(|(end, &slot)| (end, slot)))
        });
        Self { metric, groups: groups.collect(), pinned_edges }
    }
}

/// Each slot's neighbours and the distances to them, in compressed rows.
struct Graph {
    starts: Vec<u32>,
    neighbours: Vec<(u32, f32)>,
}

impl Graph {
    fn new(topology: &Topology, stretch: Mat3A, is_intact: impl Fn(usize) -> bool) -> Self {
        let edges = || topology.edges.iter().enumerate().filter(|&(index, _)| is_intact(index));
        let mut starts = vec![0; topology.particle_count() + 1];
        for slot in edges().flat_map(|(_, edge)| edge.slots) {
            starts[slot as usize] += 1;
        }
        // A prefix sum gives the end of each row, and filling it backwards leaves its start.
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        let mut neighbours = vec![(0, 0.0); total as usize];
        for (_, edge) in edges() {
            let [a, b] = edge.slots;
            let [from, to] = edge.slots.map(|slot| topology.rest_positions[slot as usize]);
            let length = (stretch * (to - from)).length();
            for (slot, other) in [(a, b), (b, a)] {
                starts[slot as usize] -= 1;
                neighbours[starts[slot as usize] as usize] = (other, length);
            }
        }
        Self { starts, neighbours }
    }

    fn neighbours(&self, slot: u32) -> &[(u32, f32)] {
        &self.neighbours
            [self.starts[slot as usize] as usize..self.starts[slot as usize + 1] as usize]
    }

    /// Runs Dijkstra's algorithm from some pinned particles at once, each an index and a slot.
    fn paths_to(&self, members: impl Iterator<Item = (u32, u32)>) -> PathsToGroup {
        let padded = (self.starts.len() - 1).next_multiple_of(WIDTH);
        let (mut ends, mut lengths) = (vec![0; padded], vec![f32::INFINITY; padded]);
        // The bits of a length sort as it does.
        let mut queue = BinaryHeap::new();
        for (end, slot) in members {
            (ends[slot as usize], lengths[slot as usize]) = (end, 0.0);
            queue.push(Reverse((0, slot)));
        }
        while let Some(Reverse((bits, slot))) = queue.pop() {
            if f32::from_bits(bits) > lengths[slot as usize] {
                continue;
            }
            for &(next, edge_length) in self.neighbours(slot) {
                let length = f32::from_bits(bits) + edge_length;
                if length < lengths[next as usize] {
                    (ends[next as usize], lengths[next as usize]) = (ends[slot as usize], length);
                    queue.push(Reverse((length.to_bits(), next)));
                }
            }
        }
        let shared = |ends: &[u32]| ends.iter().all(|&end| end == ends[0]).then_some(ends[0]);
        PathsToGroup { shared_ends: ends.chunks(WIDTH).map(shared).collect(), ends, lengths }
    }
}
