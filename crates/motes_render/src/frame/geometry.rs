//! Finds the vertices that each instance of a look draws.

use std::ops::Range;

use bevy::render::{
    mesh::{RenderMesh, RenderMeshBufferInfo, allocator::MeshAllocator},
    render_asset::RenderAssets,
    render_phase::TrackedRenderPass,
    render_resource::{Buffer, IndexFormat},
};

use crate::appearance::key::LookKey;

/// A quad, or a mesh in Bevy's shared buffers.
pub(crate) struct Geometry<'a> {
    /// A quad has none, since the shader makes its corners from their indices.
    vertex_buffer: Option<&'a Buffer>,
    pub vertices: Range<u32>,
    pub indices: Option<(Range<u32>, &'a Buffer, IndexFormat)>,
}

impl<'a> Geometry<'a> {
    /// `None` while the look's mesh is not on the GPU.
    pub fn of(
        look: &LookKey,
        meshes: &RenderAssets<RenderMesh>,
        allocator: &'a MeshAllocator,
    ) -> Option<Self> {
        let Some(mesh) = look.mesh else {
            return Some(Self { vertex_buffer: None, vertices: 0..4, indices: None });
        };
        let vertices = allocator.mesh_vertex_slice(&mesh)?;
        let indices = match meshes.get(mesh)?.buffer_info {
            RenderMeshBufferInfo::Indexed { count, index_format } => {
                let slice = allocator.mesh_index_slice(&mesh)?;
                Some((slice.range.start..slice.range.start + count, slice.buffer, index_format))
            }
            RenderMeshBufferInfo::NonIndexed => None,
        };
        Some(Self { vertex_buffer: Some(vertices.buffer), vertices: vertices.range, indices })
    }

    /// Binds a mesh's indices, and its vertices as vertex buffer `index`.
    pub fn bind(&self, pass: &mut TrackedRenderPass<'a>, index: usize) {
        if let Some(vertices) = self.vertex_buffer {
            pass.set_vertex_buffer(index, vertices.slice(..));
        }
        if let Some((_, buffer, format)) = self.indices {
            pass.set_index_buffer(buffer.slice(..), format);
        }
    }
}
