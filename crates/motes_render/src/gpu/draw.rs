//! The draw calls. A lookup that fails skips the draw.

use std::ops::Range;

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
        render_resource::{Buffer, IndexFormat},
        view::ViewUniformOffset,
    },
    sprite_render::SetMesh2dViewBindGroup,
};

use super::{
    frame::Frame,
    pack::Instance,
    queue::Draws,
    resident::{Call, Resident},
    upload::Uploads,
};
use crate::scene::key::{LookKey, Variant};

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

/// What each instance of a look draws: a quad, or a mesh.
pub(super) struct Outline<'a> {
    mesh: Option<&'a Buffer>,
    pub vertices: Range<u32>,
    pub indices: Option<(Range<u32>, &'a Buffer, IndexFormat)>,
}

impl<'a> Outline<'a> {
    pub fn of(
        look: &LookKey,
        meshes: &RenderAssets<RenderMesh>,
        allocator: &'a MeshAllocator,
    ) -> Option<Self> {
        let Some(mesh) = look.mesh else {
            return Some(Self { mesh: None, vertices: 0..4, indices: None });
        };
        let vertices = allocator.mesh_vertex_slice(&mesh)?;
        let indices = match meshes.get(mesh)?.buffer_info {
            RenderMeshBufferInfo::Indexed { count, index_format } => {
                let slice = allocator.mesh_index_slice(&mesh)?;
                Some((slice.range.start..slice.range.start + count, slice.buffer, index_format))
            }
            RenderMeshBufferInfo::NonIndexed => None,
        };
        Some(Self { mesh: Some(vertices.buffer), vertices: vertices.range, indices })
    }

    fn bind(&self, pass: &mut TrackedRenderPass<'a>) {
        if let Some(mesh) = self.mesh {
            pass.set_vertex_buffer(1, mesh.slice(..));
        }
        if let Some((_, buffer, format)) = self.indices {
            pass.set_index_buffer(buffer.slice(..), format);
        }
    }
}

/// Binds the instances from slot `first` on. A ribbon has a piece from each point to the next, so it
/// reads them twice.
fn bind_instances<'a>(
    pass: &mut TrackedRenderPass<'a>,
    instances: &'a Buffer,
    first: u32,
    program: &Variant,
) {
    for nth in 0..=u32::from(program.is_ribbon()) {
        let offset = u64::from(first + nth * program.slots()) * size_of::<Instance>() as u64;
        pass.set_vertex_buffer(nth as usize, instances.slice(offset..));
    }
}

/// Binds the look to `GROUP`, and draws.
pub(super) struct DrawParticles<const GROUP: usize>;

impl<P: PhaseItem, const GROUP: usize> RenderCommand<P> for DrawParticles<GROUP> {
    type Param = (
        (SRes<Frame>, SRes<Draws>),
        (SRes<Uploads>, SRes<Resident>),
        (SRes<RenderAssets<RenderMesh>>, SRes<MeshAllocator>),
    );
    type ViewQuery = ();
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        _: (),
        _: Option<()>,
        ((frame, draws), (uploads, resident), (meshes, allocator)): SystemParamItem<
            'w,
            '_,
            Self::Param,
        >,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let (uploads, resident, allocator) =
            (uploads.into_inner(), resident.into_inner(), allocator.into_inner());
        let mut draw = || {
            let (index, ranges, first_call) = draws.of(item)?;
            let look = &frame.looks[index];
            let outline = Outline::of(look, &meshes, allocator)?;
            pass.set_bind_group(GROUP, uploads.looks.get(index)?.as_ref()?, &[]);
            outline.bind(pass);

            if look.program.is_resident {
                let arguments = resident.arguments.as_ref()?;
                let is_pulled = look.program.is_pulled();
                if is_pulled {
                    pass.set_index_buffer(
                        uploads.triangles.as_ref()?.slice(..),
                        IndexFormat::Uint32,
                    );
                } else {
                    bind_instances(pass, resident.instances.as_ref()?, 0, &look.program);
                }
                for offset in (first_call..first_call + ranges.len())
                    .map(|call| (call * size_of::<Call>()) as u64)
                {
                    match is_pulled || outline.indices.is_some() {
                        true => pass.draw_indexed_indirect(arguments, offset),
                        false => pass.draw_indirect(arguments, offset),
                    }
                }
                return Some(());
            }

            let (each, spare) = (look.program.slots(), u32::from(look.program.is_ribbon()));
            for range in ranges.iter().filter(|range| range.len() as u32 > spare * each) {
                // WebGL2 has no first instance, so each call binds its own part of the buffer.
                bind_instances(pass, uploads.instances.as_ref()?, range.start, &look.program);
                let (vertices, all) =
                    (outline.vertices.clone(), 0..range.len() as u32 / each - spare);
                match &outline.indices {
                    Some((indices, ..)) => {
                        pass.draw_indexed(indices.clone(), vertices.start as i32, all)
                    }
                    None => pass.draw(vertices, all),
                }
            }
            Some(())
        };
        draw().map_or(RenderCommandResult::Skip, |()| RenderCommandResult::Success)
    }
}
