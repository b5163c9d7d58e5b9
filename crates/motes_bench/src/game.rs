//! What a game adds to a job: parameters, a budget, a system of its own, and a level's colliders.

use bevy::prelude::*;
use bevy_motes::{Effect, EffectAsset, WhenUnseen, prelude::*, scenes::Scene};

use crate::{
    app::MainWorld,
    fountain::{Fountains, WARM_UP, census},
    measure::Side,
    offscreen,
};

/// What is added to some instances of a scene.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    Nothing,
    /// `wind` is set on every instance in every frame.
    Parameter,
    /// A budget that is never reached.
    Budget,
    /// A system between `Force` and `Integrate`, for other pools.
    System,
}

/// Marks the pools that the game's system is for.
#[derive(Component)]
struct Buoyant;

fn buoyancy(mut pools: Query<(&mut Particles, &PoolStep), With<Buoyant>>) {
    for (mut pool, step) in &mut pools {
        for velocity in &mut *pool.columns_mut().velocity[1] {
            *velocity += step.dt();
        }
    }
}

/// Instances of a demo scene, in a row.
pub fn scenes(plugin: MotesPlugin, name: &str, count: u32, load: Load) -> Box<dyn Side> {
    let effect = Scene::named(name).and_then(|scene| scene.load().ok()).expect("it is built in");
    let wind = effect.effect().parameters.get("wind").expect("the scene has a wind").value;
    let setup = |app: &mut App| {
        let plugin = if load == Load::Budget { plugin.with_budget(100_000_000) } else { plugin };
        let world = app.add_plugins(plugin).world_mut();
        let handle = world.add_asset(effect);
        for nth in 0..count {
            let place = Transform::from_xyz(4.0 * nth as f32, 0.0, 0.0);
            world.spawn((ParticleEffect(handle.clone()), place));
        }
        if load == Load::Parameter {
            let blow = move |mut all: Query<&mut EffectParameters>, time: Res<Time>| {
                for mut parameters in &mut all {
                    parameters.set("wind", wind * (1.0 + 0.1 * time.elapsed_secs().sin()));
                }
            };
            app.add_systems(Update, blow);
        } else if load == Load::System {
            world.spawn((Emitter { rate: 10.0, ..default() }, Buoyant));
            let system = buoyancy.after(MotesSystems::Force).before(MotesSystems::Integrate);
            app.add_systems(MotesStep, system);
        }
    };
    Box::new(MainWorld::new("bevy_motes", 2.0, setup, |app| census(app.world_mut())))
}

/// Campfires in a row, 50 units behind a camera.
pub fn unseen(plugin: MotesPlugin, count: u32, when_unseen: WhenUnseen) -> Box<dyn Side> {
    let scene = Scene::named("campfire").and_then(|it| it.load().ok()).expect("it is built in");
    let effect =
        EffectAsset::new(Effect { when_unseen, ..scene.effect().clone() }).expect("it is valid");
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugin).world_mut();
        let (handle, target) =
            (world.add_asset(effect), offscreen::target(world, UVec2::splat(64)));
        world.spawn((Camera3d::default(), target));
        for nth in 0..count {
            world.spawn((
                ParticleEffect(handle.clone()),
                Transform::from_xyz(4.0 * nth as f32, 0.0, 50.0),
            ));
        }
    };
    let evidence = |app: &mut App| {
        let world = app.world_mut();
        format!("{} pools take steps", world.query::<&Particles>().iter(world).count())
    };
    Box::new(MainWorld::new("bevy_motes", 0.0, setup, evidence).drawn_first(4.0))
}

/// A fountain, and a ring of boxes 500 units away.
pub fn fountain_in_a_level(plugin: MotesPlugin, fountain: Fountains, boxes: u32) -> Box<dyn Side> {
    let setup = |app: &mut App| {
        let world = app.add_plugins(plugin).world_mut();
        world.spawn((fountain.emitter(), Billboard::default()));
        for nth in 0..boxes {
            let turn = Quat::from_rotation_y(std::f32::consts::TAU * nth as f32 / boxes as f32);
            let place = Transform::from_translation(turn * Vec3::X * 500.0);
            world.spawn((ParticleCollider::new(ColliderShape::Box(Vec3::splat(4.0))), place));
        }
    };
    Box::new(MainWorld::new("bevy_motes", WARM_UP, setup, |app| census(app.world_mut())))
}
