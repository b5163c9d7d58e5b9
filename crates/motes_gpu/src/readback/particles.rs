//! Copies a pool's particles back from the GPU.

use bevy::prelude::*;
use motes_core::{
    particles::{Attribute, Particles, Tally},
    step::Space,
};
use motes_ecs::EmitterState;

use super::{
    deliver::deliver,
    queue::{Readbacks, synchronize},
};
use crate::{
    allocator::slots::SlotAllocator,
    buffers::{memory::Memory, sizes::Row},
    commands::{Command, Recorder, Reply},
    executor::submit_and_wait,
    layout::{
        FOREVER, ParticleFlags,
        fields::{Fields, GpuField, PACKING},
    },
};

/// A copy of an emitter's particles as they are now, from whichever back end has them. It also
/// brings the counts and messages of every GPU effect up to date.
///
/// It waits for the GPU, so it is for tests and tools, and not for each frame of a game. `None` if
/// the entity has no particles, or if the GPU cannot be waited for, as in a browser.
pub fn read_particles(world: &mut World, emitter: Entity) -> Option<Particles> {
    let Some(slot) = world.get::<EmitterState>(emitter)?.gpu_slot() else {
        return world.get::<Particles>(emitter).cloned();
    };
    let rows = read_rows(world, slot)?;
    world.run_system_cached(deliver).ok()?;
    let own = world.get::<Particles>(emitter)?;
    let mut pool = rows.unpack(own.tally());
    pool.name_like(own);

    // The GPU applies a shift of the origin in the pool's next step.
    let state = world.get::<EmitterState>(emitter)?;
    let shift = state.pending_edits().shift;
    if shift != Vec3::ZERO && state.settings().space == Space::World {
        let mut columns = pool.columns_mut();
        for index in 0..columns.age.len() {
            columns.set_position(index, columns.position_of(index) + shift);
        }
    }
    Some(pool)
}

/// A copy of one pool's part of the arena.
#[derive(Default)]
struct PoolRows {
    /// Its particles, including those that died in the last step.
    count: usize,
    stored: Fields,
    /// Each plain column, and then the extra rows.
    rows: Vec<Row>,
}

fn read_rows(world: &mut World, slot: u32) -> Option<PoolRows> {
    synchronize(world);
    if world.resource::<Readbacks>().backlog > 0 {
        synchronize(world);
    }
    let slot = world.resource::<SlotAllocator>().at(slot)?;
    let counters = slot.snapshot.filter(|_| slot.since_readback().steps == 0)?.counters;
    if counters.count == 0 {
        return Some(PoolRows::default());
    }

    let (sizes, stored) = (world.resource::<Memory>().sizes?, slot.fields);
    let columns = (0..PACKING.plain_rows()).map(|nth| nth * sizes.capacity + counters.start);
    let mut rows: Vec<_> = columns.map(|first| first..first + counters.count).collect();
    let end = counters.extra_start + counters.count * PACKING.width(stored);
    let [start, end] =
        [counters.extra_start, end].map(|row| sizes.first_extra_row() + row.min(sizes.extra_rows));
    rows.push(start..end);

    let reply = Reply::default();
    world.resource_mut::<Recorder>().push(Command::ReadParticles { rows, reply: reply.clone() });
    submit_and_wait(world);
    let rows = bytemuck::cast_slice(reply.get()?.as_ref()?).to_vec();
    Some(PoolRows { count: counters.count as usize, stored, rows })
}

impl PoolRows {
    /// One word of a field for each particle. `None` if the pool does not store the field.
    fn words(&self, id: Fields, axis: usize) -> Option<Vec<u32>> {
        let (count, width) = (self.count, PACKING.width(self.stored) as usize);
        let plain = PACKING.plain.iter().enumerate().map(|(nth, row)| (row, nth * count, 1));
        let extra = (PACKING.rows_for(self.stored).enumerate())
            .filter(|_| self.stored.intersects(id))
            .map(|(nth, row)| (row, PACKING.plain.len() * count + nth, width));
        let (row, first, stride) = plain.chain(extra).find(|(row, ..)| row.all.intersects(id))?;
        let (word, _) = row.fields.iter().find(|(_, field)| field.id == id)?;
        // A full arena may have had no room for the last extra rows.
        let read =
            |nth| self.rows.get(first + nth * stride).map_or(0, |row: &Row| row[word + axis]);
        Some((0..count).map(read).collect())
    }

    /// The live particles.
    fn unpack(&self, tally: Tally) -> Particles {
        let tags = self.words(GpuField::Tag.into(), 0).unwrap_or_default();
        let is_live = |&nth: &usize| tags[nth] & ParticleFlags::DEAD.bits() == 0;
        let live: Vec<usize> = (0..tags.len()).filter(is_live).collect();
        // The keys are copied with the other attributes.
        let mut pool = Particles::with_keys(live.iter().map(|_| 0), tally);
        for &attribute in Attribute::ALL {
            for axis in 0..attribute.element().words() {
                let Some(words) = self.words(attribute.into(), axis) else { continue };
                pool.store(attribute.into());
                for (own, &nth) in pool.words_mut(attribute, axis).iter_mut().zip(&live) {
                    *own = words[nth];
                }
            }
        }
        for lifetime in pool.columns_mut().lifetime.iter_mut().filter(|it| **it >= FOREVER) {
            *lifetime = f32::INFINITY;
        }
        pool
    }
}
