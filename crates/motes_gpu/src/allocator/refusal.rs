//! Hands back to the CPU the effects that the device has no room for.

use bevy::prelude::*;
use motes_ecs::{EffectPart, FallbackReason, GpuRefusal};

use super::slots::{Slot, SlotAllocator};

/// Refuses pools until what the others take, by `size_of`, is within `limit`. Older pools keep their places.
pub fn refuse_excess(
    slots: &mut SlotAllocator,
    limit: u32,
    size_of: impl Fn(&Slot, &SlotAllocator) -> u64,
) {
    let staying = slots.iter().filter(|slot| slot.refusal.is_none());
    let mut sizes: Vec<_> = staying.map(|slot| (slot.handle, size_of(slot, slots))).collect();
    sizes.sort_unstable_by_key(|(handle, _)| handle.serial);
    let mut left = u64::from(limit);
    for (handle, size) in sizes {
        if size <= left {
            left -= size;
        } else if let Some(slot) = slots.get_mut(handle) {
            slot.refusal = Some(FallbackReason::GpuFull);
        }
    }
}

pub fn any_is_refused(slots: Res<SlotAllocator>) -> bool {
    slots.iter().any(|slot| slot.refusal.is_some())
}

/// Marks the effects of the refused pools, which then move to the CPU.
pub fn mark_refused_effects(world: &mut World) {
    let mut slots = world.resource_mut::<SlotAllocator>();
    let mut refused: Vec<_> =
        slots.iter_mut().filter_map(|slot| Some((slot.entity, slot.refusal.take()?))).collect();
    // An effect that is too large by itself fills the buffer as well. The former says more, so it goes last.
    refused.sort_by_key(|(_, why)| matches!(why, FallbackReason::TooLarge { .. }));
    for (emitter, why) in refused {
        let root = EffectPart::root(world.get(emitter), emitter);
        if let Ok(mut root) = world.get_entity_mut(root) {
            root.insert(GpuRefusal(why));
        }
    }
}
