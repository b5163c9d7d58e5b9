//! Packs particles and lines into instances.

use bevy::prelude::*;
use motes_core::{Particles, Rgba8};
use motes_ecs::PoolStep;

use crate::scene::lines::Lines;

/// One particle, as the vertex shader reads it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    position: [f32; 3],
    size: f32,
    /// The fraction of its life that it has lived.
    life: f32,
    rotation: f32,
    color: Rgba8,
    /// Where its emitter's record starts in the table.
    emitter: u32,
}

/// What a batch's instances are made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// A cloth has worked out where its particles are drawn; for any other pool that is empty.
    Pool(&'a Particles, &'a PoolStep, &'a [Vec3]),
    Lines(&'a Lines),
}

impl Source<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Pool(pool, ..) => pool.len(),
            Self::Lines(lines) => lines.list.len(),
        }
    }

    /// Packs the instances from `first` on.
    pub fn pack(self, first: usize, emitter: u32, out: &mut [Instance]) {
        match self {
            Self::Pool(pool, step, drawn) => {
                let (columns, rewind) = (pool.columns(), step.rewind());
                for (index, instance) in (first..).zip(out) {
                    let age = columns.age[index] - rewind;
                    let turned = columns
                        .rotation
                        .get(index)
                        .map(|angle| angle - columns.spin[index] * rewind);
                    let position = drawn.get(index).copied();
                    *instance = Instance {
                        position: position
                            .unwrap_or_else(|| step.drawn_position(&columns, index))
                            .into(),
                        // One that was not born yet is drawn with no size.
                        size: if age < -1e-6 { 0.0 } else { columns.size[index] },
                        life: age / columns.lifetime[index].max(f32::MIN_POSITIVE),
                        rotation: turned.unwrap_or(0.0),
                        color: columns.color_of(index),
                        emitter,
                    };
                }
            }
            // A line has no life, rotation or record, and keeps its far end in their place.
            Self::Lines(lines) => {
                for (line, instance) in lines.list[first..].iter().zip(out) {
                    let [start, end] = line.ends;
                    *instance = Instance {
                        position: start.into(),
                        size: lines.width,
                        life: end.x,
                        rotation: end.y,
                        color: line.color,
                        emitter: end.z.to_bits(),
                    };
                }
            }
        }
    }
}
