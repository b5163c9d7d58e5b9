//! Plays an effect at many places, with no entity for each.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use motes_core::{emission::Origin, particles::Particles, pose::Pose};

use super::{emitter::EmitterState, sub_emitter::SubEmitter};
use crate::{
    effect::{EffectParts, Playback, RestPose},
    scene::PoseHistory,
};

/// The most bursts that wait for effects to load.
const MAX_WAITING: usize = 4096;

/// Plays an effect once more, at a place of its own. Any number can be sent in a frame, and they
/// share the effect's pools and draw calls. Spawn the effect with [`Playback::on_demand`].
///
/// Each emitter fires its `bursts`, and runs its `rate` for its `duration`. Loops, `keep_alive`,
/// `per_distance`, `motion` and a rate with no duration are left out. The effect's colliders, kill
/// bounds and the centres of its forces stay with its entity.
#[derive(Message, Debug, Clone, Copy)]
#[non_exhaustive]
pub struct EffectBurst {
    /// The entity with the `ParticleEffect`, or an `Emitter` that stands alone.
    pub effect: Entity,
    /// Where the effect's origin goes, in the world.
    pub position: Vec3,
    /// Where its +y points. Default: up.
    pub normal: Vec3,
    /// Multiplies the colour of each emitter that is `tinted`. Default: white.
    pub tint: Color,
    /// Multiplies sizes and speeds. Default: 1.
    pub scale: f32,
    /// What `inherit_velocity` takes a part of. Default: none.
    pub velocity: Vec3,
}

impl EffectBurst {
    /// A burst of `effect` at a point in the world.
    pub fn new(effect: Entity, position: Vec3) -> Self {
        let (normal, velocity) = (Vec3::Y, Vec3::ZERO);
        Self { effect, position, normal, tint: Color::WHITE, scale: 1.0, velocity }
    }

    /// Sets [`normal`](Self::normal).
    pub fn with_normal(self, normal: impl Into<Vec3>) -> Self {
        Self { normal: normal.into(), ..self }
    }

    /// Sets [`tint`](Self::tint).
    pub fn with_tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// Sets [`scale`](Self::scale).
    pub fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// Sets [`velocity`](Self::velocity).
    pub fn with_velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    fn is_valid(&self) -> bool {
        let sane = |vector: Vec3| vector.abs().cmple(Vec3::splat(1e9)).all();
        sane(self.position) && sane(self.velocity) && (0.0..=1e6).contains(&self.scale)
    }
}

/// Hands each burst to its effect's emitters, or keeps it until the effect has started.
pub(crate) fn deliver(
    mut messages: MessageReader<EffectBurst>,
    roots: Query<(&Playback, Option<&EffectParts>, Has<Disabled>)>,
    mut emitters: Query<
        (&mut EmitterState, &mut Particles, &PoseHistory, Option<&RestPose>),
        (With<motes_core::effect::Emitter>, Without<SubEmitter>),
    >,
    mut waiting: Local<Vec<EffectBurst>>,
) {
    waiting.extend(messages.read().copied());
    waiting.retain(|burst| {
        let Ok((playback, parts, is_disabled)) = roots.get(burst.effect) else {
            warn_once!("an EffectBurst names {}, which is no effect or emitter", burst.effect);
            return false;
        };
        if !burst.is_valid() {
            error_once!("expected an EffectBurst of finite numbers, found {burst:?}");
            return false;
        }
        if is_disabled {
            return false;
        }
        if !playback.has_started() {
            return true;
        }
        let normal = burst.normal.normalize_or(Vec3::Y);
        let parts = parts.into_iter().flat_map(|parts| parts.iter());
        let mut emitters = emitters.iter_many_mut(parts.chain([burst.effect]));
        while let Some((mut state, mut pool, poses, place)) = emitters.fetch_next() {
            let scale = poses.now.scale * burst.scale;
            // A mirror in y turns the effect over, and the burst must still leave along its normal.
            let rotation = Quat::from_rotation_arc(Vec3::Y, normal * scale.y.signum());
            let pose = Pose::new(burst.position, rotation, scale);
            let origin = Origin {
                pose: place.map_or(pose, |place| pose.then(&place.0)),
                velocity: burst.velocity,
                tint: if state.settings().tinted { burst.tint.into() } else { default() },
                size: 1.0,
                attributes: default(),
                seed: state.spawner().next_event_seed(),
            };
            state.add_event(origin, &mut pool);
        }
        false
    });
    let excess = waiting.len().saturating_sub(MAX_WAITING);
    waiting.drain(..excess);
}
