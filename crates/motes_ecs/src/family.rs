//! Joins sub-emitters to their parents, and hands hits and deaths down to them.

use bevy::prelude::*;
use motes_core::{
    Particles, Pose,
    effect::{Emitter, Parent},
    step::{Heritage, Tick},
};

use crate::{EffectPart, EffectParts, EmitterState, PoolStep, instance::Place};

/// On an emitter that has a `parent`.
#[derive(Component, Debug)]
pub struct SubEmitter {
    rule: Parent,
    /// How many ancestors it has.
    pub(crate) generation: usize,
    pub(crate) parent: Option<Entity>,
}

impl SubEmitter {
    pub(crate) fn new(rule: Parent, generation: usize) -> Self {
        Self { rule, generation, parent: None }
    }

    /// The emitter that it emits along, if it does. The key of a particle of that emitter is the
    /// strand of the particles that it left behind.
    pub fn trailed(&self) -> Option<Entity> {
        self.parent.filter(|_| matches!(self.rule, Parent::Along(_)))
    }

    /// `own` is the sub-emitter's step, and `pool` and `tick` are the parent's.
    pub(crate) fn heritage<'a>(
        &'a self,
        (place, own): (&Place, &Tick),
        (pool, tick): (&'a Particles, &'a Tick),
    ) -> Heritage<'a> {
        let rotation = own.to.rotation * place.0.rotation.conjugate();
        Heritage {
            rule: &self.rule,
            pool,
            tick,
            effect: Pose { rotation, ..own.to },
            place: place.0,
        }
    }
}

/// What a pool's sub-emitters need it to record.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Owed {
    /// Whether it has any.
    pub children: bool,
    pub hits: bool,
    pub distance: bool,
}

pub(crate) fn link(
    mut children: Query<(&mut SubEmitter, &EffectPart, &EmitterState)>,
    (parts, names): (Query<&EffectParts>, Query<&Name, With<Emitter>>),
    mut steps: Query<&mut PoolStep>,
    mut parents: Local<Vec<Entity>>,
) {
    for parent in parents.drain(..) {
        steps.get_mut(parent).into_iter().for_each(|mut step| step.owed = default());
    }
    for (mut child, part, state) in &mut children {
        let wanted = child.rule.inheritance().map_or("", |from| &from.emitter);
        let is_parent =
            |&entity: &Entity| names.get(entity).is_ok_and(|own| own.as_str() == wanted);
        let search = || parts.get(part.effect()).ok()?.iter().find(is_parent);
        child.parent = child.parent.filter(is_parent).or_else(search);

        let Some(mut step) = child.parent.and_then(|parent| steps.get_mut(parent).ok()) else {
            continue;
        };
        step.owed.children = true;
        step.owed.hits |= matches!(child.rule, Parent::OnHit(_) | Parent::OnDeath(_));
        step.owed.distance |= child.trailed().is_some() && state.settings().per_distance > 0.0;
        parents.extend(child.parent);
    }
}

/// The dead have been marked, and are not yet removed.
pub(crate) fn hand_down(
    children: Query<(Entity, &SubEmitter, &Place)>,
    mut pools: Query<(&mut Particles, &mut EmitterState, &mut PoolStep)>,
) {
    for (entity, child, place) in &children {
        let pair = child.parent.and_then(|parent| pools.get_many_mut([entity, parent]).ok());
        let Some([(mut pool, mut state, step), (parent, _, its_step)]) = pair else { continue };
        if its_step.is_active() && !parent.is_empty() {
            let PoolStep { tick, hits, .. } = its_step.into_inner();
            let heritage = child.heritage((place, &step.tick), (&parent, tick));
            state.source.inherit(&heritage, hits.sorted(), &mut pool);
        }
    }
}
