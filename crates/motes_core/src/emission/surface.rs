//! Samples the surface of a mesh.

use bevy_math::Vec3;

use crate::effect::TriangleMesh;

/// For each of some triangles, its area and that of all before it.
#[derive(Debug, Clone, Default)]
pub(super) struct Areas(Vec<f64>);

/// A triangle's index, and the weights of its corners.
pub(super) struct SurfacePoint {
    pub face: usize,
    pub weights: [f32; 3],
}

impl Areas {
    pub fn new(each: impl Iterator<Item = f32>) -> Self {
        let sums = each.scan(0.0, |sum, area| {
            *sum += f64::from(area);
            Some(*sum)
        });
        Self(sums.collect())
    }

    /// Each sum, as a part of the whole.
    pub fn fractions(&self) -> impl Iterator<Item = f32> {
        let whole = self.0.last().map_or(1.0, |area| area.max(f64::MIN_POSITIVE));
        self.0.iter().map(move |area| (area / whole) as f32)
    }

    /// Any point of the surface, each as likely. `unit` gives three draws.
    pub fn pick(&self, unit: impl Fn(u32) -> f32) -> SurfacePoint {
        let pick = f64::from(unit(0)) * self.0.last().unwrap_or(&0.0);
        let face = self.0.partition_point(|&area| area <= pick).min(self.0.len().saturating_sub(1));
        // A point of the parallelogram that falls in its far half is folded into the near one.
        let (u, v) = (unit(1), unit(2));
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        SurfacePoint { face, weights: [1.0 - u - v, u, v] }
    }
}

/// A mesh's triangles, ready to be picked in proportion to their area.
#[derive(Debug, Clone, Default)]
pub(super) struct Surface {
    corners: Vec<[Vec3; 3]>,
    areas: Areas,
}

impl Surface {
    /// The mesh must be valid.
    pub fn of(mesh: &TriangleMesh) -> Self {
        let corners: Vec<_> = mesh.corners().collect();
        Self {
            areas: Areas::new(corners.iter().map(|[a, b, c]| (b - a).cross(c - a).length())),
            corners,
        }
    }

    /// Each triangle, with the part of the whole area that is in it and all before it.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.corners.iter().copied().zip(self.areas.fractions())
    }

    /// A point, and the direction out of the front of its triangle. `unit` gives three draws.
    pub fn sample(&self, unit: impl Fn(u32) -> f32) -> (Vec3, Vec3) {
        let SurfacePoint { face, weights: [_, u, v] } = self.areas.pick(unit);
        let [a, b, c] = self.corners.get(face).copied().unwrap_or_default();
        (a + (b - a) * u + (c - a) * v, (b - a).cross(c - a).normalize_or(Vec3::Y))
    }
}
