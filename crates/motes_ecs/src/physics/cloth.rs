//! What a cloth entity holds while it runs.

use std::sync::Arc;

use bevy::{
    ecs::{change_detection::Tick, query::QueryData, system::SystemParam},
    prelude::*,
};
use motes_core::{
    dynamics::cloth::{Anchor, ClothInstance, Placement, SkeletonPose, TopologyCache},
    effect::{Cloth, Collision, Emitter, force::Drag, preview::Viewpoint},
    format,
    particles::Particles,
};

use super::{grab::Grab, worn::Worn};
use crate::{
    effect::{EffectInstance, EffectPart, FromFile, Prewarming},
    error_log::LastError,
    jobs,
    pool::{OverBudget, PassiveState, Pool, PoolStep},
    scene::{AnchorFinder, AwaitsAsset, PoseHistory, Rig},
    settings::MotesSettings,
};

/// The running state of a cloth.
#[derive(Component, Debug, Default)]
#[require(PassiveState)]
pub struct ClothState {
    /// Its settings, its constraints and its faces.
    pub instance: ClothInstance,
    /// Where each particle is drawn in this frame, in the world. It is empty if none is.
    pub drawn: Vec<Vec3>,
    /// Whether the renderer draws it in 2D.
    pub is_drawn_in_2d: bool,
    /// The entity that each pin follows.
    anchors: Vec<Entity>,
    /// Whether it has had valid settings.
    is_valid: bool,
    /// The change of its `Cloth` that it last took.
    configured: Option<Tick>,
    error: LastError,
    /// Working memory for the pose of its character, and the jumps of that which it has followed.
    skeleton: SkeletonPose,
    teleports: u32,
}

impl ClothState {
    /// The pose of the character that wears it, as it is drawn. It is that only once the frame's steps are over.
    pub fn skeleton(&self) -> &SkeletonPose {
        &self.skeleton
    }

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
    mut cloths: Query<(NameOrEntity, &Cloth, &mut ClothState, Option<&EffectPart>)>,
    mut finder: AnchorFinder,
) {
    for (label, cloth, mut state, part) in &mut cloths {
        state.anchors.clear();
        for (index, pin) in cloth.pins.iter().enumerate().filter(|_| !cloth.shape.is_worn()) {
            let found = finder.find(&pin.follow, label.entity, part, |missing| {
                warn!("cloth {label}: pins[{index}].follow: {missing}, so the pin stays with the cloth's own entity");
            });
            state.anchors.push(found.unwrap_or(label.entity));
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
    worn: Option<(&'static Worn, &'static Rig)>,
}

/// Takes new settings, and lays out a cloth that has been restarted or has lost a particle.
pub(crate) fn configure(
    mut cloths: Query<
        ConfiguredCloth,
        (Without<Emitter>, Without<AwaitsAsset>, Without<OverBudget>),
    >,
    histories: Query<&PoseHistory>,
    mut topologies: ResMut<TopologyCache>,
) {
    for mut cloth in &mut cloths {
        let changed = cloth.settings.last_changed();
        if cloth.state.configured.replace(changed) != Some(changed) {
            cloth.take_settings(&mut topologies, &histories);
        }
        let ClothState { instance, is_valid: true, .. } = &*cloth.state else { continue };
        let garment = cloth.worn.map(|(worn, _)| Arc::as_ptr(&worn.garment));
        let is_stale =
            instance.settings().shape.is_worn() && garment != instance.garment().map(Arc::as_ptr);
        if is_stale || !instance.fits(&cloth.particles) {
            let settings = instance.settings().clone();
            cloth.update(&settings, &mut topologies, &histories);
        }
    }
}

impl ConfiguredClothItem<'_, '_> {
    /// A cloth that a character wears has no particles until that has been found.
    fn update(
        &mut self,
        settings: &Cloth,
        topologies: &mut TopologyCache,
        histories: &Query<&PoseHistory>,
    ) {
        let ClothState { instance, skeleton, .. } = &mut *self.state;
        match self.worn {
            _ if !settings.shape.is_worn() => {
                instance.update(settings, &mut self.particles, &self.poses.now, topologies)
            }
            Some((worn, rig)) if worn.pose(rig, histories, |it| &it.now, skeleton) => {
                instance.wear(settings, &worn.garment, &mut self.particles, skeleton);
            }
            _ => instance.take_off(settings, &mut self.particles),
        }
    }

    /// Invalid settings change nothing.
    fn take_settings(&mut self, topologies: &mut TopologyCache, histories: &Query<&PoseHistory>) {
        let settings = Ref::clone(&self.settings).into_inner();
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
            self.update(settings, topologies, histories);
            self.state.is_valid = true;
            if let Some(from_file) = &mut self.from_file {
                from_file.is_running = true;
            }
        }
        self.state.error.report(error, format_args!("cloth {}", self.name));
    }
}

/// Tells each cloth whether it is 2D, and adds the force of the air.
pub(crate) fn apply_air(
    mut cloths: Query<(&mut ClothState, &mut Particles, &PoolStep, Option<&EffectPart>)>,
    effects: Query<&EffectInstance>,
    settings: Res<MotesSettings>,
) {
    let work = cloths.iter().map(|(_, pool, ..)| 16 * pool.len()).sum();
    let moving = cloths
        .iter_mut()
        .filter(|(state, pool, step, _)| step.is_active() && state.instance.fits(pool));
    jobs::run(&settings, work, moving, |(mut state, mut pool, step, part)| {
        // A flag in 3D lies in the plane z = 0 too, and must leave it to flutter. So its place
        // does not tell whether a cloth is 2D.
        let effect = part.and_then(|part| effects.get(part.effect()).ok()?.effect());
        let is_2d = state.is_drawn_in_2d
            || step.context.to.scale.z == 0.0
            || effect.is_some_and(|effect| matches!(effect.preview.camera, Viewpoint::Flat(_)));
        state.instance.set_2d(is_2d);
        state.instance.apply_aerodynamics(&mut pool, &step.context);
    });
}

/// Finds the roots of hierarchies.
#[derive(SystemParam)]
pub(crate) struct Roots<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    transforms: Query<'w, 's, &'static Transform>,
}

impl Roots<'_, '_> {
    /// The position of an entity's farthest ancestor, or its own if it has no parent.
    pub fn position(&self, entity: Entity) -> Vec3 {
        let root = self.parents.root_ancestor::<ChildOf>(entity);
        self.transforms.get(root).map_or(Vec3::ZERO, |transform| transform.translation)
    }
}

/// Tells each pin where its anchor goes in this step.
pub(crate) fn aim_pins(
    mut cloths: Query<
        (Entity, &mut ClothState, &mut Particles, &PoolStep, &PoseHistory, Option<&Grab>),
        Without<Worn>,
    >,
    histories: Query<&PoseHistory>,
    roots: Roots,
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
            let placement = Placement { own, root: roots.position(entity), time: step.time() };
            let grab = grab.map(|grab| (grab.key, grab.target));
            instance.aim_pins(&mut pool, &placement, anchor, grab);
        }
    }
}

/// Following a skeleton costs about as much, for each particle, as a simple pass over this many.
const SKINNING_COST: usize = 8;

/// The same for the cloths that characters wear.
pub(crate) fn follow_skeletons(
    mut cloths: Query<(&mut ClothState, &mut Particles, &PoolStep, (&Worn, &Rig), Option<&Grab>)>,
    histories: Query<&PoseHistory>,
    settings: Res<MotesSettings>,
) {
    let work = cloths.iter().map(|(_, pool, ..)| SKINNING_COST * pool.len()).sum();
    let moving = cloths
        .iter_mut()
        .filter(|(state, pool, step, ..)| step.is_active() && state.instance.fits(pool));
    jobs::run(&settings, work, moving, |(mut state, mut pool, step, (worn, rig), grab)| {
        let ClothState { instance, skeleton, teleports, .. } = &mut *state;
        if worn.pose(rig, &histories, |it| &it.to, skeleton) {
            let count = worn.teleports(rig, &histories);
            let has_teleported = std::mem::replace(teleports, count) != count;
            instance.follow_skeleton(
                &mut pool,
                skeleton,
                has_teleported,
                &step.context,
                grab.map(|it| (it.key, it.target)),
            );
        }
    });
}

/// Notes where each particle is drawn in this frame.
pub(crate) fn publish(
    mut cloths: Query<(
        &mut ClothState,
        &Particles,
        &PoolStep,
        &PoseHistory,
        Option<(&Worn, &Rig)>,
        Has<Prewarming>,
    )>,
    histories: Query<&PoseHistory>,
    settings: Res<MotesSettings>,
) {
    let work = cloths
        .iter()
        .map(|(_, pool, .., worn, _)| pool.len() * worn.map_or(1, |_| SKINNING_COST))
        .sum();
    jobs::run(
        &settings,
        work,
        cloths.iter_mut(),
        |(mut state, pool, step, own, worn, is_prewarming)| {
            let ClothState { instance, drawn, skeleton, .. } = &mut *state;
            drawn.clear();
            if !instance.fits(pool) || is_prewarming {
                return;
            }
            if let Some((worn, rig)) = worn {
                if worn.pose(rig, &histories, |it| &it.now, skeleton) {
                    instance.draw_on(skeleton, pool, &step.context, step.rewind(), drawn);
                }
            } else {
                step.moment().list_positions(&pool.columns(), drawn, step.context.simd);
                instance.catch_up(drawn, &own.now, |anchor| {
                    Some(histories.get(Entity::from_bits(anchor)).ok()?.now)
                });
            }
        },
    );
}
