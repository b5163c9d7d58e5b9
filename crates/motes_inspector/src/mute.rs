//! Mute and solo. Neither touches a file.

use bevy::{platform::collections::HashSet, prelude::*};
use motes_core::effect::{Cloth, Emitter, ForceField, ParticleCollider, Structure};
use motes_ecs::{EffectPart, Muted, ParticleEffect};

use crate::{Inspector, document::Subject, parts::Kind};

/// A part, in every instance of its effect. One that code has spawned has no name here.
pub(crate) type Channel = (Subject, Kind, String);

#[derive(Default)]
pub(crate) struct Mixer {
    pub muted: HashSet<Channel>,
    pub soloed: HashSet<Channel>,
}

impl Mixer {
    /// A solo silences the others of its sort: what is drawn, force fields, or colliders.
    pub fn silences(&self, channel: &Channel) -> bool {
        let rivals = |other: Kind| other == channel.1 || (other.is_drawn() && channel.1.is_drawn());
        let outshone = !self.soloed.contains(channel) && self.soloed.iter().any(|it| rivals(it.1));
        outshone || self.muted.contains(channel)
    }
}

/// On what has been hidden, with the visibility that it had.
#[derive(Component)]
pub(crate) struct Hushed(Visibility);

pub(crate) type AnyPart =
    Or<(With<Emitter>, With<Cloth>, With<Structure>, With<ParticleCollider>, With<ForceField>)>;

/// What is drawn is only hidden, so that its sub-emitters and its contacts go on.
pub(crate) fn apply(
    parts: Query<EntityRef, (AnyPart, Without<bevy::ecs::resource::IsResource>)>,
    effects: Query<&ParticleEffect>,
    inspector: Res<Inspector>,
    (mut commands, mut was_mixing): (Commands, Local<bool>),
) {
    let mixer = &inspector.mixer;
    let mixing = !mixer.muted.is_empty() || !mixer.soloed.is_empty();
    if !std::mem::replace(&mut *was_mixing, mixing) && !mixing {
        return;
    }
    for part in &parts {
        let effect = part.get::<EffectPart>().and_then(|part| effects.get(part.effect()).ok());
        let name = effect.and(part.get::<Name>()).map(Name::to_string).unwrap_or_default();
        let subject = effect.map_or(Subject::Entity(part.id()), |it| Subject::Asset(it.0.id()));
        let silenced = |drawn: bool| {
            let mut kinds =
                Kind::ALL.into_iter().filter(|kind| kind.is_drawn() == drawn && kind.is_on(part));
            kinds.any(|kind| mixer.silences(&(subject, kind, name.clone())))
        };
        let mut entity = commands.entity(part.id());
        match (silenced(true), part.get::<Hushed>()) {
            (true, None) => {
                entity.try_insert((
                    Hushed(part.get().copied().unwrap_or_default()),
                    Visibility::Hidden,
                ));
            }
            (false, Some(was)) => _ = entity.try_insert(was.0).try_remove::<Hushed>(),
            _ => {}
        }
        match (silenced(false), part.contains::<Muted>()) {
            (true, false) => _ = entity.try_insert(Muted),
            (false, true) => _ = entity.try_remove::<Muted>(),
            _ => {}
        }
    }
}
