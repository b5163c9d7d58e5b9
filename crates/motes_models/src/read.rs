//! Reads the attributes of a mesh.

use bevy::prelude::*;
use bevy_mesh::{Mesh, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use motes_core::effect::MeshData;

/// Why a mesh gives no triangles.
pub(crate) const UNREADABLE: &str =
    "it is not made of triangles, or lacks `RenderAssetUsages::MAIN_WORLD`";

/// An attribute of three numbers. It is empty if the mesh has none.
pub(crate) fn vectors(mesh: &Mesh, attribute: MeshVertexAttribute) -> Vec<Vec3> {
    let values = mesh.try_attribute(attribute).ok().and_then(VertexAttributeValues::as_float3);
    values.unwrap_or_default().iter().map(|&it| it.into()).collect()
}

/// Likewise one of four.
pub(crate) fn quadruples(mesh: &Mesh, attribute: MeshVertexAttribute) -> &[[f32; 4]] {
    match mesh.try_attribute(attribute) {
        Ok(VertexAttributeValues::Float32x4(values)) => values,
        _ => &[],
    }
}

/// Its whole triangles whose corners it has. `None` if it is [`UNREADABLE`].
pub(crate) fn triangles(mesh: &Mesh) -> Option<MeshData> {
    let positions = vectors(mesh, Mesh::ATTRIBUTE_POSITION);
    let listed: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|index| index as u32).collect(),
        Err(_) => (0..positions.len() as u32).collect(),
    };
    let mut faces: Vec<[u32; 3]> = match mesh.primitive_topology() {
        _ if positions.is_empty() => return None,
        PrimitiveTopology::TriangleList => listed.as_chunks().0.into(),
        PrimitiveTopology::TriangleStrip => listed
            .windows(3)
            .enumerate()
            .map(|(nth, face)| [face[nth % 2], face[1 - nth % 2], face[2]])
            .collect(),
        _ => return None,
    };
    faces.retain(|face| face.iter().all(|&index| (index as usize) < positions.len()));
    let uvs = match mesh.try_attribute(Mesh::ATTRIBUTE_UV_0) {
        Ok(VertexAttributeValues::Float32x2(uvs)) => uvs.iter().map(|&uv| uv.into()).collect(),
        _ => Vec::new(),
    };
    let colors = quadruples(mesh, Mesh::ATTRIBUTE_COLOR)
        .iter()
        .map(|&it| LinearRgba::from_f32_array(it).into())
        .collect();
    Some(MeshData { positions, indices: faces.into_flattened(), uvs, colors })
}

/// The corners of each triangle.
pub(crate) fn corners(mesh: &MeshData) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.indices
        .as_chunks::<3>()
        .0
        .iter()
        .map(|face| face.map(|index| mesh.positions[index as usize]))
}
