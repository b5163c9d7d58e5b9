//! What a game holds of an effect: its asset, its instance, its parameters and its playback.

mod asset;
mod backend_status;
mod instance;
mod modifiers;
mod parameters;
mod part;
mod playback;
mod playthrough;
mod start;

pub use self::{
    asset::EffectAsset,
    backend_status::{BackendStatus, FallbackReason},
    instance::{EffectInstance, ParticleEffect},
    modifiers::EffectModifiers,
    parameters::EffectParameters,
    part::{EffectPart, EffectParts, Muted, PartIndex},
    playback::{EffectFinished, PlayState, Playback, WhenFinished},
    start::{Holds, Prewarming},
};
pub(crate) use self::{
    asset::{finish_asset, register_asset},
    instance::remove_parts,
    part::{FromFile, Order, OwnEffectOnly, PartLayers, RestPose},
    playback::Pace,
    playthrough::memory_of,
    start::{begin_runs, release_holds, write_bookmarks},
};
