//! Samples the surface of a mesh.

use bevy_math::Vec3;

use crate::effect::TriangleMesh;

/// A mesh's triangles, ready to be picked in proportion to their area.
#[derive(Debug, Clone, Default)]
pub(super) struct Surface {
    corners: Vec<[Vec3; 3]>,
    /// The area of each triangle and all before it.
    areas: Vec<f64>,
}

impl Surface {
    /// The mesh must be valid.
    pub fn of(mesh: &TriangleMesh) -> Self {
        let corner = |index: u32| mesh.data().positions[index as usize];
        let corners: Vec<[Vec3; 3]> = mesh.faces().map(|face| face.map(corner)).collect();
        let areas = corners.iter().scan(0.0, |sum, [a, b, c]| {
            *sum += f64::from((b - a).cross(c - a).length());
            Some(*sum)
        });
        Self { areas: areas.collect(), corners }
    }

    /// Each triangle, with the part of the whole area that is in it and all before it.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        let whole = self.areas.last().map_or(1.0, |area| area.max(f64::MIN_POSITIVE));
        self.corners
            .iter()
            .zip(&self.areas)
            .map(move |(corners, area)| (*corners, (area / whole) as f32))
    }

    /// A point, and the direction out of the front of its triangle. `unit` gives three draws.
    pub fn sample(&self, unit: impl Fn(u32) -> f32) -> (Vec3, Vec3) {
        let pick = f64::from(unit(0)) * self.areas.last().unwrap_or(&0.0);
        let index = self.areas.partition_point(|&area| area <= pick);
        let [a, b, c] = self.corners.get(index).copied().unwrap_or_default();
        // A point of the parallelogram that falls in its far half is folded into the near one.
        let (u, v) = (unit(1), unit(2));
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + (b - a) * u + (c - a) * v, (b - a).cross(c - a).normalize_or(Vec3::Y))
    }
}
