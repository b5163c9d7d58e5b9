//! Decides where each effect is simulated.

use bevy::{ecs::system::SystemParam, prelude::*};
use motes_core::effect::*;

use crate::{
    EffectInstance, EffectPart, EffectParts, EmitterState, ForeignCollider, Holds, Muted, Playback,
    instance::{PartLayers, Scope},
};

/// Where an effect runs, and why. It is beside each [`Playback`].
#[derive(Component, Debug, Clone, Copy, Default, PartialEq)]
pub struct BackendStatus {
    wanted: Backend,
    fallback: Option<FallbackReason>,
}

impl BackendStatus {
    /// The back end that simulates it.
    pub fn running(&self) -> Backend {
        if self.fallback.is_some() { Backend::Cpu } else { self.wanted }
    }

    /// The back end that its `Backend` component, or else its file, asks for.
    pub fn wanted(&self) -> Backend {
        self.wanted
    }

    /// Why it runs on the CPU, if it asked for the GPU.
    pub fn fallback(&self) -> Option<FallbackReason> {
        self.fallback
    }
}

/// Why an effect cannot run on the GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FallbackReason {
    /// The `gpu` feature is off.
    #[error("bevy_motes was built without its `gpu` feature")]
    NoFeature,
    /// The app has no renderer.
    #[error("the app has no renderer")]
    NoRenderer,
    /// The device cannot run the kernels, as under WebGL2.
    #[error("the graphics device lacks compute shaders or indirect drawing")]
    NoCompute,
    /// An emitter has `storage: Entities`.
    #[error("its particles are entities")]
    Entities,
    /// It has a structure.
    #[error("it has springs")]
    Springs,
    /// It has a cloth.
    #[error("it has cloth")]
    Cloth,
    /// An emitter meets a triangle mesh collider.
    #[error(
        "it meets a triangle collider; give it other `layers`, or a collision `response` of `Ignore`"
    )]
    MeshCollider,
    /// An emitter meets one of avian's colliders.
    #[error(
        "it meets an avian collider; give it other `layers`, or a collision `response` of `Ignore`"
    )]
    AvianCollider,
    /// It would not fit in one of the device's buffers.
    #[error(
        "it may keep {needed} particles alive, and this device has room for {room}; lower its `capacity`"
    )]
    TooLarge {
        /// About the most particles that it keeps alive, by its emission, lifetimes and capacities.
        needed: u64,
        /// How many the device has room for.
        room: u64,
    },
}

/// What the GPU back end offers.
#[derive(Resource, Debug)]
pub struct GpuOffer {
    /// How many particles it has room for.
    pub room: Result<u64, FallbackReason>,
    /// Its kernels, which are compiled when an effect first wants them.
    pub kernels: Readiness,
}

/// How far the GPU's kernels have come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    /// No effect has asked for them.
    Unwanted,
    /// Effects are waiting for them.
    Wanted,
    /// They can run.
    Ready,
}

impl Default for GpuOffer {
    fn default() -> Self {
        Self { room: Err(FallbackReason::NoFeature), kernels: Readiness::Unwanted }
    }
}

/// All that can keep an effect on the CPU.
#[derive(SystemParam)]
pub(crate) struct Needs<'w, 's> {
    pools: Query<
        'w,
        's,
        (
            Entity,
            &'static EmitterState,
            Option<&'static EffectPart>,
            AnyOf<(&'static Emitter, &'static Cloth, &'static Structure)>,
        ),
    >,
    colliders: Query<
        'w,
        's,
        (Entity, AnyOf<(&'static ParticleCollider, &'static ForeignCollider)>),
        Without<Muted>,
    >,
    layers: PartLayers<'w, 's>,
}

impl Needs<'_, '_> {
    /// The colliders that only the CPU can test.
    fn intricate_colliders(&self) -> Vec<(Scope, FallbackReason)> {
        let mut found = Vec::new();
        for (entity, (own, _)) in &self.colliders {
            let why = match own.map(|own| &own.shape) {
                Some(ColliderShape::Mesh(_)) => FallbackReason::MeshCollider,
                Some(_) => continue,
                None => FallbackReason::AvianCollider,
            };
            found.push((self.layers.scope(entity), why));
        }
        found.dedup();
        found
    }

    fn check(
        &self,
        player: Entity,
        parts: Option<&EffectParts>,
        colliders: &[(Scope, FallbackReason)],
        room: u64,
    ) -> Result<(), FallbackReason> {
        let parts = parts.into_iter().flat_map(|parts| parts.iter());
        let mut needed = 0;
        for (entity, state, part, kind) in self.pools.iter_many(parts.chain([player])) {
            let emitter = match kind {
                (Some(emitter), ..) if emitter.storage == Storage::Pool => emitter,
                (Some(_), ..) => return Err(FallbackReason::Entities),
                (_, Some(_), _) => return Err(FallbackReason::Cloth),
                _ => return Err(FallbackReason::Springs),
            };
            let mut met =
                colliders.iter().filter(|_| emitter.collision.response != Response::Ignore);
            if let Some((_, why)) =
                met.find(|(scope, _)| scope.covers(self.layers.of(entity, part), player))
            {
                return Err(*why);
            }
            needed += state.source.most_alive();
        }
        if needed > room { Err(FallbackReason::TooLarge { needed, room }) } else { Ok(()) }
    }
}

pub(crate) fn choose(
    mut players: Query<(
        NameOrEntity,
        &mut BackendStatus,
        &mut Playback,
        (Option<&Backend>, Option<&EffectInstance>, Option<&EffectParts>),
    )>,
    (needs, files): (Needs, Query<&crate::ParticleEffect>),
    (mut offer, mut holds): (ResMut<GpuOffer>, ResMut<Holds>),
    mut logged: Local<Vec<std::mem::Discriminant<FallbackReason>>>,
) {
    let mut colliders = None;
    for (name, mut status, mut playback, (own, instance, parts)) in &mut players {
        let from_file = || Some(instance?.effect()?.backend);
        let wanted = own.copied().or_else(from_file).unwrap_or_default();
        let fallback = match (wanted, status.fallback) {
            (Backend::Cpu, _) => None,
            // Colliders come and go, and an effect should not start again each time.
            (_, Some(FallbackReason::MeshCollider | FallbackReason::AvianCollider))
                if playback.has_started() =>
            {
                continue;
            }
            _ => {
                let colliders = colliders.get_or_insert_with(|| needs.intricate_colliders());
                offer.room.and_then(|room| needs.check(name.entity, parts, colliders, room)).err()
            }
        };

        let new = BackendStatus { wanted, fallback };
        if new.running() != status.running() {
            playback.run = None;
        }
        if new.running() == Backend::Gpu && offer.kernels != Readiness::Ready {
            offer.kernels = Readiness::Wanted;
            holds.insert(name.entity);
        }
        // A game may spawn such an effect for every bullet, so each reason is logged once.
        if let Some(why) = fallback.filter(|why| !logged.contains(&std::mem::discriminant(why))) {
            let path = files.get(name.entity).ok().and_then(|file| file.0.path());
            let name = path.map_or_else(|| name.to_string(), ToString::to_string);
            warn!("effect {name} runs on the CPU, since {why}");
            logged.push(std::mem::discriminant(&why));
        }
        status.set_if_neq(new);
    }
}
