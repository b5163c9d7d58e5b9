//! The entities that take a step of a seek, while the rest of the world stands still.

use bevy::{
    ecs::{
        entity::EntityIndexSet,
        query::{IterQueryData, QueryData, QueryFilter, ROQueryItem},
        system::SystemParam,
    },
    prelude::*,
};
use motes_core::collision::Scope;

use crate::clock::StepClock;

/// The effects that are seeking or prewarming in the running step.
#[derive(Resource, Default)]
pub(crate) struct Seekers {
    /// Their roots and their parts.
    pub entities: EntityIndexSet,
    /// Whether the same ones took the last step. That step has put all the others to rest, so this
    /// one need not visit them.
    pub are_alone: bool,
}

/// Narrows a query to the entities that the running step has to visit. That is all of them, but
/// in a seek, whose cost must not grow with the rest of the game.
#[derive(SystemParam)]
pub struct Stepping<'w> {
    seekers: Res<'w, Seekers>,
    clock: Res<'w, StepClock>,
}

impl Stepping<'_> {
    /// Whether the step is one of a seek or a prewarm.
    pub fn is_seek(&self) -> bool {
        self.clock.seeking
    }

    /// Whether the step visits every entity.
    pub(crate) fn visits_all(&self) -> bool {
        !self.seekers.are_alone
    }

    /// Whether a force field or a collider can act on any pool that the step visits.
    pub(crate) fn is_within(&self, scope: Scope) -> bool {
        let is_seeking = |effect| self.seekers.entities.contains(&Entity::from_bits(effect));
        self.visits_all() || scope.only_for.is_none_or(is_seeking)
    }

    /// The items of a query that the step has to visit.
    #[inline]
    pub fn iter<'a, 's, D: QueryData, F: QueryFilter>(
        &'a self,
        query: &'a Query<'_, 's, D, F>,
    ) -> impl Iterator<Item = ROQueryItem<'a, 's, D>> {
        if self.visits_all() {
            Visit::All(query.iter())
        } else {
            Visit::Seekers(query.iter_many_unique(&self.seekers.entities))
        }
    }

    /// The same, to change.
    #[inline]
    pub fn iter_mut<'a, 's, D: IterQueryData, F: QueryFilter>(
        &'a self,
        query: &'a mut Query<'_, 's, D, F>,
    ) -> impl Iterator<Item = D::Item<'a, 's>> {
        if self.visits_all() {
            Visit::All(query.iter_mut())
        } else {
            Visit::Seekers(query.iter_many_unique_mut(&self.seekers.entities))
        }
    }
}

/// A run condition: whether the step visits every entity, or else one that passes the filter.
pub(crate) fn visits<F: QueryFilter + 'static>(stepping: Stepping, query: Query<(), F>) -> bool {
    stepping.visits_all() || stepping.iter(&query).next().is_some()
}

enum Visit<A, S> {
    All(A),
    Seekers(S),
}

impl<A: Iterator, S: Iterator<Item = A::Item>> Iterator for Visit<A, S> {
    type Item = A::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<A::Item> {
        match self {
            Self::All(items) => items.next(),
            Self::Seekers(items) => items.next(),
        }
    }
}
