//! Parameters are slots: setting one writes a number, and gives what the file would with that number.

use bevy::prelude::*;
use bevy_motes::{EffectInstance, EffectParts, ParticleLights, Ribbon, prelude::*, scenes::Scene};
use motes_ecs::{ClothState, EmitterState};

use crate::harness::*;

/// Everything that an instance has written to its parts.
fn parts(sim: &Sim, effect: Entity) -> Vec<String> {
    let describe = |part: Entity| {
        let part = sim.world().entity(part);
        format!(
            "{:?}",
            (
                (
                    part.get::<Name>(),
                    part.get::<Emitter>(),
                    part.get::<EmitterState>().map(|it| Emitter {
                        forces: it.behavior().forces.to_vec(),
                        ..it.settings().clone()
                    })
                ),
                (part.get::<Cloth>(), part.get::<ClothState>().map(|it| it.instance.settings())),
                (
                    part.get::<bevy_motes::Structure>(),
                    part.get::<ForceField>(),
                    part.get::<ParticleCollider>()
                ),
                (
                    part.get::<Billboard>(),
                    part.get::<Solid>(),
                    part.get::<Ribbon>(),
                    part.get::<ParticleLights>()
                ),
                (part.get::<ClothSurface>(), part.get::<SpringLook>(), part.get::<MotesLayers>()),
            )
        )
    };
    sim.get::<EffectParts>(effect).iter().map(describe).collect()
}

#[test]
fn setting_each_parameter_of_each_scene_gives_what_starting_with_it_does() {
    let mut checked = 0;
    for scene in Scene::all() {
        let asset = scene.load().unwrap();
        let mut sim = Sim::new();
        let handle = sim.add(asset.clone());
        let held =
            || Playback::default().with_state(bevy_motes::PlayState::Paused).starting_at(0.0);
        let running = sim.spawn((ParticleEffect(handle.clone()), held()));
        sim.frame();
        let mut values = EffectParameters::default();
        for parameter in asset.effect().parameters.iter() {
            let name = parameter.name.clone() + parameter.components()[0];
            values.set(&name, parameter.range.0.lerp(parameter.range.1, 0.13));
            *sim.edit::<EffectParameters>(running) = values.clone();
            let fresh = sim.spawn((ParticleEffect(handle.clone()), held(), values.clone()));
            sim.frame();
            assert_eq!(
                parts(&sim, running),
                parts(&sim, fresh),
                "{} of {}",
                parameter.name,
                scene.name()
            );
            let expected = asset.with_parameters(&values).unwrap();
            assert_eq!(sim.get::<EffectInstance>(running).effect(), Some(&expected));
            sim.world_mut().despawn(fresh);
            checked += 1;
        }
    }
    assert!(checked > 40, "only {checked} parameters were set");
}

#[test]
fn numbers_that_a_rule_ties_together_are_checked_together() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(parameters: {"least": (value: 1, range: (0, 2)), "tied-most": (value: 3, range: (2, 9))},
            emitters: [(rate: 60, lifetime: ("least", "tied-most"))])"#,
    );
    sim.frame();
    let mut set = |least: f32, most: f32| {
        *sim.edit(effect) =
            EffectParameters::default().with("least", least).with("tied-most", most);
        sim.frame();
        sim.get::<Emitter>(sim.emitter(effect)).lifetime
    };
    assert_eq!(set(5.0, 6.0), (5.0..6.0).into(), "neither is allowed by itself");
    assert_eq!(set(2.0, 4.0), (2.0..4.0).into());
    assert_eq!(set(2.0, 1.0), (2.0..4.0).into(), "an empty range changes nothing");
    assert_eq!(logged("tied-most").len() + logged("`least`").len(), 1);
}

#[test]
fn a_parameter_overwrites_an_emitter_that_the_game_has_edited() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(parameters: {"wind": (value: 0)}, emitters: [(bursts: [1], lifetime: 9, forces: [Wind(x: "wind")])])"#,
    );
    sim.frame();
    let emitter = sim.emitter(effect);
    sim.edit::<Emitter>(emitter).forces.clear();
    sim.frame();
    sim.edit::<EffectParameters>(effect).set("wind", 2.0);
    sim.run(1.0);
    near3(sim.velocities(effect)[0], [2.0, 0.0, 0.0], 1e-4);
}

#[test]
fn instances_share_a_program_and_a_parameter_reaches_only_its_own() {
    let mut sim = Sim::new();
    let asset = read(
        r#"(parameters: {"wind": (value: 1)}, emitters: [(bursts: [1], lifetime: 9, forces: [Wind(x: "wind")])])"#,
    );
    let handle = sim.add(asset.unwrap());
    let [calm, blown] = [0, 1].map(|_| sim.spawn(ParticleEffect(handle.clone())));
    sim.run(1.0);
    sim.edit::<EffectParameters>(blown).set("wind", 3.0);
    sim.run(1.0);
    near(sim.velocities(calm)[0].x, 2.0, 1e-4);
    near(sim.velocities(blown)[0].x, 4.0, 1e-4);
    let [a, b] =
        [calm, blown].map(|it| sim.get::<EmitterState>(sim.emitter(it)).behavior().program);
    assert!(std::ptr::eq(a, b));
}

#[test]
fn a_games_edit_replaces_a_force_that_a_parameter_has_set() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(parameters: {"wind": (value: 0, range: (0, 9))},
            emitters: [(bursts: [1], lifetime: 9, forces: [Wind(x: "wind")])])"#,
    );
    sim.frame();
    let emitter = sim.emitter(effect);
    let calm = sim.get::<Emitter>(emitter).clone();
    sim.edit::<EffectParameters>(effect).set("wind", 6.0);
    sim.run(0.5);
    near(sim.velocities(effect)[0].x, 3.0, 1e-4);

    *sim.edit::<Emitter>(emitter) = calm;
    sim.run(0.5);
    near(sim.velocities(effect)[0].x, 3.0, 1e-4);
}
