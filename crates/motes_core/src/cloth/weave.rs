//! Turns a cloth's shape into particles, springs and triangles.
//!
//! Particles are numbered here by *slot*, their place in the solver's arrays. A grid is cut into
//! four, by whether a particle's column and row are even or odd, so that springs in both directions
//! join long runs of consecutive slots.

use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_math::{Vec2, Vec3};

use crate::effect::{Cloth, ClothGrid, ClothShape, TriangleMesh};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Stretch,
    Shear,
    Bend,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Thread {
    pub ends: [u32; 2],
    pub kind: Kind,
    /// Whether it runs along a grid's edge, where it stands for half as much cloth.
    pub on_border: bool,
}

/// A vertex of a cloth's surface.
#[derive(Debug, Clone, Copy)]
pub struct Vertex {
    /// The particle that it moves with, as an index into the cloth's pool.
    pub particle: u32,
    /// Its texture coordinates.
    pub uv: Vec2,
    pub(super) slot: u32,
}

#[derive(Debug, Default)]
pub(super) struct Weave {
    /// For each slot, its place at rest in the cloth's frame.
    pub rest: Vec<Vec3>,
    /// For each slot, its index in the pool.
    pub particles: Vec<u32>,
    /// `None` for a mesh's vertex that no usable triangle has.
    pub vertices: Vec<Option<Vertex>>,
    /// Each as three vertices.
    pub faces: Vec<[u32; 3]>,
    pub threads: Vec<Thread>,
}

impl Weave {
    pub fn new(cloth: &Cloth) -> Self {
        let places = cloth.shape.vertices();
        let mut weave = match &cloth.shape {
            ClothShape::Grid(ClothGrid { columns, rows, .. }) => {
                Self::grid(&places, *columns, *rows)
            }
            ClothShape::Line(rope) => Self::grid(&places, 1, rope.count),
            ClothShape::Mesh(mesh) => Self::mesh(mesh),
        };
        weave.threads.retain(|thread| thread.kind.stiffness(cloth) > 0.0);
        weave
    }

    /// A face's slots.
    pub fn corners(&self, face: [u32; 3]) -> [u32; 3] {
        face.map(|vertex| self.vertices[vertex as usize].map_or(0, |vertex| vertex.slot))
    }

    fn grid(places: &[Vec3], columns: u32, rows: u32) -> Self {
        let slot = |i: u32, j: u32| {
            let (wide, tall) = ((columns + 1 - i % 2) / 2, (rows + 1 - j % 2) / 2);
            let first = i % 2 * columns.div_ceil(2) * rows + j % 2 * wide * rows.div_ceil(2);
            first + i / 2 * tall + j / 2
        };
        let cells = |columns: u32, rows: u32| {
            (0..columns).flat_map(move |i| (0..rows).map(move |j| (i, j)))
        };
        let mut weave =
            Self { rest: places.to_vec(), particles: vec![0; places.len()], ..Self::default() };
        for (particle, (i, j)) in (0..).zip(cells(columns, rows)) {
            let slot = slot(i, j);
            (weave.rest[slot as usize], weave.particles[slot as usize]) =
                (places[particle as usize], particle);
            let uv =
                Vec2::new(i as f32 / (columns - 1).max(1) as f32, j as f32 / (rows - 1) as f32);
            weave.vertices.push(Some(Vertex { particle, uv, slot }));
        }
        for (i, j) in cells(columns - 1, rows - 1) {
            let (corner, right) = (i * rows + j, (i + 1) * rows + j);
            weave.faces.extend([[corner, corner + 1, right], [right, corner + 1, right + 1]]);
        }

        // Each kind of spring is its two ends' offsets from a corner. Listing alternate ones
        // together lets them fall into batches of long runs.
        use Kind::*;
        let kinds = [
            (Stretch, [(0, 0), (0, 1)]),
            (Stretch, [(0, 0), (1, 0)]),
            (Shear, [(0, 0), (1, 1)]),
            (Shear, [(0, 1), (1, 0)]),
            (Bend, [(0, 0), (0, 2)]),
            (Bend, [(0, 0), (2, 0)]),
        ];
        for (kind, ends) in kinds {
            let (wide, tall) = (ends[1].0, ends[0].1.max(ends[1].1));
            for parity in 0..2 {
                let corners = cells(columns.saturating_sub(wide), rows.saturating_sub(tall));
                for (i, j) in corners
                    .filter(|(i, j)| i.checked_div(wide).unwrap_or_else(|| j / tall) % 2 == parity)
                {
                    let on_border = (wide == 0 && columns > 1 && i % (columns - 1) == 0)
                        || (tall == 0 && j % (rows - 1) == 0);
                    weave.threads.push(Thread {
                        ends: ends.map(|(di, dj)| slot(i + di, j + dj)),
                        kind,
                        on_border,
                    });
                }
            }
        }
        weave
    }

    fn mesh(mesh: &TriangleMesh) -> Self {
        let data = mesh.data();
        let (min, max) = data
            .positions
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let fineness = 1e5 / (max - min).max_element();
        let cell =
            |vertex: u32| ((data.positions[vertex as usize] - min) * fineness).round().as_ivec3();

        let mut weave = Self { vertices: vec![None; data.positions.len()], ..Self::default() };
        let (mut slots, mut seen) = (HashMap::new(), HashSet::new());
        // For each edge, the corners across from it.
        let mut edges: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for face in mesh.faces() {
            let cells = face.map(cell);
            if (0..3).any(|corner| cells[corner] == cells[(corner + 1) % 3]) {
                continue;
            }
            let mut corners = face.map(|vertex| {
                // A seam's copies of a vertex may differ by rounding, and so fall in the next cell.
                let around = (0..27)
                    .map(|n| cell(vertex) + bevy_math::IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
                let known = weave.vertices[vertex as usize].map(|vertex| vertex.slot);
                let slot =
                    known.or_else(|| around.into_iter().find_map(|near| slots.get(&near).copied()));
                let slot = slot.unwrap_or_else(|| {
                    weave.rest.push(data.positions[vertex as usize]);
                    *slots.entry(cell(vertex)).or_insert(weave.rest.len() as u32 - 1)
                });
                let uv = data.uvs.get(vertex as usize).copied().unwrap_or_default();
                weave.vertices[vertex as usize] = Some(Vertex { particle: slot, uv, slot });
                slot
            });
            corners.sort_unstable();
            let [a, b, c] = corners;
            if a != b && b != c && seen.insert(corners) {
                weave.faces.push(face);
                for (edge, across) in [([a, b], c), ([a, c], b), ([b, c], a)] {
                    edges.entry(edge).or_default().push(across);
                }
            }
        }
        weave.particles = (0..weave.rest.len() as u32).collect();
        let thread = |kind| move |ends| Thread { ends, kind, on_border: false };
        weave.threads.extend(edges.keys().copied().map(thread(Kind::Stretch)));
        let folds = edges.values().filter_map(|across| <[u32; 2]>::try_from(&across[..]).ok());
        weave.threads.extend(folds.map(thread(Kind::Bend)));
        weave
    }
}

impl Kind {
    pub fn stiffness(self, cloth: &Cloth) -> f32 {
        match self {
            Self::Stretch => cloth.stretch,
            Self::Shear => cloth.shear,
            Self::Bend => cloth.bend,
        }
    }
}
