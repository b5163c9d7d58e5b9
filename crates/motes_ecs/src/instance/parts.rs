//! Keeps a child entity for each part of an effect.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
};
use motes_core::{
    effect::*,
    file::{Aspect, PartId, PartKind},
};

use super::{
    aspects::Part,
    matching::{is_unnamed, match_parts},
};
use crate::{
    effect::{EffectAsset, EffectPart, EffectParts, PartIndex},
    scene::AnchorPart,
};

/// What the parts that an instance has already are to its new effect.
#[derive(Clone, Copy)]
pub(super) enum Succession<'a> {
    /// They came with a save or a clone, and are known by their names.
    Copies,
    /// They play an older version of the asset.
    Reload(Playing<'a>),
    /// They play another asset from the same file. Only a name ties a part of one to the other's.
    Version(Playing<'a>),
    /// They play another file, and none carries on.
    Swap,
}

/// An effect, and the entities of its parts.
#[derive(Clone, Copy)]
pub(super) struct Playing<'a> {
    pub effect: &'a Effect,
    pub entities: &'a [Vec<Entity>; PartKind::ALL.len()],
}

/// An instance's parts, once they have been written.
pub(super) struct Written {
    /// By kind, and then in the order of the file.
    pub entities: [Vec<Entity>; PartKind::ALL.len()],
    /// How many of them were there already.
    pub kept: usize,
}

/// A part that is there already, with what was last written to it if that is known.
type Predecessor<'a> = Option<(Entity, Option<Part<'a>>)>;

#[derive(SystemParam)]
pub(crate) struct PartWriter<'w, 's> {
    commands: Commands<'w, 's>,
    parts: Query<
        'w,
        's,
        (
            Option<&'static Name>,
            (
                Has<Emitter>,
                Has<Cloth>,
                Has<Structure>,
                Has<ParticleCollider>,
                Has<ForceField>,
                Has<AnchorPart>,
            ),
        ),
        (With<EffectPart>, Allow<Disabled>),
    >,
}

impl PartWriter<'_, '_> {
    /// Makes the parts of `root` those of `new`. Only the aspects that differ from the last version's
    /// are written, so what a game has changed in the others stays.
    pub(super) fn write_all(
        &mut self,
        root: Entity,
        asset: &EffectAsset,
        succession: Succession,
        new: &Effect,
        parts: Option<&EffectParts>,
    ) -> Written {
        let present = || parts.into_iter().flat_map(|parts| parts.iter());
        let mut kept = EntityHashSet::default();
        let mut entities: [Vec<Entity>; PartKind::ALL.len()] = default();
        for kind in PartKind::ALL {
            let new: Vec<Part> = Part::all(new, kind).collect();
            let predecessors = self.predecessors(kind, &new, succession, present());
            for (index, (part, predecessor)) in new.iter().zip(predecessors).enumerate() {
                let name = Name::new(part.name().to_owned());
                let (entity, old) = predecessor.unzip();
                let mut entity = match entity {
                    Some(entity) => {
                        kept.insert(entity);
                        let mut entity = self.commands.entity(entity);
                        match old.flatten() {
                            // A save has only the components that the game has let through.
                            None => _ = entity.try_insert_if_new(ChildOf(root)),
                            Some(old) if old.name() != part.name() => _ = entity.try_insert(name),
                            Some(_) => {}
                        }
                        entity.try_insert(PartIndex(index));
                        entity
                    }
                    None => self.commands.spawn((
                        name,
                        EffectPart(root),
                        ChildOf(root),
                        PartIndex(index),
                    )),
                };
                for aspect in Aspect::ALL {
                    if old.flatten().is_none_or(|old| part.differs(&old, aspect)) {
                        part.write(aspect, asset, &mut entity);
                    }
                }
                entities[kind as usize].push(entity.id());
            }
        }
        for stale in present().filter(|part| !kept.contains(part)) {
            self.commands.entity(stale).try_despawn();
        }
        Written { entities, kept: kept.len() }
    }

    /// What each of the `new` parts of a kind carries on from.
    fn predecessors<'a>(
        &self,
        kind: PartKind,
        new: &[Part],
        succession: Succession<'a>,
        present: impl Iterator<Item = Entity>,
    ) -> Vec<Predecessor<'a>> {
        let (playing, keeps_unnamed) = match succession {
            Succession::Reload(playing) => (playing, true),
            Succession::Version(playing) => (playing, false),
            Succession::Swap => return vec![None; new.len()],
            Succession::Copies => {
                let named = |entity| Some((self.name_if(entity, kind)??.as_str(), entity));
                let by_name: HashMap<&str, Entity> = present.filter_map(named).collect();
                return new.iter().map(|part| Some((*by_name.get(part.name())?, None))).collect();
            }
        };
        let old: Vec<Part> = Part::all(playing.effect, kind).collect();
        let predecessor = |index: Option<usize>| {
            let index = index.filter(|&it| keeps_unnamed || !is_unnamed(&old[it], kind, it))?;
            let entity = playing.entities[kind as usize][index];
            self.name_if(entity, kind).map(|_| (entity, Some(old[index])))
        };
        match_parts(kind, &old, new).into_iter().map(predecessor).collect()
    }

    /// The name that an entity may have, if it is still a part of this kind.
    fn name_if(&self, entity: Entity, kind: PartKind) -> Option<Option<&Name>> {
        let (name, kinds) = self.parts.get(entity).ok()?;
        <[bool; PartKind::ALL.len()]>::from(kinds)[kind as usize].then_some(name)
    }

    /// Writes one aspect of one part again, unless the game has despawned it.
    pub(super) fn write_one(
        &mut self,
        entity: Entity,
        id: PartId,
        aspect: Aspect,
        asset: &EffectAsset,
        effect: &Effect,
    ) {
        if let Some(part) = Part::of(effect, id)
            && let Ok(mut entity) = self.commands.get_entity(entity)
        {
            part.write(aspect, asset, &mut entity);
        }
    }
}
