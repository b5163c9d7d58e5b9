//! Cloth and colliders from Bevy meshes.

use bevy::{
    mesh::{PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};
use motes_core::effect::{
    Cloth, ClothShape, ColliderShape, MeshData, ParticleCollider, TriangleMesh,
};
use motes_ecs::AwaitsAsset;

use super::changed_assets::ChangedAssets;

/// On a `Cloth`, a `ParticleCollider` or an `Emitter`: replaces its shape with this mesh, once that
/// has loaded and whenever it changes. On a `ParticleEffect`, it is the mesh of each emitter whose
/// shape is `Model`. The mesh must keep `RenderAssetUsages::MAIN_WORLD`, as it does by default.
#[derive(Component, Debug, Clone, Reflect)]
#[reflect(Component)]
#[require(AwaitsAsset)]
pub struct ShapeMesh(pub Handle<Mesh>);

/// Gives each cloth and collider its [`ShapeMesh`], when that has loaded or changed.
pub(crate) fn apply(
    mut shaped: Query<(
        Entity,
        Ref<ShapeMesh>,
        Has<AwaitsAsset>,
        Option<&mut Cloth>,
        Option<&mut ParticleCollider>,
    )>,
    meshes: Res<Assets<Mesh>>,
    mut changes: ChangedAssets<Mesh>,
    mut commands: Commands,
) {
    let changed = changes.read();
    for (entity, handle, waiting, cloth, collider) in &mut shaped {
        let stale = waiting || handle.is_changed() || changed.contains(&handle.0.id());
        let Some(mesh) = meshes.get(&handle.0).filter(|_| stale) else { continue };
        if let Some(mut cloth) = cloth {
            cloth.shape = ClothShape::Mesh(triangles(mesh));
        }
        if let Some(mut collider) = collider {
            collider.shape = ColliderShape::Mesh(triangles(mesh));
        }
        commands.entity(entity).try_remove::<AwaitsAsset>();
    }
}

/// A mesh's triangles. One that cannot be read has none, which the shape's own check reports.
pub(crate) fn triangles(mesh: &Mesh) -> TriangleMesh {
    read(mesh).unwrap_or_default().into()
}

fn read(mesh: &Mesh) -> Option<MeshData> {
    let positions: Vec<Vec3> = mesh
        .try_attribute(Mesh::ATTRIBUTE_POSITION)
        .ok()?
        .as_float3()?
        .iter()
        .map(|&at| at.into())
        .collect();
    let listed: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|index| index as u32).collect(),
        Err(_) => (0..positions.len() as u32).collect(),
    };
    let indices = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => listed,
        PrimitiveTopology::TriangleStrip => {
            let faces = listed.windows(3).enumerate();
            faces.flat_map(|(nth, face)| [face[nth % 2], face[1 - nth % 2], face[2]]).collect()
        }
        _ => return None,
    };
    let uvs = match mesh.try_attribute(Mesh::ATTRIBUTE_UV_0) {
        Ok(VertexAttributeValues::Float32x2(uvs)) => uvs.iter().map(|&uv| uv.into()).collect(),
        _ => Vec::new(),
    };
    let colors = match mesh.try_attribute(Mesh::ATTRIBUTE_COLOR) {
        Ok(VertexAttributeValues::Float32x4(colors)) => {
            colors.iter().map(|&color| LinearRgba::from_f32_array(color).into()).collect()
        }
        _ => Vec::new(),
    };
    Some(MeshData { positions, indices, uvs, colors })
}
