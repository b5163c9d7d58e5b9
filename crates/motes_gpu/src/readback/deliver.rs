//! Passes on to the game what has been read back, and frees the slots of pools that have run empty.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::particles::{Particles, Rgba8};
use motes_ecs::{FallbackReason, GpuPools, Meter, ParticleDied, ParticleHit};

use super::queue::{PoolEvent, Readbacks};
use crate::{
    allocator::slots::{Role, SlotAllocator},
    buffers::memory::Memory,
    commands::{Command, Recorder},
    layout::EventKind,
};

#[derive(SystemParam)]
pub struct EventWriters<'w> {
    hits: MessageWriter<'w, ParticleHit>,
    deaths: MessageWriter<'w, ParticleDied>,
}

pub fn deliver(
    mut readbacks: ResMut<Readbacks>,
    mut slots: ResMut<SlotAllocator>,
    mut memory: ResMut<Memory>,
    mut recorder: ResMut<Recorder>,
    mut pools: GpuPools,
    mut writers: EventWriters,
    mut meter: ResMut<Meter>,
) {
    readbacks.receive(&mut slots);
    slots.free_orphans(|entity| pools.get(entity).ok()?.state.gpu_slot());
    send_events(&mut readbacks.events, &slots, &mut pools, &mut writers);
    if let Some(lights) = readbacks.lights.take() {
        update_lights(lights, &slots, &mut pools);
    }

    check_overflows(&mut slots, std::mem::take(&mut readbacks.was_full));
    let dropped = update_counts(&mut slots, &mut pools);
    meter.dropped = meter.dropped.saturating_add(dropped);

    free_idle_slots(&mut slots, &mut pools);
    if slots.end() == 0 && memory.sizes.is_some() {
        *memory = Memory::new(memory.max_rows);
        *readbacks = default();
        slots.leftovers = default();
        recorder.push(Command::Free);
    }
}

/// The GPU's threads add events in no fixed order, so they are put in order of pool and key.
fn sort_events(events: &mut [PoolEvent]) {
    events.sort_by_key(|it| (it.pool.index, it.event.key));
}

fn send_events(
    events: &mut Vec<PoolEvent>,
    slots: &SlotAllocator,
    pools: &mut GpuPools,
    writers: &mut EventWriters,
) {
    sort_events(events);
    for PoolEvent { pool, event } in events.drain(..) {
        let Some(pool) = slots.get(pool).and_then(|slot| pools.get_mut(slot.entity).ok()) else {
            continue;
        };
        let (position, speed, normal) = (event.position.into(), event.number, event.vector.into());
        let collider = Entity::try_from_bits(u64::from(event.low) | (u64::from(event.high) << 32));
        let (source, attributes) =
            (pool.source_of(event.key), pool.particles.named(event.attributes));
        if let Some(collider) = collider
            && event.is(EventKind::Hit)
        {
            let mut hit = source.hit(position, normal, speed, collider);
            hit.attributes = attributes;
            writers.hits.write(hit);
        } else {
            let mut died = source.died(position, speed, collider.zip(Some(normal)));
            ((died.cause, died.target), died.attributes) =
                (pool.cause_of(event.lifetime), attributes);
            writers.deaths.write(died);
        }
    }
}

/// Refuses the pools that have lost births or events because the device's buffers were full.
fn check_overflows(slots: &mut SlotAllocator, was_full: bool) {
    for slot in slots.iter_mut() {
        if slot.snapshot.is_none_or(|it| it.counters.overflowed == slot.delivered.overflowed) {
            continue;
        }
        if was_full {
            slot.refusal.get_or_insert(FallbackReason::GpuFull);
        } else {
            warn_once!(
                "a GPU effect's trails or hits grew faster than its memory, and some were dropped"
            );
        }
    }
}

/// Copies each pool's counters to its emitter. Returns how many more births have been dropped.
fn update_counts(slots: &mut SlotAllocator, pools: &mut GpuPools) -> u64 {
    let mut all_dropped = 0;
    for slot in slots.iter_mut() {
        let (Some(snapshot), Ok(mut pool)) = (slot.snapshot, pools.get_mut(slot.entity)) else {
            continue;
        };
        let counters = snapshot.counters;
        let before = std::mem::replace(&mut slot.delivered, counters);
        let born = counters.born.wrapping_sub(before.born);
        let mut dropped = u64::from(counters.dropped.wrapping_sub(before.dropped));
        if slot.role == Role::SpawnEvents {
            // As on the CPU, a spawn event that is dropped counts as its bursts.
            dropped *=
                pool.state.settings().bursts.iter().map(|it| u64::from(it.count)).sum::<u64>();
            let live = pool.particles.live();
            pool.particles.add_gpu_counts(0, dropped, live);
            all_dropped += dropped;
            continue;
        }
        pool.particles.add_gpu_counts(born.into(), dropped, counters.live as usize);
        all_dropped += dropped;
        let is_sub_emitter = pool.generation() > 0;
        if let Some(gpu) = &mut pool.state.gpu {
            let share = &mut gpu.share;
            let births = share.births.wrapping_sub(snapshot.progress.budgeted);
            let most = usize::try_from(u64::from(counters.live) + births).unwrap_or(usize::MAX);
            share.uncounted = if is_sub_emitter { most.saturating_sub(share.counted) } else { 0 };
            share.counted = share.counted.min(most);
            gpu.bounds = counters.bounds();
            gpu.next_key = counters.next_key;
            if counters.live == 0 && !gpu.light_particles.is_empty() {
                gpu.light_particles = default();
            }
        }
    }
    all_dropped
}

/// A sub-emitter is idle only once its parent has gone. Parents are freed first, so that one readback
/// can free a whole effect.
fn free_idle_slots(slots: &mut SlotAllocator, pools: &mut GpuPools) {
    let empty = slots.iter().filter(|slot| !slot.is_emitting && slot.known_count() == 0);
    let mut empty: Vec<_> = empty.map(|slot| (slot.round, slot.handle)).collect();
    empty.sort_by_key(|&(round, _)| round);
    for (_, handle) in empty {
        let Some(slot) = slots.get(handle).filter(|slot| slots.is_idle(slot)) else { continue };
        if slot.role == Role::Particles
            && let Ok(mut pool) = pools.get_mut(slot.entity)
            && let Some(gpu) = &mut pool.state.gpu
        {
            gpu.slot = None;
        }
        slots.free(handle.index);
    }
}

/// Gives each emitter copies of its particles that carry lights.
fn update_lights(mut lights: Vec<PoolEvent>, slots: &SlotAllocator, pools: &mut GpuPools) {
    sort_events(&mut lights);
    for own in lights.chunk_by(|a, b| a.pool == b.pool) {
        if let Some(slot) = slots.get(own[0].pool)
            && let Ok(mut pool) = pools.get_mut(slot.entity)
            && let Some(gpu) = &mut pool.state.gpu
        {
            gpu.light_particles = particles_of(own);
        }
    }
}

fn particles_of(lights: &[PoolEvent]) -> Particles {
    let mut copy = Particles::with_keys(lights.iter().map(|light| light.event.key), default());
    let mut columns = copy.columns_mut();
    for (index, PoolEvent { event, .. }) in lights.iter().enumerate() {
        columns.set_position(index, event.position.into());
        columns.set_velocity(index, event.vector.into());
        columns.age[index] = event.number;
        columns.lifetime[index] = f32::from_bits(event.high);
        columns.color[index] = Rgba8(event.low.to_le_bytes());
    }
    copy
}
