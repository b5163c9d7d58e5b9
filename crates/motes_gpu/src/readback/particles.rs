//! Copies a pool's particles back from the GPU.

use bevy::prelude::*;
use motes_core::particles::{Particles, Rgba8, Tally};
use motes_ecs::EmitterState;

use super::{deliver::deliver, queue::synchronize};
use crate::{
    allocator::slots::SlotAllocator,
    buffers::sizes::Row,
    commands::{Command, Recorder, Reply},
    executor::submit_and_wait,
    layout::{COLUMNS_SHIFT, Columns, FOREVER, ParticleFlags},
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
    let columns = read_columns(world, slot)?;
    world.run_system_cached(deliver).ok()?;
    Some(unpack(&columns, world.get::<Particles>(emitter)?.tally()))
}

/// The rows of a pool, for each of the columns that [`Particles`] has a place for.
fn read_columns(world: &mut World, slot: u32) -> Option<Vec<Vec<Row>>> {
    synchronize(world);
    let slot = world.resource::<SlotAllocator>().at(slot)?;
    let counters = slot.snapshot.filter(|_| slot.since_readback().steps == 0)?.counters;
    if counters.count == 0 {
        return Some(vec![Vec::new(); Columns::Plain as usize]);
    }

    let reply = Reply::default();
    let command = Command::ReadParticles {
        rows: counters.start..counters.start + counters.count,
        columns: slot.columns.min(Columns::WithDetail) as u32,
        reply: reply.clone(),
    };
    world.resource_mut::<Recorder>().push(command);
    submit_and_wait(world);
    let rows: &[Row] = bytemuck::cast_slice(reply.get()?.as_ref()?);
    Some(rows.chunks(counters.count as usize).map(Vec::from).collect())
}

/// The inverse of `rows_of` in `particle.wgsl`. It leaves out the dead.
fn unpack(rows: &[Vec<Row>], tally: Tally) -> Particles {
    let is_live = |&row: &usize| rows[2][row][3] & ParticleFlags::DEAD.bits() == 0;
    let live: Vec<usize> = (0..rows[2].len()).filter(is_live).collect();
    let mut pool = Particles::with_keys(live.iter().map(|&row| rows[2][row][2]), tally);
    let mut columns = pool.columns_mut();
    for (index, &row) in live.iter().enumerate() {
        let numbers = |column: usize| Vec4::from(rows[column][row].map(f32::from_bits));
        let [_, color, _, flags] = rows[2][row];
        columns.set_position(index, numbers(0).xyz());
        columns.set_velocity(index, numbers(1).xyz());
        columns.age[index] = numbers(0).w;
        columns.lifetime[index] = if numbers(1).w < FOREVER { numbers(1).w } else { f32::INFINITY };
        columns.size[index] = numbers(2).x;
        columns.color[index] = Rgba8(color.to_le_bytes());
        if flags >> COLUMNS_SHIFT >= Columns::WithDetail as u32 {
            (columns.rotation[index], columns.spin[index]) = numbers(3).xy().into();
        }
    }
    pool
}
