//! Packs particles, ribbons and lines into instances.

use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use motes_core::{Columns, Particles, Rgba8, SimdLevel};
use motes_ecs::{EmitterState, PoolStep};

use crate::scene::{
    key::{Geometry, Variant},
    lines::Lines,
    strips::Strips,
};

/// One particle, as the vertex shader reads it. It is one slot of the buffer, and is laid out as
/// `motes_core`'s `Drawn`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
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

/// A particle of a look that needs to know more about it. It takes two slots.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Detailed {
    instance: Instance,
    /// Its velocity, its surface's normal, or as for a ribbon's `Point`.
    direction: [f32; 3],
    age: f32,
    random: f32,
    /// The rest are a ribbon's.
    along: f32,
    u: f32,
    joined: f32,
}

/// What a batch's instances are made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Pool(Pool<'a>),
    Strips(&'a Strips),
    Lines(&'a Lines),
}

#[derive(Clone, Copy)]
pub(super) struct Pool<'a> {
    pub particles: &'a Particles,
    pub step: &'a PoolStep,
    pub state: &'a EmitterState,
    /// A cloth has worked out where its particles are drawn. For any other pool this is empty.
    pub placed: &'a [Vec3],
}

/// The order in which a pool's particles are drawn.
#[derive(Clone, Copy)]
pub(super) enum Sequence<'a> {
    OldestFirst,
    YoungestFirst,
    /// As `sort_by_depth` leaves it.
    Listed(&'a [u64]),
}

/// Some of a batch's instances, to be packed.
pub(super) struct Run<'a> {
    pub source: Source<'a>,
    pub program: &'a Variant,
    pub sequence: Sequence<'a>,
    /// How many particles come before it.
    pub first: usize,
    pub record: u32,
    pub out: &'a mut [Instance],
}

impl Source<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Pool(pool) => pool.particles.len(),
            Self::Strips(strips) => strips.points.len(),
            Self::Lines(lines) => lines.list.len(),
        }
    }
}

impl Pool<'_> {
    #[inline]
    pub fn position(&self, columns: &Columns, index: usize) -> Vec3 {
        self.placed.get(index).copied().unwrap_or_else(|| self.step.drawn_position(columns, index))
    }
}

impl Run<'_> {
    pub fn pack(self, level: SimdLevel) {
        let (first, len) = (self.first, self.source.len());
        match (self.source, self.sequence) {
            (Source::Pool(pool), Sequence::OldestFirst)
                if !self.program.is_detailed() && pool.placed.is_empty() =>
            {
                let out = bytemuck::cast_slice_mut(self.out);
                pool.step.moment().draw_run(
                    &pool.particles.columns(),
                    first,
                    self.record,
                    out,
                    level,
                );
            }
            (Source::Pool(pool), Sequence::OldestFirst) => self.particles(pool, first.., level),
            (Source::Pool(pool), Sequence::YoungestFirst) => {
                self.particles(pool, (0..len - first).rev(), level)
            }
            (Source::Pool(pool), Sequence::Listed(order)) => {
                self.particles(
                    pool,
                    order[first..].iter().map(|&entry| entry as u32 as usize),
                    level,
                );
            }
            (Source::Strips(strips), _) => self.strips(strips),
            (Source::Lines(lines), _) => self.lines(lines),
        }
    }

    fn particles(self, pool: Pool, indices: impl Iterator<Item = usize> + Clone, level: SimdLevel) {
        let (columns, slots) = (pool.particles.columns(), self.program.slots() as usize);
        let out = self.out.iter_mut().step_by(slots).map(bytemuck::cast_mut);
        pool.step.moment().draw_listed(&columns, indices.clone(), self.record, out, level);
        for (out, index) in self.out.chunks_mut(slots).zip(indices) {
            if let Some(&placed) = pool.placed.get(index) {
                out[0].position = placed.into();
            }
            if let Ok([out]) = bytemuck::try_cast_slice_mut::<_, Detailed>(out) {
                let direction = match self.program.geometry {
                    Geometry::OnSurface => columns.up_of(index),
                    _ => columns.velocity_of(index),
                };
                *out = Detailed {
                    instance: out.instance,
                    direction: direction.into(),
                    age: (columns.age[index] - pool.step.rewind()).max(0.0),
                    random: pool.state.random(columns.key[index]),
                    ..default()
                };
            }
        }
    }

    fn strips(self, strips: &Strips) {
        let points = &strips.points[self.first..];
        for (out, point) in bytemuck::cast_slice_mut(self.out).iter_mut().zip(points) {
            *out = Detailed {
                instance: Instance {
                    position: point.position.into(),
                    size: point.size,
                    life: point.life,
                    rotation: 0.0,
                    color: point.color,
                    emitter: self.record,
                },
                direction: point.direction.into(),
                age: point.age,
                random: point.random,
                along: point.along,
                u: point.u,
                joined: point.joined.into(),
            };
        }
    }

    /// A line has no life, rotation or record, and keeps its far end in their place.
    fn lines(self, lines: &Lines) {
        for (line, instance) in lines.list[self.first..].iter().zip(self.out) {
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
