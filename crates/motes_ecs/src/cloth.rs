//! What a cloth entity holds while it runs.

use bevy::prelude::*;
use motes_core::{
    Particles,
    cloth::{Anchor, Sheet},
    effect::{Cloth, Emitter, force::Drag},
    setting,
};

use crate::{
    AwaitsAsset, EffectPart, EffectParts, EmitterState, Grab, LastError, MotesSettings, PoolStep,
    jobs, track::Track,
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
#[require(EmitterState)]
pub struct ClothState {
    /// Its springs, pins and faces.
    pub sheet: Sheet,
    /// Where each particle is drawn in this frame, in the world.
    pub drawn: Vec<Vec3>,
    /// The entity that each pin follows.
    anchors: Vec<Entity>,
    /// Whether it has had valid settings.
    valid: bool,
    error: LastError,
}

pub(crate) fn find_anchors(
    mut cloths: Query<(Entity, &Cloth, &mut ClothState, Option<&EffectPart>)>,
    (anchors, parts, names): (Query<&Anchors>, Query<&EffectParts>, Query<&Name>),
    placed: Query<Has<Track>, With<Transform>>,
    mut commands: Commands,
) {
    for (entity, cloth, mut state, part) in &mut cloths {
        let player = EffectPart::player(part, entity);
        let find = |name: &str| {
            let given = anchors.iter_many([entity, player]).flat_map(|anchors| &anchors.0);
            let given = given.filter(|(own, _)| own == name).map(|(_, anchor)| *anchor);
            let siblings = parts.get(player).into_iter().flat_map(|parts| parts.iter());
            let siblings =
                siblings.filter(|&part| names.get(part).is_ok_and(|own| own.as_str() == name));
            given.chain(siblings).find(|&anchor| placed.contains(anchor))
        };
        state.anchors.clear();
        state.anchors.extend(cloth.pins.iter().map(|pin| find(&pin.follow).unwrap_or(entity)));
        for &anchor in state.anchors.iter().filter(|&&anchor| placed.get(anchor) == Ok(false)) {
            commands.entity(anchor).try_insert_if_new(Track::default());
        }
    }
}

/// Takes new settings, and lays out a cloth that has been restarted or has lost a particle.
pub(crate) fn configure(
    mut cloths: Query<
        (
            NameOrEntity,
            Ref<Cloth>,
            &mut ClothState,
            &mut EmitterState,
            &mut Particles,
            &PoolStep,
            &Track,
        ),
        (Without<Emitter>, Without<AwaitsAsset>),
    >,
) {
    for (name, cloth, mut state, mut emitter, mut pool, step, track) in &mut cloths {
        let mut settings = None;
        if cloth.is_changed() && (!state.valid || *cloth != *state.sheet.settings()) {
            let mut new = Cloth::clone(&cloth);
            let result = setting::validate(&mut new).and_then(|()| {
                // Its particles feel forces as an emitter's do, and damping is one more of them.
                let forces = new.forces.iter().cloned().chain([Drag { rate: new.damping }.into()]);
                let as_emitter =
                    Emitter { forces: forces.collect(), capacity: 1 << 20, ..default() };
                emitter.source.configure(&as_emitter, &mut pool, &step.tick)
            });
            settings = result.is_ok().then_some(new);
            state.error.report(result.err(), format_args!("cloth {name}"));
        }
        if state.valid && !state.sheet.fits(&pool) {
            settings.get_or_insert_with(|| state.sheet.settings().clone());
        }
        if let Some(settings) = settings {
            state.sheet.configure(&settings, &mut pool, &track.now);
            state.valid = true;
        } else if state.valid {
            state.sheet.rescale(&mut pool, &track.now);
        }
    }
}

pub(crate) fn blow(
    mut cloths: Query<(&mut ClothState, &mut Particles, &PoolStep)>,
    settings: Res<MotesSettings>,
) {
    let work = cloths.iter().map(|(_, pool, _)| 16 * pool.len()).sum();
    let moving =
        cloths.iter_mut().filter(|(state, pool, step)| step.is_active() && state.sheet.fits(pool));
    jobs::run(&settings, work, moving, |(mut state, mut pool, step)| {
        state.sheet.blow(&mut pool, &step.tick)
    });
}

pub(crate) fn aim_pins(
    mut cloths: Query<(Entity, &mut ClothState, &mut Particles, &PoolStep, &Track, Option<&Grab>)>,
    tracks: Query<&Track>,
) {
    for (entity, mut state, mut pool, step, own, grab) in &mut cloths {
        let ClothState { sheet, anchors, .. } = &mut *state;
        let tracked = |entity: Entity, &Track { from, to, now, .. }: &Track| Anchor {
            id: entity.to_bits(),
            from,
            to,
            now,
        };
        let own = tracked(entity, own);
        let anchor = |pin: usize| {
            let found = anchors
                .get(pin)
                .and_then(|&anchor| Some(tracked(anchor, tracks.get(anchor).ok()?)));
            found.unwrap_or(own)
        };
        if step.is_active() && sheet.fits(&pool) {
            sheet.aim_pins(&mut pool, &own, anchor, grab.map(|grab| (grab.key, grab.target)));
        }
    }
}

pub(crate) fn publish(
    mut cloths: Query<(&mut ClothState, &Particles, &PoolStep)>,
    tracks: Query<&Track>,
) {
    for (mut state, pool, step) in &mut cloths {
        let ClothState { sheet, drawn, .. } = &mut *state;
        drawn.clear();
        if sheet.fits(pool) {
            step.moment().list_positions(&pool.columns(), drawn, step.tick.simd);
            sheet.catch_up(drawn, |anchor| Some(tracks.get(Entity::from_bits(anchor)).ok()?.now));
        }
    }
}
