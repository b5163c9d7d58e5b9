//! Keeps each entity's look resolved, as its components change and its assets arrive.

use std::any::{Any, TypeId};

use bevy::{
    core_pipeline::prepass::MotionVectorPrepass,
    ecs::{entity_disabling::Disabled, schedule::ScheduleConfigs, system::ScheduleSystem},
    prelude::*,
};
use motes_core::{
    effect::{Backend, Emitter, Space},
    format,
    particles::{Attribute, Attributes, Particles},
};
use motes_ecs::{BackendStatus, EffectPart, LastError, MotesFrame, PoolStep};

use super::{
    given::Given,
    key::{LookKey, ProgramKey, Variants},
    look::{Description, Look, Winding},
};
use crate::library::{Dependencies, LookAssets};

/// The looks' parts of the main world's frame.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LookSystems {
    /// Updates each [`Appearance`], before the simulation steps.
    Resolve,
    /// Fills each `GeneratedInstances`, after it has stepped.
    Generate,
}

/// A look's entry in the list of all looks.
pub(crate) struct Registration {
    pub build: fn(&mut App),
    finish: fn(&mut App),
    resolver: fn() -> ScheduleConfigs<ScheduleSystem>,
}

impl Registration {
    pub const fn of<L: Look>() -> Self {
        Self { build: L::build, finish: L::finish, resolver: || resolve::<L>.into_configs() }
    }
}

/// Adds the looks to an app that has a renderer. An entity gets the first that accepts it.
pub(crate) fn add_looks(app: &mut App, looks: &[Registration]) {
    for look in looks {
        (look.finish)(app);
    }
    let resolvers = looks.iter().map(|look| (look.resolver)());
    if let Some(in_order) = resolvers.reduce(|earlier, next| (earlier, next).chain()) {
        app.add_systems(MotesFrame, in_order.in_set(LookSystems::Resolve));
    }
}

/// How an entity is drawn.
#[derive(Component, Debug, Default)]
#[require(Visibility)]
pub(crate) struct Appearance {
    /// Its last valid look.
    pub look: Option<Resolved>,
    /// What that was last worked out from, so that the removal of a component is noticed.
    inputs: Option<Inputs>,
    /// Whether some look has accepted the entity in this frame.
    is_claimed: bool,
    error: LastError,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Inputs {
    look: TypeId,
    given: [bool; 5],
    wants_motion: bool,
}

/// A look that has been worked out.
#[derive(Debug)]
pub(crate) struct Resolved {
    /// There are none while a model loads.
    pub layers: Vec<Layer>,
    pub dependencies: Dependencies,
    /// The greatest of its layers'.
    pub reach: f32,
    pub streak: f32,
    settings: Box<dyn Any + Send + Sync>,
}

/// One draw of all of an entity's instances.
#[derive(Debug, Deref)]
pub(crate) struct Layer {
    pub key: LookKey,
    #[deref]
    description: Description,
}

impl Resolved {
    /// The valid settings that it was made from, if they are an `S`.
    pub fn settings<S: Component>(&self) -> Option<&S> {
        self.settings.downcast_ref()
    }

    /// Whether the program of any of its layers passes a test.
    pub fn any(&self, test: impl Fn(&ProgramKey) -> bool) -> bool {
        self.layers.iter().any(|layer| test(&layer.key.program))
    }

    pub fn is_generated(&self) -> bool {
        self.any(ProgramKey::is_generated)
    }
}

/// Claims the entities that `L` draws, and resolves those whose components have changed. Disabled ones
/// are among them, so that no change is missed.
fn resolve<L: Look>(
    mut entities: Query<(NameOrEntity, &mut Appearance, Ref<L::Settings>, Given), Allow<Disabled>>,
    motion_cameras: Query<(), With<MotionVectorPrepass>>,
    mut assets: LookAssets,
    mut variants: Local<Variants<L>>,
) {
    let wants_motion = !motion_cameras.is_empty();
    for (name, mut appearance, settings, given) in &mut entities {
        if appearance.is_claimed || !L::accepts(&settings, &given) {
            continue;
        }
        appearance.is_claimed = true;
        let changes = given.changes();
        let inputs = Some(Inputs {
            look: TypeId::of::<L>(),
            given: changes.map(|it| it.is_some()),
            wants_motion,
        });
        let is_stale = appearance.inputs != inputs
            || settings.is_changed()
            || changes.contains(&Some(true))
            || appearance.look.as_ref().is_some_and(|look| assets.is_stale(&look.dependencies));
        if !is_stale {
            continue;
        }
        appearance.inputs = inputs;

        let mut settings = L::Settings::clone(&settings);
        let error = format::validate(&mut settings).err();
        if error.is_none() {
            let layer = |(look, description): (L, Description)| {
                let variant = variants.intern(look, wants_motion);
                let program =
                    ProgramKey { variant, is_local: false, is_resident: false, is_varied: false };
                let (bindings, mesh) = (description.bindings.clone(), description.mesh);
                Layer {
                    key: LookKey { program, bindings, mesh, winding: Winding::Original },
                    description,
                }
            };
            let (layers, dependencies) =
                assets.tracking(|assets| L::resolve(&settings, &given, assets));
            let layers: Vec<Layer> = layers.into_iter().map(layer).collect();
            appearance.look = Some(Resolved {
                reach: layers.iter().map(|it| it.reach).fold(0.0, f32::max),
                streak: layers.iter().map(|it| it.streak).fold(0.0, f32::max),
                layers,
                dependencies,
                settings: Box::new(settings),
            });
        }
        appearance.error.report(error, format_args!("look of {name}"));
    }
}

/// Stops drawing the entities that no look has claimed, and frees the others for the next frame.
pub(crate) fn clear_removed_looks(mut appearances: Query<&mut Appearance, Allow<Disabled>>) {
    for mut appearance in &mut appearances {
        if !appearance.is_claimed && appearance.inputs.is_some() {
            *appearance = Appearance::default();
        }
        appearance.is_claimed = false;
    }
}

/// Notes in each emitter's key which back end its particles are on, which space they are in, and what they store.
pub(crate) fn follow_pools(
    mut emitters: Query<(
        Entity,
        &mut Appearance,
        &Emitter,
        &Particles,
        &PoolStep,
        Option<&EffectPart>,
    )>,
    effects: Query<&BackendStatus>,
) {
    for (entity, mut appearance, emitter, pool, step, part) in &mut emitters {
        let Some(look) = &mut appearance.look else { continue };
        let status = effects.get(EffectPart::root(part, entity));
        let is_local = emitter.space == Space::Local || step.space() == Space::Local;
        let stored = pool.stored();
        for program in look.layers.iter_mut().map(|layer| &mut layer.key.program) {
            let shows_attributes =
                stored.contains(Attribute::Custom) && program.variant.reads_attributes;
            program.is_local = is_local && !program.is_generated();
            program.is_resident = status.is_ok_and(|status| status.running() == Backend::Gpu);
            program.is_varied = (stored.intersects(Attributes::DRAWN) || shows_attributes)
                && !program.is_generated();
        }
    }
}
