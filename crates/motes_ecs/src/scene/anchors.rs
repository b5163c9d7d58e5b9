//! Finds the entities that targets and pins follow by name.

use bevy::{
    ecs::{entity::MapEntities, entity_disabling::Disabled, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
};

use super::pose_history::PoseHistory;
use crate::effect::{EffectPart, EffectParts};

/// Gives names to a game's entities, such as a character's bones, for a `target` or a pin's `follow`. Put
/// it on a `ParticleEffect`, or on an `Emitter`, a `ForceField` or a `Cloth`. It can change while running,
/// and its names come before those of the effect's own parts.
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

#[derive(SystemParam)]
pub(crate) struct AnchorFinder<'w, 's> {
    anchors: Query<'w, 's, &'static Anchors>,
    parts: Query<'w, 's, &'static EffectParts>,
    names: Query<'w, 's, &'static Name, Allow<Disabled>>,
    placed: Query<'w, 's, Has<PoseHistory>, With<Transform>>,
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
        let given = given.filter(|(own, _)| own == name).map(|(_, anchor)| *anchor);
        let siblings = self.parts.get(root).into_iter().flat_map(|parts| parts.iter());
        let siblings =
            siblings.filter(|&part| self.names.get(part).is_ok_and(|own| own.as_str() == name));
        let mut named = given.chain(siblings).peekable();
        if named.peek().is_none() && !self.logged.contains(name) {
            self.logged.insert(name.to_owned());
            report(format!("no entry of `Anchors` and no part is named `{name}`"));
        }
        let found = named.find(|&anchor| self.placed.contains(anchor))?;
        if self.placed.get(found) == Ok(false) {
            self.commands.entity(found).try_insert_if_new(PoseHistory::default());
        }
        Some(found)
    }
}
