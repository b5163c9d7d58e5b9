//! The connected pieces of a mesh.

use std::collections::HashMap;

use bevy_math::Vec3;

/// Faces that are joined by edges, and that all wind the same way.
pub(super) struct Piece {
    pub faces: Vec<[u32; 3]>,
    /// The corners that are on an edge with one face.
    pub border: Vec<u32>,
}

impl Piece {
    /// Those of some faces, whose corners have been welded.
    pub fn all(faces: &[[u32; 3]]) -> Vec<Self> {
        let sides = |[a, b, c]: [u32; 3]| [[a, b], [b, c], [c, a]];
        let undirected = |[a, b]: [u32; 2]| [a.min(b), a.max(b)];
        let mut by_edge = HashMap::<[u32; 2], Vec<usize>>::new();
        for (index, &face) in faces.iter().enumerate() {
            for side in sides(face) {
                by_edge.entry(undirected(side)).or_default().push(index);
            }
        }
        let (mut is_taken, mut pieces) = (vec![false; faces.len()], Vec::new());
        for first in 0..faces.len() {
            if std::mem::replace(&mut is_taken[first], true) {
                continue;
            }
            let (mut piece, mut next) = (Self { faces: vec![faces[first]], border: Vec::new() }, 0);
            while let Some(&face) = piece.faces.get(next) {
                next += 1;
                for side in sides(face) {
                    let neighbours = &by_edge[&undirected(side)];
                    if neighbours.len() == 1 {
                        piece.border.extend(side);
                    }
                    for &other in neighbours {
                        if !std::mem::replace(&mut is_taken[other], true) {
                            // Two faces that wind alike run along their edge in opposite directions.
                            let own @ [a, b, c] = faces[other];
                            piece.faces.push(if sides(own).contains(&side) {
                                [a, c, b]
                            } else {
                                own
                            });
                        }
                    }
                }
            }
            pieces.push(piece);
        }
        pieces
    }

    pub fn corners(&self) -> impl Iterator<Item = usize> + Clone {
        self.faces.as_flattened().iter().map(|&corner| corner as usize)
    }

    /// Each face's centre, and its area along its normal.
    pub fn facets(&self, positions: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
        let corners = self.faces.iter().map(|face| face.map(|corner| positions[corner as usize]));
        corners.map(|[a, b, c]| ((a + b + c) / 3.0, 0.5 * (b - a).cross(c - a)))
    }

    pub fn area(&self, positions: &[Vec3]) -> f32 {
        self.facets(positions).map(|(_, normal)| normal.length()).sum()
    }

    /// Whether it is closed and holds much, as a rock does and a thick cape does not. A ball's volume is 0.094 times
    /// its area to the power of 1.5.
    pub fn is_solid(&self, positions: &[Vec3]) -> bool {
        let volume =
            self.facets(positions).map(|(center, normal)| center.dot(normal) / 3.0).sum::<f32>();
        self.border.is_empty() && volume.abs() > 0.035 * libm::powf(self.area(positions), 1.5)
    }
}
