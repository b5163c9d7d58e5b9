//! Samples the moving surface of a skinned, morphed or rigid model. Only the three corners of each birth's triangle
//! are skinned, so the cost goes with the births and not with the model.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use bevy_math::{Affine3A, Vec2, Vec3, Vec4};

use super::surface::{Areas, SurfacePoint};
use crate::{particles::Rgba8, picture::Picture, skinning::RiggedMesh};

/// A model's surface at rest, which its instances share.
#[derive(Debug)]
pub struct SkinnedSurface {
    id: u64,
    mesh: RiggedMesh,
    areas: Areas,
    /// For each vertex, and for one past the last, the index of its first morph offset.
    morph_starts: Vec<u32>,
    /// Its textures, each with the index of the face before which it ends. An empty one is white.
    textures: Vec<(u32, Picture)>,
}

/// That surface in one step.
#[derive(Debug, Clone)]
pub struct PosedSurface {
    /// At rest.
    pub surface: Arc<SkinnedSurface>,
    /// For each joint, the map from rest to the emitter's frame, at the start of the step and at its end.
    pub joints: Vec<[Affine3A; 2]>,
    /// Likewise the weight of each morph target.
    pub weights: Vec<[f32; 2]>,
}

/// Where a birth is on a surface.
pub(super) struct SurfaceSample {
    pub position: Vec3,
    pub normal: Vec3,
    /// How far that point moves in the whole step.
    pub shift: Vec3,
}

impl SkinnedSurface {
    /// `scales` has each joint's scale in the model, which weighs its faces' areas.
    pub fn new(mesh: RiggedMesh, scales: &[f32], textures: Vec<(u32, Picture)>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let areas = Areas::new(mesh.faces.iter().map(|&face| {
            let scale = scales[usize::from(mesh.vertices[face[0] as usize].influences.joints[0])];
            mesh.area_normal(face).length() * scale * scale
        }));
        let start_of = |vertex: u32| mesh.morphs.partition_point(|it| it.vertex < vertex) as u32;
        let morph_starts = (0..=mesh.vertices.len() as u32).map(start_of).collect();
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), mesh, areas, morph_starts, textures }
    }

    /// No other surface has had this.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The numbers of its faces and of its vertices.
    pub fn counts(&self) -> [u32; 2] {
        [self.mesh.faces.len() as u32, self.mesh.vertices.len() as u32]
    }

    /// Its textures, each with the index of the face before which it ends.
    pub fn textures(&self) -> &[(u32, Picture)] {
        &self.textures
    }

    /// For the GPU: a row for each face, four for each vertex, and one for each morph offset, as `skin.wgsl` reads them.
    pub fn rows(&self) -> Vec<[u32; 4]> {
        let row = |it: Vec3, last: u32| [it.x.to_bits(), it.y.to_bits(), it.z.to_bits(), last];
        let RiggedMesh { vertices, faces, morphs } = &self.mesh;
        let faces = faces
            .iter()
            .zip(self.areas.fractions())
            .map(|(&[a, b, c], area)| [a, b, c, area.to_bits()]);
        let vertices =
            vertices.iter().zip(self.morph_starts.windows(2)).flat_map(|(vertex, morphs)| {
                let ([a, b, c, d], [weights @ .., _]) =
                    (vertex.influences.joints.map(u32::from), vertex.influences.weights);
                [
                    row(vertex.position, morphs[0]),
                    row(vertex.normal, morphs[1]),
                    row(weights.into(), u32::from_le_bytes(vertex.color.0)),
                    [vertex.uv.x.to_bits(), vertex.uv.y.to_bits(), a | b << 16, c | d << 16],
                ]
            });
        faces.chain(vertices).chain(morphs.iter().map(|it| row(it.offset, it.target))).collect()
    }

    /// The colour at the point that some draws pick: that of its vertices, times its nearest texel.
    pub(crate) fn color(&self, unit: impl Fn(u32) -> f32) -> Rgba8 {
        let SurfacePoint { face, weights } = self.areas.pick(unit);
        let (mut color, mut uv) = (Vec4::ZERO, Vec2::ZERO);
        for (&index, weight) in self.mesh.faces[face].iter().zip(weights) {
            let vertex = &self.mesh.vertices[index as usize];
            color += Vec4::from(vertex.color.0.map(f32::from)) * weight;
            uv += vertex.uv * weight;
        }
        let color = Rgba8((color + 0.5).to_array().map(|channel| channel as u8));
        let texture = self.textures.iter().find(|(end, _)| face < *end as usize);
        let texel = texture.and_then(|(_, picture)| {
            let size = bevy_math::UVec2::from(picture.size());
            let at = ((uv - uv.floor()) * size.as_vec2())
                .as_uvec2()
                .min(size.saturating_sub(bevy_math::UVec2::ONE));
            picture.rgba().as_chunks().0.get((at.y * size.x + at.x) as usize)
        });
        texel.map_or(color, |&texel| color.times(Rgba8(texel)))
    }
}

impl PosedSurface {
    /// The point that some draws pick, when `share` of the step is left.
    pub(super) fn sample(&self, unit: impl Fn(u32) -> f32, share: f32) -> SurfaceSample {
        let SkinnedSurface { mesh, areas, morph_starts, .. } = &*self.surface;
        let SurfacePoint { face, weights } = areas.pick(unit);
        let (mut ends, mut normal) = ([Vec3::ZERO; 2], Vec3::ZERO);
        for (&index, corner_weight) in mesh.faces[face].iter().zip(weights) {
            let (vertex, starts) =
                (&mesh.vertices[index as usize], &morph_starts[index as usize..]);
            let mut rest = [vertex.position; 2];
            for morph in &mesh.morphs[starts[0] as usize..starts[1] as usize] {
                let weights = self.weights[morph.target as usize];
                rest = [rest[0] + morph.offset * weights[0], rest[1] + morph.offset * weights[1]];
            }
            for (&joint, weight) in vertex.influences.joints.iter().zip(vertex.influences.weights) {
                let ([from, to], weight) =
                    (&self.joints[usize::from(joint)], weight * corner_weight);
                ends[0] += from.transform_point3(rest[0]) * weight;
                ends[1] += to.transform_point3(rest[1]) * weight;
                normal += to.transform_vector3(vertex.normal) * weight;
            }
        }
        let shift = ends[1] - ends[0];
        SurfaceSample {
            position: ends[1] - shift * share,
            normal: normal.normalize_or(Vec3::Y),
            shift,
        }
    }
}
