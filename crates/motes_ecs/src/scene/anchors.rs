//! Finds the entities that targets and pins follow by name.

use std::hash::BuildHasher;

use bevy::{
    ecs::{
        change_detection::Tick,
        entity::MapEntities,
        entity_disabling::Disabled,
        system::{SystemChangeTick, SystemParam},
    },
    platform::{
        collections::{HashMap, HashSet},
        hash::FixedHasher,
    },
    prelude::*,
};

use motes_core::format;
use smallvec::SmallVec;

use super::pose_history::PoseHistory;
use crate::effect::{EffectPart, EffectParts};

/// Gives names to a game's entities, such as a character's bones, for a `target` or a pin's `follow`. Put
/// it on a `ParticleEffect`, or on an `Emitter`, a `ForceField` or a `Cloth`. It can change while running,
/// and its names come first. Next come the effect's own parts, then the `Name`s below the effect's parent,
/// such as a glTF scene's bones, and last the effect's `anchors`.
///
/// A pin keeps the place that it had, against an anchor, when it first found it. That outlasts a
/// restart. If the anchor is despawned or replaced, the pin changes hands where it is. Insert
/// `Teleported` on an anchor that jumps, or on an ancestor, and the whole cloth jumps with it.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[component(map_entities)]
#[reflect(Component, Default)]
pub struct Anchors(pub Vec<(String, Entity)>);

impl MapEntities for Anchors {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        for (_, anchor) in &mut self.0 {
            *anchor = mapper.get_mapped(*anchor);
        }
    }
}

impl Anchors {
    /// These anchors and one more.
    pub fn with(mut self, name: impl Into<String>, entity: Entity) -> Self {
        self.0.push((name.into(), entity));
        self
    }
}

/// On a part of an effect that is only a named place.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[reflect(Component, Default)]
#[require(PoseHistory)]
pub struct AnchorPart;

/// What searches of scenes have found, which saves one in every frame. Names go by their hashes.
#[derive(Default)]
struct Searches {
    /// For this run of the system and for the last: the bone of each name below each entity.
    found: [HashMap<(Entity, u64), Option<Entity>>; 2],
    /// The names that have come into the world or moved in it since the last run.
    arrived: HashSet<u64>,
    run: Tick,
}

#[derive(SystemParam)]
pub(crate) struct AnchorFinder<'w, 's> {
    anchors: Query<'w, 's, &'static Anchors>,
    parts: Query<'w, 's, &'static EffectParts>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    placed: Query<'w, 's, Has<PoseHistory>, With<Transform>>,
    placeholders: Query<'w, 's, (), With<AnchorPart>>,
    arrivals: Query<'w, 's, &'static Name, Or<(Changed<Name>, Changed<ChildOf>)>>,
    ticks: SystemChangeTick,
    searches: Local<'s, Searches>,
    logged: Local<'s, HashSet<String>>,
    commands: Commands<'w, 's>,
}

impl AnchorFinder<'_, '_> {
    /// The entity that `seeker` knows by a name. Its poses are followed from now on. `report` is told, once, of
    /// a name that nothing has.
    pub fn find(
        &mut self,
        name: &str,
        seeker: Entity,
        part: Option<&EffectPart>,
        report: impl FnOnce(String),
    ) -> Option<Entity> {
        if name.is_empty() {
            return None;
        }
        let root = EffectPart::root(part, seeker);
        let given = self.anchors.iter_many([seeker, root]).flat_map(|anchors| &anchors.0);
        let given: SmallVec<[Entity; 2]> =
            given.filter(|(own, _)| own == name).map(|(_, anchor)| *anchor).collect();
        let mut siblings = self.parts.get(root).into_iter().flat_map(|parts| parts.iter());
        let sibling = siblings.find(|&part| self.is_named(part, name));
        let found = given.iter().copied().find(|&anchor| self.placed.contains(anchor));
        let found = found.or(sibling.filter(|&part| !self.placeholders.contains(part)));
        let Some(found) = found.or_else(|| self.bone(name, root)).or(sibling) else {
            if given.is_empty() && !self.logged.contains(name) && !self.is_in_an_empty_scene(root) {
                self.logged.insert(name.to_owned());
                report(self.missing(name, root));
            }
            return None;
        };
        if self.placed.get(found) == Ok(false) {
            self.commands.entity(found).try_insert_if_new(PoseHistory::default());
        }
        Some(found)
    }

    fn is_named(&self, entity: Entity, name: &str) -> bool {
        self.names.get(entity).is_ok_and(|own| own.as_str() == name)
    }

    /// All that is below the effect's parent, but for effects and their parts.
    fn scene_of(&self, root: Entity) -> impl Iterator<Item = Entity> {
        let mut pending: Vec<Entity> =
            self.parents.get(root).map(ChildOf::parent).into_iter().collect();
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            let children = self.children.get(next).into_iter().flatten();
            pending.extend(
                children.rev().filter(|&&child| child != root && !self.parts.contains(child)),
            );
            Some(next)
        })
    }

    fn bone(&mut self, name: &str, root: Entity) -> Option<Entity> {
        let parent = self.parents.get(root).ok()?.parent();
        if self.searches.run != self.ticks.this_run() {
            let Searches { found, arrived, run } = &mut *self.searches;
            found.swap(0, 1);
            found[0].clear();
            *arrived = self.arrivals.iter().map(|it| FixedHasher.hash_one(it.as_str())).collect();
            if *run != self.ticks.last_run() {
                found[1].clear();
            }
            *run = self.ticks.this_run();
        }
        let key = (parent, FixedHasher.hash_one(name));
        let is_there = |bone: Entity| {
            self.is_named(bone, name)
                && (bone == parent || self.parents.iter_ancestors(bone).any(|it| it == parent))
        };
        let bone = match self.searches.found.each_ref().map(|it| it.get(&key).copied()) {
            [Some(known), _] => return known,
            [_, Some(Some(bone))] if is_there(bone) => Some(bone),
            [_, Some(None)] if !self.searches.arrived.contains(&key.1) => None,
            _ => {
                self.scene_of(root).find(|&it| self.is_named(it, name) && self.placed.contains(it))
            }
        };
        self.searches.found[0].insert(key, bone);
        bone
    }

    /// A model's scene has no entities until it has loaded.
    fn is_in_an_empty_scene(&self, root: Entity) -> bool {
        self.scene_of(root).take(2).count() == 1
    }

    fn missing(&self, name: &str, root: Entity) -> String {
        let given = self
            .anchors
            .get(root)
            .into_iter()
            .flat_map(|it| it.0.iter().map(|(own, _)| own.as_str()));
        let parts = self.parts.get(root).into_iter().flat_map(|parts| parts.iter());
        let named = self.names.iter_many(parts.chain(self.scene_of(root))).map(Name::as_str);
        let advice = format::nearest_names(name, given.chain(named));
        format!("no entry of `Anchors`, no bone and no part is named `{name}`{advice}")
    }
}
