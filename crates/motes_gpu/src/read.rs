//! Copies a pool's particles back from the GPU.

use bevy::prelude::*;
use motes_core::{Particles, Rgba8, Tally, step};
use motes_ecs::EmitterState;

use crate::{
    deliver::deliver,
    engine::Engine,
    layout::{COLUMNS_SHIFT, Columns, Condition, FOREVER},
    memory::ROW,
    report::Parcel,
};

/// A copy of an emitter's particles as they are now, from whichever back end has them. It also
/// brings the counts and messages of every GPU effect up to date.
///
/// It waits for the GPU, so it is for tests and tools, and not for each frame of a game. `None` if
/// the entity has no particles, or if the GPU cannot be waited for, as in a browser.
pub fn read_particles(world: &mut World, emitter: Entity) -> Option<Particles> {
    let slot = world.get::<EmitterState>(emitter)?.gpu_slot();
    let (Some(slot), Some(mut engine)) = (slot, world.get_resource_mut::<Engine>()) else {
        return world.get::<Particles>(emitter).cloned();
    };
    let columns = fetch(&mut engine, slot)?;
    world.run_system_cached(deliver).ok()?;
    Some(unpack(&columns, world.get::<Particles>(emitter)?.tally()))
}

/// The first columns of a pool, one after another.
fn fetch(engine: &mut Engine, slot: u32) -> Option<Vec<Vec<[u32; 4]>>> {
    engine.settle();
    let (seat, memory) = (engine.roster.at(slot)?, engine.memory.as_ref()?);
    let (census, _) = seat.heard.filter(|_| seat.since_report().1.steps == 0)?;
    if census.count == 0 {
        return Some(vec![Vec::new(); Columns::Plain as usize]);
    }
    let starts = (0..seat.columns.min(Columns::WithDetail) as u32)
        .map(|column| u64::from(column * memory.capacity + census.start) * ROW);
    let parcel = Parcel::order(
        &mut engine.gpu,
        &memory.arenas[0].particles,
        starts,
        u64::from(census.count) * ROW,
    );
    engine.gpu.wait();
    parcel.has_arrived()?.then(|| {
        let rows: Vec<[u32; 4]> = bytemuck::pod_collect_to_vec(&parcel.buffer.get_mapped_range(..));
        rows.chunks(census.count as usize).map(Vec::from).collect()
    })
}

/// The inverse of `rows_of` in `memory.wgsl`.
fn unpack(rows: &[Vec<[u32; 4]>], tally: Tally) -> Particles {
    let is_live = |&row: &usize| rows[2][row][3] & Condition::DEAD.bits() == 0;
    let live: Vec<usize> = (0..rows[2].len()).filter(is_live).collect();
    let mut pool = step::blank_copy(live.iter().map(|&row| rows[2][row][2]), tally);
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
