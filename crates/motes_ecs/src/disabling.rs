//! Bevy's `Disabled` pauses and hides an effect, or one part of it.
//!
//! It is carried down to all that Motes has spawned for the entity. So no system has to look at an
//! entity's owner: what is disabled is not in its queries.

use bevy::{
    ecs::{component::Mutable, entity_disabling::Disabled, system::SystemParam},
    prelude::*,
};
use motes_core::effect::*;

use crate::{
    effect::{EffectParameters, EffectPart, EffectParts, FromFile, Playback},
    entities::{EmittedBy, ParticleEntities, ParticleRef},
    physics::Spring,
    pool::{Pool, PoolStep},
    scene::{PoseHistory, Teleported, Transient},
};

/// Beside a `Disabled` that came from the entity's owner, and goes when that one does.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[reflect(Component, Default)]
struct DisabledWithOwner;

pub(crate) fn register(app: &mut App) {
    app.register_type::<DisabledWithOwner>()
        .add_observer(disable_owned)
        .add_observer(enable_owned)
        .add_observer(pause_pool)
        .add_observer(resume_pool)
        .add_observer(leave_pool)
        .add_observer(forget_path)
        .add_observer(mark_file_settings_changed::<Emitter>)
        .add_observer(mark_file_settings_changed::<Cloth>)
        .add_observer(mark_changed_when_enabled::<EffectParameters>)
        .add_observer(mark_changed_when_enabled::<Structure>)
        .add_observer(mark_changed_when_enabled::<Spring>)
        .add_observer(mark_changed_when_enabled::<ForceField>)
        .add_observer(mark_changed_when_enabled::<ParticleCollider>)
        .add_observer(mark_changed_when_enabled::<Billboard>)
        .add_observer(mark_changed_when_enabled::<Ribbon>)
        .add_observer(mark_changed_when_enabled::<Solid>)
        .add_observer(mark_changed_when_enabled::<SpringLook>)
        .add_observer(mark_changed_when_enabled::<ParticleLights>);
}

/// An observer for a component that is read when it changes. A system does not see a change that is
/// made while the entity is disabled, or that it was spawned so.
pub fn mark_changed_when_enabled<C: Component<Mutability = Mutable>>(
    enabled: On<Remove, Disabled>,
    mut components: Query<&mut C, Allow<Disabled>>,
) {
    if let Ok(mut component) = components.get_mut(enabled.entity) {
        component.set_changed();
    }
}

/// Likewise, and settings that are their file's still count as that.
fn mark_file_settings_changed<C: Component<Mutability = Mutable>>(
    enabled: On<Remove, Disabled>,
    mut components: Query<(&mut C, Option<&mut FromFile>), Allow<Disabled>>,
) {
    let Ok((mut settings, from_file)) = components.get_mut(enabled.entity) else { return };
    let from_file = from_file.filter(|it| it.written == settings.last_changed());
    settings.set_changed();
    if let Some(mut from_file) = from_file {
        from_file.written = settings.last_changed();
    }
}

/// Finds what Motes has spawned for an entity.
#[derive(SystemParam)]
struct Owned<'w, 's> {
    parts: Query<'w, 's, &'static EffectParts, Allow<Disabled>>,
    particles: Query<'w, 's, &'static ParticleEntities, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, (With<Pool>, Allow<Disabled>)>,
    transients: Query<'w, 's, Entity, (With<Transient>, Allow<Disabled>)>,
}

impl Owned<'_, '_> {
    fn by(&self, owner: Entity) -> impl Iterator<Item = Entity> {
        let parts = self.parts.get(owner).into_iter().flat_map(|parts| parts.iter());
        let particles = self.particles.get(owner).into_iter().flat_map(|it| &it.list);
        let children = self.children.get(owner).into_iter().flatten();
        parts.chain(particles.map(|it| it.entity)).chain(self.transients.iter_many(children))
    }
}

fn disable_owned(
    disabled: On<Add, Disabled>,
    owned: Owned,
    enabled: Query<(), Without<Disabled>>,
    mut commands: Commands,
) {
    for entity in owned.by(disabled.entity).filter(|&entity| enabled.contains(entity)) {
        commands.entity(entity).try_insert((Disabled, DisabledWithOwner));
    }
}

fn enable_owned(
    enabled: On<Remove, Disabled>,
    owned: Owned,
    followers: Query<Entity, (With<DisabledWithOwner>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for entity in followers.iter_many(owned.by(enabled.entity)) {
        commands.entity(entity).try_remove::<(Disabled, DisabledWithOwner)>();
    }
}

fn pause_pool(
    disabled: On<Add, Disabled>,
    mut pools: Query<(&mut Pool, &mut PoolStep, Option<&EffectPart>), Allow<Disabled>>,
    roots: Query<&Playback, Allow<Disabled>>,
) {
    let Ok((mut pool, mut step, part)) = pools.get_mut(disabled.entity) else { return };
    let root = roots.get(EffectPart::root(part, disabled.entity));
    pool.disabled_at = root.map_or(0.0, Playback::time);
    step.context.time += std::mem::take(&mut step.context.dt);
}

/// A part that was disabled by itself goes on from its own time, behind its effect's.
fn resume_pool(
    enabled: On<Remove, Disabled>,
    mut pools: Query<(&mut Pool, &EffectPart), Allow<Disabled>>,
    roots: Query<&Playback, Allow<Disabled>>,
) {
    if let Ok((mut pool, part)) = pools.get_mut(enabled.entity)
        && let Ok(root) = roots.get(part.effect())
    {
        pool.lag += root.time() - pool.disabled_at;
    }
}

/// A hand-spawned particle waits outside its pool, which takes it in again when it is enabled.
fn leave_pool(
    disabled: On<Add, Disabled>,
    particles: Query<(), (With<ParticleRef>, Without<EmittedBy>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if particles.contains(disabled.entity) {
        commands.entity(disabled.entity).try_remove::<ParticleRef>();
    }
}

/// What was moved while it was disabled has not travelled the way between.
fn forget_path(
    enabled: On<Remove, Disabled>,
    tracked: Query<(), (With<PoseHistory>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    if tracked.contains(enabled.entity) {
        commands.entity(enabled.entity).try_insert(Teleported);
    }
}
