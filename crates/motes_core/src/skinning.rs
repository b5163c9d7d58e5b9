//! Meshes that joints move, by linear blend skinning. A rigid mesh is one with a single joint.

use bevy_math::{Affine3A, Vec2, Vec3};

use crate::particles::Rgba8;

/// A mesh at rest.
#[derive(Debug, Clone, Default)]
pub struct RiggedMesh {
    /// Its vertices, which are all finite.
    pub vertices: Vec<RiggedVertex>,
    /// Three indices into those for each triangle.
    pub faces: Vec<[u32; 3]>,
    /// What its morph targets add, in order of vertex.
    pub morphs: Vec<MorphOffset>,
}

/// A vertex at rest.
#[derive(Debug, Clone, Copy, Default)]
#[allow(missing_docs, reason = "they are a mesh's usual attributes")]
pub struct RiggedVertex {
    pub position: Vec3,
    /// It is zero if the mesh has none.
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Rgba8,
    pub influences: Influences,
}

/// What one morph target adds to one vertex.
#[derive(Debug, Clone, Copy)]
pub struct MorphOffset {
    /// The vertex's index.
    pub vertex: u32,
    /// The index of the target's weight.
    pub target: u32,
    /// At a weight of 1.
    pub offset: Vec3,
}

/// The joints that move a vertex.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Influences {
    /// Their indices.
    pub joints: [u16; 4],
    /// These add up to 1, and the greatest comes first.
    pub weights: [f32; 4],
}

impl Influences {
    /// All from one joint.
    pub fn rigid(joint: u16) -> Self {
        Self { joints: [joint; 4], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// The map from rest, given that of each joint.
    #[inline]
    pub fn blend(&self, joints: &[Affine3A]) -> Affine3A {
        let first = joints[usize::from(self.joints[0])];
        if self.weights[1] == 0.0 {
            return first;
        }
        let mut sum = Affine3A {
            matrix3: first.matrix3 * self.weights[0],
            translation: first.translation * self.weights[0],
        };
        for nth in 1..4 {
            let joint = &joints[usize::from(self.joints[nth])];
            sum.matrix3 += joint.matrix3 * self.weights[nth];
            sum.translation += joint.translation * self.weights[nth];
        }
        sum
    }
}

impl RiggedMesh {
    /// Twice the area of a face, along its normal.
    pub fn area_normal(&self, face: [u32; 3]) -> Vec3 {
        let [a, b, c] = face.map(|index| self.vertices[index as usize].position);
        (b - a).cross(c - a)
    }
}

/// The even scale that changes volumes as much as a map does.
pub fn mean_scale(map: &Affine3A) -> f32 {
    libm::cbrtf(map.matrix3.determinant().abs())
}
