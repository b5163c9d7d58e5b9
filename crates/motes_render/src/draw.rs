//! The render commands. A lookup that fails skips the draw.

use bevy::{
    core_pipeline::prepass::{MotionVectorPrepass, PreviousViewUniformOffset},
    ecs::{
        query::ROQueryItem,
        system::{
            SystemParam, SystemParamItem,
            lifetimeless::{Read, SRes},
        },
    },
    pbr::{SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup},
    prelude::*,
    render::{
        mesh::{RenderMesh, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_phase::*,
        render_resource::{Buffer, IndexFormat},
        view::ViewUniformOffset,
    },
    sprite_render::SetMesh2dViewBindGroup,
};

use crate::{
    appearance::key::ProgramKey,
    frame::{
        Frame,
        draws::{Draw, Draws},
        geometry::Geometry,
    },
    gpu_draws::{Call, GpuDraws},
    instance::Instance,
    material::game::GameMaterials,
    upload::Uploads,
};

pub(crate) type Draw2d = (SetItemPipeline, SetMesh2dViewBindGroup<0>, DrawParticles<1>);

pub(crate) type Draw3d = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    DrawParticles<2>,
);

pub(crate) type DrawDepth = (SetItemPipeline, SetDepthView, DrawParticles<1>);

/// Binds the view alone, for prepasses and shadow maps, and its last frame for motion vectors.
pub(crate) struct SetDepthView;

impl<P: PhaseItem> RenderCommand<P> for SetDepthView {
    type Param = SRes<Uploads>;
    type ViewQuery = (
        Read<ViewUniformOffset>,
        Option<Read<PreviousViewUniformOffset>>,
        Has<MotionVectorPrepass>,
    );
    type ItemQuery = ();

    fn render<'w>(
        _: &P,
        (view, last_view, writes_motion): ROQueryItem<'w, '_, Self::ViewQuery>,
        _: Option<()>,
        uploads: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Uploads { depth_view, motion_view, .. } = uploads.into_inner();
        match (depth_view, motion_view, last_view) {
            (Some(group), ..) if !writes_motion => pass.set_bind_group(0, group, &[view.offset]),
            (_, Some(group), Some(last)) if writes_motion => {
                pass.set_bind_group(0, group, &[view.offset, last.offset]);
            }
            _ => return RenderCommandResult::Skip,
        }
        RenderCommandResult::Success
    }
}

/// Binds an item's look to `GROUP`, and issues its draw calls.
pub(crate) struct DrawParticles<const GROUP: usize>;

#[derive(SystemParam)]
pub(crate) struct DrawResources<'w> {
    frame: Res<'w, Frame>,
    draws: Res<'w, Draws>,
    uploads: Res<'w, Uploads>,
    gpu_draws: Res<'w, GpuDraws>,
    materials: Res<'w, GameMaterials>,
    meshes: Res<'w, RenderAssets<RenderMesh>>,
    allocator: Res<'w, MeshAllocator>,
}

impl<P: PhaseItem, const GROUP: usize> RenderCommand<P> for DrawParticles<GROUP> {
    type Param = DrawResources<'static>;
    type ViewQuery = Entity;
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        view: Entity,
        _: Option<()>,
        resources: SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        match draw_item(item, view, GROUP, resources, pass) {
            Some(()) => RenderCommandResult::Success,
            None => RenderCommandResult::Skip,
        }
    }
}

fn draw_item<'w>(
    item: &impl PhaseItem,
    view: Entity,
    group: usize,
    resources: DrawResources<'w>,
    pass: &mut TrackedRenderPass<'w>,
) -> Option<()> {
    let (uploads, gpu_draws) = (resources.uploads.into_inner(), resources.gpu_draws.into_inner());
    let draw = resources.draws.of(item)?;
    let look = &resources.frame.looks[draw.look];
    let program = &look.program;
    let geometry = Geometry::of(look, &resources.meshes, resources.allocator.into_inner())?;
    let own_view = program.variant.reads_scene.then_some(view);
    pass.set_bind_group(group, uploads.looks.get(&(draw.look, own_view))?, &[]);
    if let Some(material) = &look.bindings.material {
        pass.set_bind_group(group + 1, resources.materials.into_inner().groups.get(material)?, &[]);
    }
    geometry.bind(pass, program.variant.layout.lookahead as usize + 1);

    if !program.is_resident {
        draw_direct(pass, &draw, program, &geometry, uploads.instances.as_ref()?);
        return Some(());
    }
    if program.is_pulled() {
        pass.set_index_buffer(uploads.quad_indices.as_ref()?.slice(..), IndexFormat::Uint32);
    } else {
        bind_instances(pass, gpu_draws.instances.as_ref()?, 0, program);
    }
    let is_indexed = program.is_pulled() || geometry.indices.is_some();
    draw_indirect(pass, &draw, is_indexed, gpu_draws.arguments.as_ref()?);
    Some(())
}

/// Draws instances that the CPU has packed.
fn draw_direct<'w>(
    pass: &mut TrackedRenderPass<'w>,
    draw: &Draw,
    program: &ProgramKey,
    geometry: &Geometry,
    instances: &'w Buffer,
) {
    for slots in draw.calls {
        let count = slots.len() as u32 / program.slots();
        let count = count.saturating_sub(program.variant.layout.lookahead);
        if count == 0 {
            continue;
        }
        // WebGL2 has no first instance, so each call binds its own part of the buffer.
        bind_instances(pass, instances, slots.start, program);
        match &geometry.indices {
            Some((indices, ..)) => {
                pass.draw_indexed(indices.clone(), geometry.vertices.start as i32, 0..count);
            }
            None => pass.draw(geometry.vertices.clone(), 0..count),
        }
    }
}

/// Draws instances that the GPU has packed and counted.
fn draw_indirect<'w>(
    pass: &mut TrackedRenderPass<'w>,
    draw: &Draw,
    is_indexed: bool,
    arguments: &'w Buffer,
) {
    for call in draw.first_call..draw.first_call + draw.calls.len() {
        let offset = (call * size_of::<Call>()) as u64;
        if is_indexed {
            pass.draw_indexed_indirect(arguments, offset);
        } else {
            pass.draw_indirect(arguments, offset);
        }
    }
}

/// Binds the instances from slot `first` on. For each instance of lookahead, the buffer is bound
/// again one instance later.
fn bind_instances<'w>(
    pass: &mut TrackedRenderPass<'w>,
    instances: &'w Buffer,
    first: u32,
    program: &ProgramKey,
) {
    for nth in 0..=program.variant.layout.lookahead {
        let offset = u64::from(first + nth * program.slots()) * size_of::<Instance>() as u64;
        pass.set_vertex_buffer(nth as usize, instances.slice(offset..));
    }
}
