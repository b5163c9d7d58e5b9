//! Particles that live on the GPU. The renderer lists what it wants to draw, and the GPU back end
//! packs the instances and counts them.

use bevy::{
    prelude::*,
    render::{
        mesh::{RenderMesh, allocator::MeshAllocator},
        render_asset::RenderAssets,
        render_resource::Buffer,
    },
};
use bytemuck::{Pod, Zeroable};
use motes_core::effect::{Facing, RibbonUv};

pub use super::frame::Arrangement;
use super::{draw::Outline, frame::Frame, queue::Draws};
pub use crate::scene::strips::Lead;

/// The renderer's systems that the GPU back end orders its own after.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResidentSystems {
    /// Fills [`Resident::batches`], during extraction.
    ListBatches,
    /// Fills [`Resident::calls`], while bind groups are prepared.
    ListCalls,
}

/// What the renderer and the back end hand each other in a frame.
#[derive(Resource, Default)]
pub struct Resident {
    /// In the order that their instances are to lie in. Those of two slots come first.
    pub batches: Vec<Batch>,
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
    /// Where its record starts in the emitter table.
    pub record: u32,
    /// The slots of the instance buffer that a particle takes.
    pub slots_each: u32,
    /// Whether its sprites lie on surfaces.
    pub lies_flat: bool,
    /// How its particles are joined, if they are.
    pub ribbon: Option<(Lead, Facing, RibbonUv)>,
}

/// An indirect draw of some neighbouring batches. It must match `Call` in the back end's `draws.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Call {
    /// As `draw_indirect` or `draw_indexed_indirect` reads them.
    arguments: [u32; 5],
    /// The start and the end of its range of [`Resident::batches`].
    batches: [u32; 2],
    slots_each: u32,
    /// The instances to leave off the end. A ribbon has one piece fewer than it has points.
    spare: u32,
    /// Which two of the arguments the GPU fills in: how many to draw, and the first to draw.
    places: [u32; 2],
    /// What one particle adds to those two: an instance, or the six indices of a sprite.
    scale: u32,
}

pub(super) fn list_calls(
    frame: Res<Frame>,
    draws: Res<Draws>,
    meshes: Res<RenderAssets<RenderMesh>>,
    allocator: Res<MeshAllocator>,
    mut resident: ResMut<Resident>,
) {
    resident.calls.clear();
    if resident.batches.is_empty() {
        return;
    }
    for (look, ranges) in draws.all() {
        let look = &frame.looks[look];
        let outline = Outline::of(look, &meshes, &allocator).filter(|_| look.program.is_resident);
        let (arguments, places, scale) = match outline {
            Some(_) if look.program.is_pulled() => ([0, 1, 0, 0, 0], [0, 2], 6),
            Some(Outline { vertices, indices: Some((indices, ..)), .. }) => {
                ([indices.len() as u32, 0, indices.start, vertices.start, 0], [1, 4], 1)
            }
            Some(Outline { vertices, .. }) => {
                ([vertices.len() as u32, 0, vertices.start, 0, 0], [1, 3], 1)
            }
            None => ([0; 5], [1, 3], 1),
        };
        resident.calls.extend(ranges.iter().map(|range| Call {
            arguments,
            batches: if look.program.is_resident { [range.start, range.end] } else { [0; 2] },
            slots_each: look.program.slots(),
            spare: look.program.is_ribbon().into(),
            places,
            scale,
        }));
    }
}
