//! Reads some of a scene's meshes as one, with the joints that move them.

use std::ops::Range;

use bevy::{math::Affine3A, prelude::*};
use bevy_mesh::{Mesh, VertexAttributeValues};
use motes_core::skinning::{Influences, RiggedMesh, RiggedVertex};
use motes_ecs::Joint;

use crate::{
    read,
    scenes::{Missing, Scenes, Source},
};

/// A joint, in a form that serves every instance of a model.
#[derive(Debug, Clone, Copy)]
pub(crate) struct JointRef {
    /// An index into the instance's sources.
    source: usize,
    /// Its place in that mesh's skin. A rigid mesh is its own joint.
    in_skin: Option<usize>,
    pub inverse_bind: Affine3A,
}

impl JointRef {
    pub fn find(&self, sources: &[Source], scenes: &Scenes) -> Joint {
        let mesh = sources[self.source].entity;
        let joint = self.in_skin.and_then(|index| scenes.joints(mesh)?.get(index).copied());
        Joint { entity: joint.unwrap_or(mesh), inverse_bind: self.inverse_bind }
    }
}

pub(crate) struct RigReader<'a, 'w, 's> {
    scenes: &'a Scenes<'w, 's>,
    sources: &'a [Source],
    pub mesh: RiggedMesh,
    /// Those that some vertex has, each once.
    pub joints: Vec<JointRef>,
    found: Vec<Joint>,
}

impl<'a, 'w, 's> RigReader<'a, 'w, 's> {
    pub fn new(scenes: &'a Scenes<'w, 's>, sources: &'a [Source]) -> Self {
        Self { scenes, sources, mesh: default(), joints: Vec::new(), found: Vec::new() }
    }

    /// The index of a joint, which is added if it is new.
    pub fn joint(&mut self, source: usize, in_skin: Option<usize>, inverse_bind: Affine3A) -> u16 {
        let reference = JointRef { source, in_skin, inverse_bind };
        let joint = reference.find(self.sources, self.scenes);
        let index = self.found.iter().position(|it| *it == joint).unwrap_or_else(|| {
            self.found.push(joint);
            self.joints.push(reference);
            self.found.len() - 1
        });
        index.min(u16::MAX.into()) as u16
    }

    /// Adds the source with this index, and returns the indices of its vertices. `rest` takes it to the rest pose, if it is rigid.
    pub fn add(&mut self, index: usize, rest: Affine3A) -> Result<Range<usize>, Missing> {
        let source = self.sources[index];
        let (mesh, skin) = (self.scenes.mesh(source)?, self.scenes.skin(source.entity)?);
        let unreadable = || {
            Missing::Wrong(format!(
                "`{}` cannot be read: {}",
                self.scenes.name(source.entity),
                read::UNREADABLE
            ))
        };
        let mut data = read::triangles(mesh)
            .filter(|it| it.positions.iter().all(|at| at.is_finite()))
            .ok_or_else(unreadable)?;
        let influences = match skin.as_deref().and_then(|skin| self.influences(index, mesh, skin)) {
            Some(influences) => influences,
            None => vec![
                Influences::rigid(self.joint(index, None, rest.inverse()));
                data.positions.len()
            ],
        };
        let rest = if skin.is_some() { Affine3A::IDENTITY } else { rest };
        data.positions.truncate(influences.len());

        let first = self.mesh.vertices.len();
        let mut normals = read::vectors(mesh, Mesh::ATTRIBUTE_NORMAL);
        let faces = data
            .indices
            .as_chunks::<3>()
            .0
            .iter()
            .filter(|face| face.iter().all(|&it| (it as usize) < data.positions.len()));
        if normals.len() < data.positions.len() {
            normals = vec![Vec3::ZERO; data.positions.len()];
            for face in faces.clone() {
                let [a, b, c] = face.map(|it| data.positions[it as usize]);
                face.iter().for_each(|&it| normals[it as usize] += (b - a).cross(c - a));
            }
        }
        self.mesh.faces.extend(faces.map(|face| face.map(|it| it + first as u32)));
        self.mesh.vertices.extend(data.positions.iter().zip(influences).enumerate().map(
            |(nth, (&position, influences))| RiggedVertex {
                position: rest.transform_point3(position),
                normal: rest.transform_vector3(normals[nth]).normalize_or_zero(),
                uv: data.uvs.get(nth).copied().unwrap_or_default(),
                color: data.colors.get(nth).map(|&it| it.into()).unwrap_or_default(),
                influences,
            },
        ));
        Ok(first..self.mesh.vertices.len())
    }

    fn influences(
        &mut self,
        source: usize,
        mesh: &Mesh,
        skin: &[(Entity, Affine3A)],
    ) -> Option<Vec<Influences>> {
        let Ok(VertexAttributeValues::Uint16x4(indices)) =
            mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
        else {
            return None;
        };
        let mut known = vec![None; Some(skin.len()).filter(|&count| count > 0)?];
        let each = indices.iter().zip(read::quadruples(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT)).map(
            |(indices, weights)| {
                let usable = |nth: usize| {
                    usize::from(indices[nth]) < skin.len()
                        && weights[nth] > 0.0
                        && weights[nth].is_finite()
                };
                let mut pairs = [0, 1, 2, 3].map(|nth| {
                    if usable(nth) { (usize::from(indices[nth]), weights[nth]) } else { (0, 0.0) }
                });
                pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
                pairs[0].1 = pairs[0].1.max(1e-9);
                let total: f32 = pairs.iter().map(|it| it.1).sum();
                let joints =
                    pairs.map(|(index, weight)| if weight > 0.0 { index } else { pairs[0].0 });
                let joints = joints.map(|index| {
                    *known[index]
                        .get_or_insert_with(|| self.joint(source, Some(index), skin[index].1))
                });
                Influences { joints, weights: pairs.map(|it| it.1 / total) }
            },
        );
        Some(each.collect())
    }
}
