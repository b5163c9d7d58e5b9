//! Particles that live on the GPU. The renderer lists what it wants to draw, and the GPU back end
//! packs the instances and counts them.

use bevy::{
    app::SubApp,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderSystems,
        mesh::{RenderMesh, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_resource::Buffer,
    },
};
use bytemuck::{Pod, Zeroable};
use motes_core::lowered::StripStyle;

pub use crate::frame::batch::{Arrangement, DepthOrder};
use crate::frame::{Frame, draws::Draws, geometry::Geometry};

/// The renderer's systems that the GPU back end orders its own after.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum GpuDrawSystems {
    /// Fills [`GpuDraws::batches`], during extraction.
    ListBatches,
    /// Fills [`GpuDraws::calls`], while bind groups are prepared.
    ListCalls,
}

/// What the renderer and the back end hand each other in a frame.
#[derive(Resource, Default)]
pub struct GpuDraws {
    /// In the order that their instances are to lie in. The larger come first.
    pub batches: Vec<Batch>,
    /// A draw can start or end at one of these. They are numbered after the batches and their end.
    pub cuts: Vec<Cut>,
    /// The packed batches.
    pub instances: Option<Buffer>,
    /// One for each of the frame's draw calls. Those of the CPU's particles are empty.
    pub calls: Vec<Call>,
    /// The calls, with their instances filled in.
    pub arguments: Option<Buffer>,
}

/// A pool, as some view draws it.
pub struct Batch {
    /// The emitter.
    pub entity: Entity,
    /// The order of its particles.
    pub arrangement: Arrangement,
    /// Where its record starts in the emitter table. The top three bits are its mirrored axes.
    pub record: u32,
    /// The slots of the instance buffer that a particle takes.
    pub slots_each: u32,
    /// Whether its sprites lie on surfaces.
    pub lies_flat: bool,
    /// How its particles are joined, if they are.
    pub ribbon: Option<(Lead, StripStyle)>,
    /// The first of the neighbouring batches that it is sorted together with, or else itself.
    pub group: u32,
}

/// A depth at which some batches that are sorted together are divided, so that other things can be drawn between.
pub struct Cut {
    /// Those batches.
    pub batches: std::ops::Range<u32>,
    /// The particles that are farther come before it.
    pub depth: f32,
}

/// An indirect draw of some neighbouring batches. It must match `Call` in the back end's `draws.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Call {
    /// As `draw_indirect` or `draw_indexed_indirect` reads them.
    arguments: [u32; 5],
    /// The start and the end of its range of [`GpuDraws::batches`], or of cuts.
    batches: [u32; 2],
    slots_each: u32,
    /// The instances to leave off the end. A ribbon has one piece fewer than it has points.
    spare: u32,
    /// Which two of the arguments the GPU fills in: how many to draw, and the first to draw.
    places: [u32; 2],
    /// What one particle adds to those two: an instance, or the six indices of a sprite.
    scale: u32,
}

/// A strip reaches to where its next particle would be born, if that place is known.
#[derive(Debug, Clone, Copy, Default)]
pub enum Lead {
    /// The place is not known, so each strip ends at its youngest particle.
    #[default]
    Loose,
    /// The place is the emitter.
    Emitter {
        /// The one strip that the emitter is adding to.
        strand: u32,
        /// The emitter's position in the world.
        position: Vec3,
        /// Its +y there.
        up: Vec3,
        /// Whether that position is a step ahead of the particles, as they are drawn.
        is_ahead: bool,
    },
    /// Each strip reaches to the parent particle that it trails.
    Parent {
        /// The emitter of the parent particles.
        emitter: Entity,
        /// The age at which a parent particle stops emitting.
        ends: f32,
    },
}

pub(crate) fn register(render: &mut SubApp) {
    let list_calls = list_calls.in_set(GpuDrawSystems::ListCalls);
    render
        .init_gpu_resource::<GpuDraws>()
        .add_systems(Render, list_calls.in_set(RenderSystems::PrepareBindGroups));
}

fn list_calls(
    frame: Res<Frame>,
    draws: Res<Draws>,
    meshes: Res<RenderAssets<RenderMesh>>,
    allocator: Res<MeshAllocator>,
    mut gpu_draws: ResMut<GpuDraws>,
) {
    gpu_draws.calls.clear();
    if gpu_draws.batches.is_empty() {
        return;
    }
    for (look, ranges) in draws.all() {
        let look = &frame.looks[look];
        let geometry = Geometry::of(look, &meshes, &allocator).filter(|_| look.program.is_resident);
        let (arguments, places, scale) = match geometry {
            Some(_) if look.program.is_pulled() => ([0, 1, 0, 0, 0], [0, 2], 6),
            Some(Geometry { vertices, indices: Some((indices, ..)), .. }) => {
                ([indices.len() as u32, 0, indices.start, vertices.start, 0], [1, 4], 1)
            }
            Some(Geometry { vertices, .. }) => {
                ([vertices.len() as u32, 0, vertices.start, 0, 0], [1, 3], 1)
            }
            None => ([0; 5], [1, 3], 1),
        };
        gpu_draws.calls.extend(ranges.iter().map(|range| Call {
            arguments,
            batches: if look.program.is_resident { [range.start, range.end] } else { [0; 2] },
            slots_each: look.program.slots(),
            spare: u32::from(look.program.variant.layout.lookahead > 0),
            places,
            scale,
        }));
    }
}
