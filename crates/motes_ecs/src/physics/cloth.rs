//! What a cloth entity holds while it runs.

use bevy::{
    ecs::{change_detection::Tick, query::QueryData},
    prelude::*,
};
use motes_core::{
    dynamics::cloth::{Anchor, ClothInstance, TopologyCache},
    effect::{Cloth, Collision, Emitter, force::Drag},
    format,
    particles::Particles,
};

use super::grab::Grab;
use crate::{
    effect::{EffectPart, EffectParts, FromFile},
    error_log::LastError,
    jobs,
    pool::{PassiveState, Pool, PoolStep},
    scene::{AwaitsAsset, PoseHistory},
    settings::MotesSettings,
};

/// Says which entities the pins that `follow` a name move with, such as a character's bones. Put
/// it on a `Cloth`, or on the `ParticleEffect` that holds one. It can change while running.
///
/// A pin keeps the place that it had, against an anchor, when it first found it. That outlasts a
/// restart. If the anchor is despawned or replaced, the pin changes hands where it is. Insert
/// `Teleported` on an anchor that jumps, or on an ancestor, and the whole cloth jumps with it.
#[derive(Component, Debug, Clone, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Anchors(pub Vec<(String, Entity)>);

impl Anchors {
    /// These anchors and one more.
    pub fn with(mut self, name: impl Into<String>, entity: Entity) -> Self {
        self.0.push((name.into(), entity));
        self
    }
}

/// The running state of a cloth.
#[derive(Component, Debug, Default)]
#[require(PassiveState)]
pub struct ClothState {
    /// Its settings, its constraints and its faces.
    pub instance: ClothInstance,
    /// Where each particle is drawn in this frame, in the world.
    pub drawn: Vec<Vec3>,
    /// The entity that each pin follows.
    anchors: Vec<Entity>,
    /// Whether it has had valid settings.
    is_valid: bool,
    /// The change of its `Cloth` that it last took.
    configured: Option<Tick>,
    error: LastError,
}

impl ClothState {
    /// Adds `offset` to every position in the world that it keeps. The caller shifts the pool.
    pub fn shift_origin(&mut self, offset: Vec3) {
        self.instance.shift_origin(offset);
        for position in &mut self.drawn {
            *position += offset;
        }
    }
}

pub(crate) fn remove_state(removed: On<Remove, Cloth>, mut commands: Commands) {
    Pool::remove_from(commands.entity(removed.entity).try_remove::<(ClothState, PassiveState)>());
}

/// Finds the entity that each pin follows.
pub(crate) fn find_anchors(
    mut cloths: Query<(Entity, &Cloth, &mut ClothState, Option<&EffectPart>)>,
    anchors: Query<&Anchors>,
    parts: Query<&EffectParts>,
    names: Query<&Name>,
    placed: Query<Has<PoseHistory>, With<Transform>>,
    mut commands: Commands,
) {
    for (entity, cloth, mut state, part) in &mut cloths {
        let root = EffectPart::root(part, entity);
        let find = |name: &str| {
            let given = anchors.iter_many([entity, root]).flat_map(|anchors| &anchors.0);
            let given = given.filter(|(own, _)| own == name).map(|(_, anchor)| *anchor);
            let siblings = parts.get(root).into_iter().flat_map(|parts| parts.iter());
            let siblings =
                siblings.filter(|&part| names.get(part).is_ok_and(|own| own.as_str() == name));
            given.chain(siblings).find(|&anchor| placed.contains(anchor))
        };
        state.anchors.clear();
        state.anchors.extend(cloth.pins.iter().map(|pin| find(&pin.follow).unwrap_or(entity)));
        for &anchor in state.anchors.iter().filter(|&&anchor| placed.get(anchor) == Ok(false)) {
            commands.entity(anchor).try_insert_if_new(PoseHistory::default());
        }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct ConfiguredCloth {
    name: NameOrEntity,
    settings: Ref<'static, Cloth>,
    state: &'static mut ClothState,
    passive: &'static mut PassiveState,
    particles: &'static mut Particles,
    step: &'static PoolStep,
    poses: &'static PoseHistory,
    from_file: Option<&'static mut FromFile>,
}

/// Takes new settings, and lays out a cloth that has been restarted or has lost a particle.
pub(crate) fn configure(
    mut cloths: Query<ConfiguredCloth, (Without<Emitter>, Without<AwaitsAsset>)>,
    mut topologies: ResMut<TopologyCache>,
) {
    for mut cloth in &mut cloths {
        let changed = cloth.settings.last_changed();
        if cloth.state.configured.replace(changed) != Some(changed) {
            cloth.take_settings(&mut topologies);
        }
        let ClothState { instance, is_valid: true, .. } = &mut *cloth.state else { continue };
        if instance.fits(&cloth.particles) {
            instance.rescale(&mut cloth.particles, &cloth.poses.now);
        } else {
            let settings = instance.settings().clone();
            instance.update(&settings, &mut cloth.particles, &cloth.poses.now, &mut topologies);
        }
    }
}

impl ConfiguredClothItem<'_, '_> {
    /// Invalid settings change nothing.
    fn take_settings(&mut self, topologies: &mut TopologyCache) {
        let settings = &*self.settings;
        // A parameter has been checked as it was set.
        let is_checked = self.from_file.as_ref().is_some_and(|it| it.runs(&self.settings));
        let is_same = || self.state.is_valid && settings == self.state.instance.settings();
        let error = if is_checked || is_same() {
            None
        } else {
            format::validate(&mut settings.clone()).err()
        };
        if error.is_none() {
            // Its particles feel forces as any others do, and damping is one more of them.
            let forces =
                settings.forces.iter().cloned().chain([Drag { rate: settings.damping }.into()]);
            self.passive.configure(
                forces,
                Collision::default(),
                &mut self.particles,
                self.step.time(),
            );
            self.state.instance.update(settings, &mut self.particles, &self.poses.now, topologies);
            self.state.is_valid = true;
            if let Some(from_file) = &mut self.from_file {
                from_file.is_running = true;
            }
        }
        self.state.error.report(error, format_args!("cloth {}", self.name));
    }
}

/// Adds the force of the air.
pub(crate) fn apply_air(
    mut cloths: Query<(&mut ClothState, &mut Particles, &PoolStep)>,
    settings: Res<MotesSettings>,
) {
    let work = cloths.iter().map(|(_, pool, _)| 16 * pool.len()).sum();
    let moving = cloths
        .iter_mut()
        .filter(|(state, pool, step)| step.is_active() && state.instance.fits(pool));
    jobs::run(&settings, work, moving, |(mut state, mut pool, step)| {
        state.instance.apply_aerodynamics(&mut pool, &step.context)
    });
}

/// Tells each pin where its anchor goes in this step.
pub(crate) fn aim_pins(
    mut cloths: Query<(
        Entity,
        &mut ClothState,
        &mut Particles,
        &PoolStep,
        &PoseHistory,
        Option<&Grab>,
    )>,
    histories: Query<&PoseHistory>,
) {
    for (entity, mut state, mut pool, step, own, grab) in &mut cloths {
        let ClothState { instance, anchors, .. } = &mut *state;
        let tracked = |entity: Entity, &PoseHistory { from, to, now, .. }: &PoseHistory| Anchor {
            id: entity.to_bits(),
            from,
            to,
            now,
        };
        let own = tracked(entity, own);
        let anchor = |pin: usize| {
            let found = anchors
                .get(pin)
                .and_then(|&anchor| Some(tracked(anchor, histories.get(anchor).ok()?)));
            found.unwrap_or(own)
        };
        if step.is_active() && instance.fits(&pool) {
            instance.aim_pins(&mut pool, &own, anchor, grab.map(|grab| (grab.key, grab.target)));
        }
    }
}

/// Notes where each particle is drawn in this frame.
pub(crate) fn publish(
    mut cloths: Query<(&mut ClothState, &Particles, &PoolStep)>,
    histories: Query<&PoseHistory>,
) {
    for (mut state, pool, step) in &mut cloths {
        let ClothState { instance, drawn, .. } = &mut *state;
        drawn.clear();
        if instance.fits(pool) {
            step.moment().list_positions(&pool.columns(), drawn, step.context.simd);
            instance
                .catch_up(drawn, |anchor| Some(histories.get(Entity::from_bits(anchor)).ok()?.now));
        }
    }
}
