//! Effects that follow an entity, and outlive it.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use motes_core::{effect::Emitter, particles::Particles};

use super::emitter::EmitterState;
use crate::{
    effect::{EffectParts, Playback, WhenFinished},
    scene::{Ancestry, Placer, Teleported, Transient, pose_of, transform_of},
};

/// Moves an effect with another entity, as if it were its child. Unlike a child it is not despawned
/// with that entity: it stops emitting, lets its particles play out, and then despawns itself.
/// Particles that would live for ever die at once. A target that is only `Disabled` is still followed.
#[derive(Component, FromTemplate, Debug, Clone, Copy, Reflect)]
#[reflect(Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct Follows {
    /// The entity that it follows.
    #[entities]
    pub target: Entity,
    /// Its transform in that entity's frame. Its own `Transform` is output.
    pub offset: Transform,
}

impl Follows {
    /// Follows `target` with no offset.
    pub fn new(target: Entity) -> Self {
        Self { target, offset: Transform::IDENTITY }
    }

    /// Sets [`offset`](Self::offset).
    pub fn with_offset(self, offset: Transform) -> Self {
        Self { offset, ..self }
    }
}

pub(crate) fn follow(
    mut followers: Query<(Entity, &Follows, &mut Playback, Option<&EffectParts>)>,
    mut poses: ParamSet<(Ancestry, Placer)>,
    mut pools: Query<(&mut EmitterState, &mut Particles), (With<Emitter>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for (entity, follows, mut playback, parts) in &mut followers {
        if poses.p0().contains(follows.target) {
            let (target, jumped) = poses.p0().locate(follows.target);
            let world = target.then(&pose_of(follows.offset));
            poses.p1().place(entity, |own, parent| {
                *own = match parent {
                    Some(parent) => GlobalTransform::from(world.to_world()).reparented_to(parent),
                    None => transform_of(world),
                };
            });
            if jumped {
                commands.entity(entity).try_insert(Teleported);
            }
        } else if playback.is_finished() || !playback.has_started() {
            commands.entity(entity).try_despawn();
        } else {
            playback.stop();
            playback.when_finished = WhenFinished::Despawn;
            // It is on its way out, and a loaded game need not see that.
            commands.entity(entity).try_remove::<Follows>().try_insert(Transient::ORIGINAL);
            let parts = parts.into_iter().flat_map(|parts| parts.iter());
            let mut pools = pools.iter_many_mut(parts.chain([entity]));
            while let Some((mut state, mut pool)) = pools.fetch_next() {
                state.end_immortals(&mut pool);
            }
        }
    }
}
