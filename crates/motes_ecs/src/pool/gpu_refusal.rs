//! How the GPU back end hands an effect back to the CPU.

use bevy::prelude::*;

use crate::effect::FallbackReason;

/// On the root of an effect that the GPU has turned out to have no room for.
///
/// It lasts as long as the effect, which would otherwise move to each back end in turn. With
/// [`FallbackReason::TooLarge`] it only lowers the room, so a smaller version goes back to the GPU.
#[derive(Component, Debug, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub struct GpuRefusal(pub FallbackReason);

impl GpuRefusal {
    /// How many of the device's `room` for particles an effect may have.
    pub(crate) fn narrow(refusal: Option<&Self>, room: u64) -> Result<u64, FallbackReason> {
        match refusal {
            None => Ok(room),
            Some(Self(FallbackReason::TooLarge { room: own, .. })) => Ok(room.min(*own)),
            Some(Self(why)) => Err(*why),
        }
    }
}
