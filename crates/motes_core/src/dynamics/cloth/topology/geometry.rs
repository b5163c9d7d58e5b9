//! Turns a cloth's shape into particles, edges and faces.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_math::{IVec3, Vec2, Vec3};

use crate::effect::{Cloth, ClothShape, TriangleMesh};

/// A mesh's vertices are welded on a lattice with this many cells along its longest side.
const WELD_CELLS: f32 = 1e5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EdgeKind {
    /// Joins neighbours. Only these tear by themselves.
    Stretch,
    /// Crosses a square of a grid.
    Shear,
    /// Joins the particles on either side of a fold.
    Bend,
}

impl EdgeKind {
    pub fn stiffness(self, cloth: &Cloth) -> f32 {
        match self {
            Self::Stretch => cloth.stretch,
            Self::Shear => cloth.shear,
            Self::Bend => cloth.bend,
        }
    }
}

/// The optional kinds of edges that a cloth has. Those with no stiffness are left out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct EdgeKinds {
    shear: bool,
    bend: bool,
}

impl EdgeKinds {
    pub const ALL: Self = Self { shear: true, bend: true };

    pub fn of(cloth: &Cloth) -> Self {
        Self { shear: cloth.shear > 0.0, bend: cloth.bend > 0.0 }
    }

    pub fn contains(self, kind: EdgeKind) -> bool {
        match kind {
            EdgeKind::Stretch => true,
            EdgeKind::Shear => self.shear,
            EdgeKind::Bend => self.bend,
        }
    }
}

/// A distance constraint between two particles.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub slots: [u32; 2],
    pub kind: EdgeKind,
    /// Whether it runs along a grid's border, where it stands for half as much cloth.
    pub on_border: bool,
}

/// A vertex of a cloth's surface. The vertices on either side of a seam share a particle.
#[derive(Debug, Clone, Copy)]
pub struct Vertex {
    /// The particle that it moves with, as an index into the cloth's pool.
    pub particle: u32,
    /// Its texture coordinates.
    pub uv: Vec2,
    pub(crate) slot: u32,
}

/// A shape with edges of every kind. The fields are those of the same names in `Topology`.
#[derive(Default)]
pub(crate) struct Geometry {
    pub rest_positions: Vec<Vec3>,
    pub pool_indices: Vec<u32>,
    pub vertices: Vec<Option<Vertex>>,
    pub faces: Vec<[u32; 3]>,
    pub edges: Vec<Edge>,
}

/// The edges of a grid, each as its kind and the column and row of its ends, relative to a corner.
const GRID_STENCIL: [(EdgeKind, [(u32, u32); 2]); 6] = [
    (EdgeKind::Stretch, [(0, 0), (0, 1)]),
    (EdgeKind::Stretch, [(0, 0), (1, 0)]),
    (EdgeKind::Shear, [(0, 0), (1, 1)]),
    (EdgeKind::Shear, [(0, 1), (1, 0)]),
    (EdgeKind::Bend, [(0, 0), (0, 2)]),
    (EdgeKind::Bend, [(0, 0), (2, 0)]),
];

impl Geometry {
    pub fn new(shape: &ClothShape) -> Self {
        match shape {
            ClothShape::Grid(grid) => Self::grid(&shape.vertices(), grid.columns, grid.rows),
            ClothShape::Line(rope) => Self::grid(&shape.vertices(), 1, rope.count),
            ClothShape::Mesh(mesh) => Self::mesh(mesh),
            // A `Garment` has those of a character.
            ClothShape::Character(_) | ClothShape::Bones(_) => Self::default(),
        }
    }

    /// The slots of a grid come in sixteen blocks, each of every fourth column and row. No edge spans
    /// more than two, so the edges of a batch join one block to another, in long runs of consecutive slots.
    fn grid(positions: &[Vec3], columns: u32, rows: u32) -> Self {
        // How many of `count` lines are in the same block as `line`, and how many in earlier ones.
        let block_of = |line: u32, count: u32| {
            let before = |block: u32| count / 4 * block + block.min(count % 4);
            (before(line % 4 + 1) - before(line % 4), before(line % 4))
        };
        let slot_at = |i: u32, j: u32| {
            let ((width, columns_before), (height, rows_before)) =
                (block_of(i, columns), block_of(j, rows));
            columns_before * rows + rows_before * width + i / 4 * height + j / 4
        };
        let cells = |columns: u32, rows: u32| {
            (0..columns).flat_map(move |i| (0..rows).map(move |j| (i, j)))
        };
        let mut grid = Self {
            rest_positions: vec![Vec3::ZERO; positions.len()],
            pool_indices: vec![0; positions.len()],
            ..Self::default()
        };
        for (particle, (i, j)) in (0..).zip(cells(columns, rows)) {
            let slot = slot_at(i, j);
            grid.rest_positions[slot as usize] = positions[particle as usize];
            grid.pool_indices[slot as usize] = particle;
            let uv =
                Vec2::new(i as f32 / (columns - 1).max(1) as f32, j as f32 / (rows - 1) as f32);
            grid.vertices.push(Some(Vertex { particle, uv, slot }));
        }
        for (i, j) in cells(columns - 1, rows - 1) {
            let (corner, right) = (i * rows + j, (i + 1) * rows + j);
            grid.faces.extend([[corner, corner + 1, right], [right, corner + 1, right + 1]]);
        }

        // Every second edge along a line is listed first, and then the rest. Greedy colouring then
        // puts each half in a batch of long runs.
        for (kind, ends) in GRID_STENCIL {
            let [(_, first_row), (width, second_row)] = ends;
            let height = first_row.max(second_row);
            for parity in 0..2 {
                for (i, j) in cells(columns.saturating_sub(width), rows.saturating_sub(height)) {
                    let along_line = i.checked_div(width).unwrap_or_else(|| j / height);
                    if along_line % 2 != parity {
                        continue;
                    }
                    let on_border = (width == 0 && columns > 1 && i % (columns - 1) == 0)
                        || (height == 0 && j % (rows - 1) == 0);
                    let slots = ends.map(|(di, dj)| slot_at(i + di, j + dj));
                    grid.edges.push(Edge { slots, kind, on_border });
                }
            }
        }
        grid
    }

    /// Welds the vertices that coincide, and drops the triangles that are repeated or collapsed.
    pub fn mesh(mesh: &TriangleMesh) -> Self {
        let data = mesh.data();
        let min = data.positions.iter().copied().fold(Vec3::MAX, Vec3::min);
        let max = data.positions.iter().copied().fold(Vec3::MIN, Vec3::max);
        let cells_per_unit = WELD_CELLS / (max - min).max_element();
        let cell_of = |vertex: u32| {
            ((data.positions[vertex as usize] - min) * cells_per_unit).round().as_ivec3()
        };

        let mut welded = Self { vertices: vec![None; data.positions.len()], ..Self::default() };
        let mut slots_by_cell = HashMap::new();
        let mut seen_faces = HashSet::new();
        // For each edge, the corner across from it in each of its faces.
        let mut opposites: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for face in mesh.faces() {
            let [a, b, c] = face.map(cell_of);
            if a == b || b == c || c == a {
                continue;
            }
            let mut corners =
                face.map(|vertex| welded.weld(mesh, vertex, cell_of(vertex), &mut slots_by_cell));
            corners.sort_unstable();
            let [a, b, c] = corners;
            if a != b && b != c && seen_faces.insert(corners) {
                welded.faces.push(face);
                for (edge, opposite) in [([a, b], c), ([a, c], b), ([b, c], a)] {
                    opposites.entry(edge).or_default().push(opposite);
                }
            }
        }
        welded.pool_indices = (0..welded.rest_positions.len() as u32).collect();
        for &slots in opposites.keys() {
            welded.edges.push(Edge { slots, kind: EdgeKind::Stretch, on_border: false });
        }
        for corners in opposites.values() {
            if let [a, b] = corners[..] {
                welded.edges.push(Edge { slots: [a, b], kind: EdgeKind::Bend, on_border: false });
            }
        }
        welded
    }

    /// Returns the slot of a mesh's vertex, and adds a particle if there is none near its cell.
    fn weld(
        &mut self,
        mesh: &TriangleMesh,
        vertex: u32,
        cell: IVec3,
        slots_by_cell: &mut HashMap<IVec3, u32>,
    ) -> u32 {
        let (data, vertex) = (mesh.data(), vertex as usize);
        if let Some(known) = self.vertices[vertex] {
            return known.slot;
        }
        // A seam's copies of a vertex may differ by rounding, and so fall in adjacent cells.
        let mut adjacent = (0..27).map(|n| cell + IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
        let slot = match adjacent.find_map(|near| slots_by_cell.get(&near).copied()) {
            Some(slot) => slot,
            None => {
                let slot = self.rest_positions.len() as u32;
                self.rest_positions.push(data.positions[vertex]);
                slots_by_cell.insert(cell, slot);
                slot
            }
        };
        let uv = data.uvs.get(vertex).copied().unwrap_or_default();
        self.vertices[vertex] = Some(Vertex { particle: slot, uv, slot });
        slot
    }
}
