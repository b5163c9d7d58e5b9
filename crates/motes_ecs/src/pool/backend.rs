//! Decides where each effect is simulated.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
};
use motes_core::{
    collision::{PartShape, Scope},
    dynamics::usual_sizes,
    effect::*,
};

use super::{emitter::EmitterState, gpu_refusal::GpuRefusal, state::Pool};
use crate::{
    effect::{
        BackendStatus, EffectInstance, EffectPart, EffectParts, FallbackReason, Holds, Muted,
        PartLayers, ParticleEffect, Playback,
    },
    scene::ShapeSources,
};

/// About a million triangles. They take most of the 128 MB that any device can bind.
const MAX_TRIANGLE_ROWS: usize = 6 << 20;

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

/// The sizes of an effect's `mutual` particles.
#[derive(Default)]
struct BallSizes {
    largest: f32,
    smallest: Option<f32>,
    count: u64,
}

impl BallSizes {
    /// A ball on the GPU has this many neighbours. One up to `MAX_RATIO` times their size rests on so many.
    const NEIGHBOURS: u64 = 24;
    const MAX_RATIO: f32 = 4.0;

    fn add(&mut self, emitter: &Emitter, count: u64) {
        let [small, large] = usual_sizes(emitter.size).map(|size| size * emitter.collision.radius);
        self.largest = self.largest.max(large);
        self.smallest = Some(self.smallest.map_or(small, |smallest| smallest.min(small)));
        self.count += count;
    }

    fn are_too_mixed(&self) -> bool {
        self.count > Self::NEIGHBOURS
            && self.smallest.is_some_and(|smallest| self.largest > Self::MAX_RATIO * smallest)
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
            Option<&'static EmitterState>,
            Option<&'static EffectPart>,
            AnyOf<(&'static Emitter, &'static Cloth, &'static Structure)>,
        ),
        (With<Pool>, Allow<Disabled>),
    >,
    colliders: Query<'w, 's, ShapeSources, Without<Muted>>,
    layers: PartLayers<'w, 's>,
}

impl Needs<'_, '_> {
    /// The scopes of the triangle colliders, if together they are more than the GPU holds.
    fn colliders_beyond_the_gpu(&self) -> Vec<(Scope, FallbackReason)> {
        let (mut found, mut counted, mut rows) = (Vec::new(), HashSet::new(), 0);
        for sources in &self.colliders {
            let Some(shape) = sources.shape() else { continue };
            shape.parts(Vec3A::ONE, &mut |part| {
                let PartShape::Triangles(tree, _) = &part.shape else { return };
                rows += if counted.insert(tree.id()) { tree.row_count() } else { 0 };
                let scope = sources.scope(&self.layers);
                let is_avian = scope.physics.is_some();
                found.push((
                    scope,
                    if is_avian {
                        FallbackReason::AvianCollider
                    } else {
                        FallbackReason::MeshCollider
                    },
                ));
            });
        }
        found.dedup();
        if rows > MAX_TRIANGLE_ROWS { found } else { Vec::new() }
    }

    fn check(
        &self,
        root: Entity,
        parts: Option<&EffectParts>,
        colliders: &[(Scope, FallbackReason)],
        room: u64,
    ) -> Result<(), FallbackReason> {
        let parts = parts.into_iter().flat_map(|parts| parts.iter());
        let (mut needed, mut balls) = (0, BallSizes::default());
        for (entity, state, part, kind) in self.pools.iter_many(parts.chain([root])) {
            let emitter = match kind {
                (Some(emitter), ..) if emitter.storage == Storage::Pool => emitter,
                (Some(_), ..) => return Err(FallbackReason::Entities),
                (_, Some(_), _) => return Err(FallbackReason::Cloth),
                _ => return Err(FallbackReason::Springs),
            };
            let mut met =
                colliders.iter().filter(|_| emitter.collision.response != Response::Ignore);
            if let Some((_, why)) =
                met.find(|(scope, _)| scope.covers(self.layers.filter(entity, part)))
            {
                return Err(*why);
            }
            let count = state.map_or(0, |state| state.emission().most_alive(1.0));
            needed += count;
            if emitter.collision.mutual {
                balls.add(emitter, count);
            }
        }
        if balls.are_too_mixed() {
            return Err(FallbackReason::MixedBalls);
        }
        if needed > room { Err(FallbackReason::TooLarge { needed, room }) } else { Ok(()) }
    }
}

pub(crate) fn choose(
    mut roots: Query<(
        NameOrEntity,
        &mut BackendStatus,
        &mut Playback,
        (Option<&Backend>, Option<&EffectInstance>, Option<&EffectParts>, Option<&GpuRefusal>),
    )>,
    needs: Needs,
    files: Query<&ParticleEffect>,
    mut offer: ResMut<GpuOffer>,
    mut holds: ResMut<Holds>,
    mut logged: Local<Vec<std::mem::Discriminant<FallbackReason>>>,
) {
    let mut colliders = None;
    for (name, mut status, mut playback, (own, instance, parts, refusal)) in &mut roots {
        let from_file = || Some(instance?.asset()?.effect().backend);
        let wanted = own.copied().or_else(from_file).unwrap_or_default();
        let fallback = match (wanted, status.fallback) {
            (Backend::Cpu, _) => None,
            // Colliders come and go, and sizes may follow parameters. An effect should not start again each time.
            (
                _,
                Some(
                    FallbackReason::MeshCollider
                    | FallbackReason::AvianCollider
                    | FallbackReason::MixedBalls,
                ),
            ) if playback.has_started() => {
                continue;
            }
            _ => {
                let colliders = colliders.get_or_insert_with(|| needs.colliders_beyond_the_gpu());
                let room = offer.room.and_then(|room| GpuRefusal::narrow(refusal, room));
                room.and_then(|room| needs.check(name.entity, parts, colliders, room)).err()
            }
        };

        let new = BackendStatus { wanted, fallback };
        if new.running() != status.running() {
            // An effect that the GPU hands back carries on, and one that is moved starts again.
            if refusal.is_some() && new.wanted == status.wanted {
                playback.replay();
            } else {
                playback.run = None;
            }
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
