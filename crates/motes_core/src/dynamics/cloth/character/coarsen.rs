//! Makes a coarse copy of a mesh, by clustering its vertices about some of them that are evenly spaced.

use std::collections::HashMap;

use bevy_math::{IVec3, Vec3};

/// For each vertex, the one that stands for it. There are at most `most` of those, and the vertices that come first in
/// `order` are chosen first. The two sides of a thick cloth become one.
pub(super) fn cluster(positions: &[Vec3], order: &[u32], area: f32, most: usize) -> Vec<u32> {
    let mut grid =
        Grid { positions, spacing: 0.5 * (area / most as f32).sqrt(), cells: HashMap::new() };
    loop {
        let mut count = 0;
        for &vertex in order {
            if grid.nearest(vertex).is_none() {
                grid.cells.entry(grid.cell_of(vertex)).or_default().push(vertex);
                count += 1;
            }
        }
        if count <= most {
            return (0..positions.len() as u32)
                .map(|vertex| grid.nearest(vertex).unwrap_or(vertex))
                .collect();
        }
        grid.spacing *= (count as f32 / most as f32).sqrt().max(1.05);
        grid.cells.clear();
    }
}

/// The vertices that have been chosen.
struct Grid<'a> {
    positions: &'a [Vec3],
    spacing: f32,
    cells: HashMap<IVec3, Vec<u32>>,
}

impl Grid<'_> {
    fn cell_of(&self, vertex: u32) -> IVec3 {
        (self.positions[vertex as usize] / self.spacing).floor().as_ivec3()
    }

    /// The nearest of them that is within the spacing of a vertex.
    fn nearest(&self, vertex: u32) -> Option<u32> {
        let distance =
            |other: u32| self.positions[other as usize].distance(self.positions[vertex as usize]);
        let around = (0..27)
            .map(|n| self.cell_of(vertex).wrapping_add(IVec3::new(n % 3, n / 3 % 3, n / 9) - 1));
        let near = around.filter_map(|cell| self.cells.get(&cell)).flatten().copied();
        near.filter(|&other| distance(other) < self.spacing)
            .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }
}
