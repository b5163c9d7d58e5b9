//! Restates the renderer's batches as the records that the kernels read.

use bevy::prelude::*;
use motes_core::{
    effect::Space,
    particles::{MIRROR_BITS, Moment},
    pose::Pose,
};
use motes_ecs::{EmitterState, PoolStep, PoseHistory};
use motes_render::gpu_draws::{self, Arrangement, Lead};

use crate::{
    commands::PassBuilder,
    layout::{Batch, Sequence, Strip},
};

fn pool_of(world: &World, entity: Entity) -> Option<(&EmitterState, &PoolStep, &PoseHistory)> {
    Some((world.get(entity)?, world.get(entity)?, world.get(entity)?))
}

/// The frame that a pool is drawn in. It makes up for a shift of the origin that the GPU has not seen yet.
fn frame_of(state: &EmitterState, step: &PoolStep, poses: &PoseHistory) -> Pose {
    match step.space() {
        Space::Local => poses.now,
        _ => Pose { translation: state.pending_edits().shift, ..Pose::IDENTITY },
    }
}

/// Returns `None` if the emitter has no slot. A ribbon's [`Strip`] is added to the pass.
pub(super) fn batch_record(
    world: &World,
    batch: &gpu_draws::Batch,
    pass: &mut PassBuilder,
) -> Option<Batch> {
    let (state, step, poses) = pool_of(world, batch.entity)?;
    let (sequence, depth) = match batch.arrangement {
        _ if batch.ribbon.is_some() => (Sequence::ByStrand, Vec4::ZERO),
        Arrangement::OldestFirst => (Sequence::OldestFirst, Vec4::ZERO),
        Arrangement::YoungestFirst => (Sequence::YoungestFirst, Vec4::ZERO),
        Arrangement::ByDepth(order) => (Sequence::ByDepth, order.depth),
    };
    let strip = batch.ribbon.map(|(lead, style)| Strip {
        frame: frame_of(state, step, poses).into(),
        style,
        dt: step.dt(),
        ..heads(world, lead).unwrap_or_default()
    });
    let is_in_world = step.space() == Space::World;
    Some(Batch {
        slot: state.gpu_slot()?,
        sequence,
        slots_each: batch.slots_each,
        // In the world, each particle has the mirror of its own birth.
        record: if is_in_world && strip.is_none() {
            batch.record & !MIRROR_BITS
        } else {
            batch.record
        },
        moment: if strip.is_some() {
            Moment { reach: 0.0, ..step.moment() }
        } else {
            step.moment()
        },
        shift: if is_in_world { state.pending_edits().shift } else { Vec3::ZERO },
        back: depth.truncate(),
        depth_offset: depth.w,
        group: batch.group,
        lies_flat: batch.lies_flat,
        seed: state.spawner().seed(),
        strip: strip.map_or(0, |strip| pass.push(strip)),
    })
}

/// The fields of a [`Strip`] that say where its ribbons' heads are.
fn heads(world: &World, lead: Lead) -> Option<Strip> {
    match lead {
        Lead::Loose => None,
        Lead::Emitter { strand, position, up, is_ahead } => Some(Strip {
            open_strand: Some(strand),
            head: position,
            head_up: up,
            head_is_ahead: is_ahead,
            ..default()
        }),
        Lead::Parent { emitter, ends } => {
            pool_of(world, emitter).map(|(state, step, poses)| Strip {
                parent: state.gpu_slot(),
                parent_moment: step.moment(),
                parent_frame: frame_of(state, step, poses).into(),
                parent_ends: ends,
                ..default()
            })
        }
    }
}
