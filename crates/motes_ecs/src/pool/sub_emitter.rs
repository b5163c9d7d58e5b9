//! Links sub-emitters to their parents, and hands the parents' hits and deaths to them.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use motes_core::{
    effect::{Emitter, Parent},
    emission::{ParentContext, ParentCurves},
    particles::Particles,
    pose::Pose,
    step::StepContext,
};

use super::{emitter::EmitterState, pool_step::PoolStep, state::Events};
use crate::{
    effect::{EffectPart, EffectParts, RestPose},
    seekers::Stepping,
};

/// On an emitter that has a `parent`.
#[derive(Component, Debug)]
pub struct SubEmitter {
    rule: Parent,
    /// How many ancestors it has.
    pub(crate) generation: usize,
    pub(crate) parent: Option<Entity>,
    /// A copy of that one's curves, if the rule takes them.
    curves: Option<ParentCurves>,
}

impl SubEmitter {
    pub(crate) fn new(rule: Parent, generation: usize) -> Self {
        Self { rule, generation, parent: None, curves: None }
    }

    /// The emitter that it emits along, if it does. The key of a particle of that emitter is the
    /// strand of the particles that it left behind.
    pub fn trailed(&self) -> Option<Entity> {
        self.parent.filter(|_| matches!(self.rule, Parent::Along(_)))
    }

    /// Its view of its parent. `own` is the sub-emitter's step.
    pub(crate) fn context<'a>(
        &'a self,
        rest: &RestPose,
        own: &StepContext,
        parent: &'a Particles,
        parent_step: &'a StepContext,
    ) -> ParentContext<'a> {
        let untilt = Pose::new(Vec3::ZERO, rest.0.rotation.conjugate(), Vec3::ONE);
        let effect = own.to.then(&untilt);
        ParentContext {
            rule: &self.rule,
            pool: parent,
            step: parent_step,
            effect,
            place: rest.0,
            curves: self.curves.as_ref(),
        }
    }
}

/// Finds each sub-emitter's parent, and tells the parent what to record.
pub(crate) fn link(
    mut children: Query<(&mut SubEmitter, &EffectPart, &mut EmitterState, &Particles)>,
    pools: Query<&Particles, Allow<Disabled>>,
    parts: Query<&EffectParts>,
    emitters: Query<(&Name, &Emitter), Allow<Disabled>>,
    mut events: Query<&mut Events, Allow<Disabled>>,
    mut parents: Local<Vec<Entity>>,
) {
    for parent in parents.drain(..) {
        if let Ok(mut events) = events.get_mut(parent) {
            events.required = default();
        }
    }
    for (mut child, part, mut state, own) in &mut children {
        let wanted = child.rule.inheritance().map_or("", |from| &from.emitter);
        let is_parent =
            |&entity: &Entity| emitters.get(entity).is_ok_and(|(own, _)| own.as_str() == wanted);
        let search = || parts.get(part.effect()).ok()?.iter().find(is_parent);
        child.parent = child.parent.filter(is_parent).or_else(search);

        if child.rule.inheritance().is_some_and(|from| from.over_life)
            && let Some((_, parent)) = child.parent.and_then(|parent| emitters.get(parent).ok())
        {
            let curves = child.curves.get_or_insert_default();
            curves.size.0.clone_from(&parent.size_over_life.0);
            curves.color.0.clone_from(&parent.color_over_life.0);
        }
        if !state.settings().attributes.0.is_empty() {
            let inherits = child.rule.inheritance().is_some_and(|from| from.attributes);
            let parent =
                child.parent.filter(|_| inherits).and_then(|parent| pools.get(parent).ok());
            let taken =
                parent.map(|parent| own.attribute_names().taken_from(&parent.attribute_names()));
            state.variations_mut().inherited = taken.unwrap_or_default();
        }
        let Some(mut events) = child.parent.and_then(|parent| events.get_mut(parent).ok()) else {
            continue;
        };
        let required = &mut events.required;
        required.births |= matches!(child.rule, Parent::OnBirth(_) | Parent::Along(_));
        required.hits |= matches!(child.rule, Parent::OnHit(_) | Parent::OnDeath(_));
        required.distance |= child.trailed().is_some() && state.settings().per_distance > 0.0;
        parents.extend(child.parent);
    }
}

/// Makes spawn events of the parents' hits and deaths. The dead have been marked, and are not yet removed.
pub(crate) fn add_events(
    children: Query<(Entity, &SubEmitter, &RestPose)>,
    mut pools: Query<(&mut Particles, &mut EmitterState, &PoolStep, &mut Events)>,
    stepping: Stepping,
) {
    for (entity, child, rest) in stepping.iter(&children) {
        let pair = child.parent.and_then(|parent| pools.get_many_mut([entity, parent]).ok());
        let Some([(mut pool, mut state, step, _), (parent, _, parent_step, mut events)]) = pair
        else {
            continue;
        };
        if parent_step.is_active() && !parent.is_empty() {
            let parent = child.context(rest, &step.context, &parent, &parent_step.context);
            state.add_parent_events(&parent, events.hits.sorted(), &mut pool);
        }
    }
}
