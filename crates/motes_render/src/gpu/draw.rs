//! The draw calls. A lookup that fails skips the draw.

use bevy::{
    ecs::{
        query::ROQueryItem,
        system::{
            SystemParamItem,
            lifetimeless::{Read, SRes},
        },
    },
    pbr::{SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup},
    render::{
        mesh::{RenderMesh, RenderMeshBufferInfo, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_phase::*,
        view::ViewUniformOffset,
    },
    sprite_render::SetMesh2dViewBindGroup,
};

use super::{frame::Frame, pack::Instance, queue::Draws, upload::Uploads};

pub(super) type Draw2d = (SetItemPipeline, SetMesh2dViewBindGroup<0>, DrawParticles<1>);

pub(super) type Draw3d = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    DrawParticles<2>,
);

pub(super) type DrawDepth = (SetItemPipeline, SetDepthView, DrawParticles<1>);

pub(super) struct SetDepthView;

impl<P: PhaseItem> RenderCommand<P> for SetDepthView {
    type Param = SRes<Uploads>;
    type ViewQuery = Read<ViewUniformOffset>;
    type ItemQuery = ();

    fn render<'w>(
        _: &P,
        view: ROQueryItem<'w, '_, Self::ViewQuery>,
        _: Option<()>,
        uploads: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Some(group) = &uploads.into_inner().depth_view else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(0, group, &[view.offset]);
        RenderCommandResult::Success
    }
}

/// Binds the look to `GROUP`, and draws.
pub(super) struct DrawParticles<const GROUP: usize>;

impl<P: PhaseItem, const GROUP: usize> RenderCommand<P> for DrawParticles<GROUP> {
    type Param = (
        SRes<Frame>,
        SRes<Draws>,
        SRes<Uploads>,
        SRes<RenderAssets<RenderMesh>>,
        SRes<MeshAllocator>,
    );
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _: (),
        _: Option<()>,
        (frame, draws, uploads, meshes, allocator): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let (uploads, allocator) = (uploads.into_inner(), allocator.into_inner());
        let mut draw = || {
            let (look, ranges) = draws.of(item)?;
            let instances = uploads.instances.as_ref()?;
            pass.set_bind_group(GROUP, uploads.looks.get(look)?.as_ref()?, &[]);

            let (mut vertices, mut indices) = (0..4, None);
            if let Some(mesh) = frame.looks[look].mesh {
                let slice = allocator.mesh_vertex_slice(&mesh)?;
                pass.set_vertex_buffer(1, slice.buffer.slice(..));
                vertices = slice.range;
                if let RenderMeshBufferInfo::Indexed { count, index_format } =
                    meshes.get(mesh)?.buffer_info
                {
                    let slice = allocator.mesh_index_slice(&mesh)?;
                    pass.set_index_buffer(slice.buffer.slice(..), index_format);
                    indices = Some(slice.range.start..slice.range.start + count);
                }
            }

            // WebGL2 has no first instance, so each call binds its own part of the buffer.
            let offset = |index: u32| u64::from(index) * size_of::<Instance>() as u64;
            let program = frame.looks[look].program;
            // A ribbon has a piece from each point to the next.
            let (each, spare) = (program.slots(), u32::from(program.is_ribbon()));
            for range in ranges.iter().filter(|range| range.len() as u32 > spare * each) {
                for slot in 0..=spare {
                    let bytes = offset(range.start + slot * each)..offset(range.end);
                    pass.set_vertex_buffer(slot as usize, instances.slice(bytes));
                }
                let all = 0..range.len() as u32 / each - spare;
                match &indices {
                    Some(indices) => pass.draw_indexed(indices.clone(), vertices.start as i32, all),
                    None => pass.draw(vertices.clone(), all),
                }
            }
            Some(RenderCommandResult::Success)
        };
        draw().unwrap_or(RenderCommandResult::Skip)
    }
}
