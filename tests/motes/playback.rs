//! Playing, pausing, stopping, finishing and parameters.

use std::time::Duration;

use bevy::prelude::*;
use bevy_motes::{WhenFinished, prelude::*};

use crate::harness::*;

#[derive(Resource, Default)]
struct Finishes(usize);

fn counting_finishes() -> Sim {
    let mut sim = Sim::new();
    sim.init_resource::<Finishes>();
    sim.add_observer(|_: On<EffectFinished>, mut count: ResMut<Finishes>| count.0 += 1);
    sim
}

fn finishes(sim: &Sim) -> usize {
    sim.world().resource::<Finishes>().0
}

fn a_pause_changes_no_bit(backend: Backend) {
    let mut sim = Sim::on(backend, 144.0);
    let effect = sim.play("rate: 500, speed: 3, forces: [Gravity, Curl]");
    sim.run(0.5);
    sim.edit::<Playback>(effect).pause();
    let before = (sim.pool(effect).state_hash(), sim.get::<Playback>(effect).time());
    (0..600).for_each(|_| sim.frame());
    assert_eq!((sim.pool(effect).state_hash(), sim.get::<Playback>(effect).time()), before);
    sim.edit::<Playback>(effect).play();
    sim.run(0.5);
    near(sim.pool(effect).tally().born as f32, 500.0, 9.0);
}

fn a_hitch_costs_a_bounded_number_of_steps(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    sim.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    let effect = sim.play("rate: 60, lifetime: 9");
    sim.advance(Duration::from_secs(5));
    assert_eq!(sim.pool(effect).len(), 8);
    sim.frame();
    assert_eq!(sim.pool(effect).len(), 9);
}

#[test]
fn virtual_time_and_speed_both_scale_an_effect() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 100, lifetime: 99");
    sim.edit::<Playback>(effect).speed = 3.0;
    sim.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    sim.run(1.0);
    assert_eq!(sim.pool(effect).len(), 600);
}

#[test]
fn a_restart_with_a_seed_plays_the_same_again() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 70, speed: (1, 2), forces: [Curl]");
    sim.edit::<Playback>(effect).seed = Some(3);
    sim.run(1.5);
    let first = sim.pool(effect).state_hash();
    sim.edit::<Playback>(effect).restart();
    sim.run(1.5);
    assert_eq!(sim.pool(effect).state_hash(), first);
}

#[test]
fn finished_fires_once_when_nothing_is_alive_or_pending() {
    let mut sim = counting_finishes();
    let effect = sim.play_file("(emitters: [(bursts: [5], lifetime: 0.1), (bursts: [(count: 5, time: 0.5)], lifetime: 0.5)])");
    sim.run(0.95);
    assert_eq!(finishes(&sim), 0);
    sim.run(0.05);
    assert_eq!(finishes(&sim), 1);
    sim.run(2.0);
    assert_eq!((finishes(&sim), sim.pool(effect).memory()), (1, 0));

    sim.edit::<Playback>(effect).play();
    sim.run(2.0);
    assert_eq!(finishes(&sim), 2);
}

#[test]
fn a_stopped_effect_plays_out_and_then_despawns() {
    let mut sim = counting_finishes();
    let effect = sim.play("rate: 100, lifetime: 0.5");
    sim.edit::<Playback>(effect).when_finished = WhenFinished::Despawn;
    sim.run(1.0);
    let emitter = sim.emitter(effect);
    sim.edit::<Playback>(effect).stop();
    sim.run(0.25);
    near(sim.pool(effect).len() as f32, 25.0, 1.0);
    sim.run(0.3);
    assert!(!sim.exists(effect) && !sim.exists(emitter));
    assert_eq!(finishes(&sim), 1);
}

#[test]
fn a_rate_turned_down_to_zero_is_not_the_end() {
    let mut sim = counting_finishes();
    sim.spawn((Emitter::default(), Playback::once()));
    sim.run(1.0);
    assert_eq!(finishes(&sim), 0);
}

#[test]
fn two_thousand_bursts_each_finish_once_and_despawn() {
    let mut sim = counting_finishes();
    for _ in 0..2000 {
        sim.spawn((
            Emitter { bursts: vec![20.into()], lifetime: 0.1.into(), ..default() },
            Playback::once(),
        ));
    }
    sim.run(0.5);
    assert_eq!((finishes(&sim), sim.all::<Particles>().len()), (2000, 0));
}

#[test]
fn parameters_are_set_for_each_instance_and_bad_ones_change_nothing() {
    let mut sim = Sim::new();
    let text = r#"(parameters: {"flow": (value: 60, range: (0, 600))}, emitters: [(rate: "flow", lifetime: 99)])"#;
    let handle = sim.add(read(text).unwrap());
    let plain = sim.spawn(ParticleEffect(handle.clone()));
    let parameters = EffectParameters::default().with("flow", 120.0).with("folw", 1.0);
    let tuned = sim.spawn((ParticleEffect(handle), parameters, Name::new("tuned-flow")));
    sim.run(1.0);
    assert_eq!([plain, tuned].map(|effect| sim.pool(effect).len()), [60, 120]);
    assert!(logged("tuned-flow")[0].contains("unknown parameter `folw`; did you mean `flow`?"));

    sim.edit::<EffectParameters>(tuned).set("flow", -5.0);
    sim.run(1.0);
    assert_eq!(sim.pool(tuned).len(), 240);
    assert_eq!(logged("tuned-flow").len(), 2);
}

#[test]
fn removing_the_component_removes_what_it_made() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 100");
    let emitter = sim.spawn(Emitter { rate: 100.0, ..default() });
    sim.run(0.5);
    sim.world_mut().entity_mut(effect).remove::<ParticleEffect>();
    sim.world_mut().entity_mut(emitter).remove::<Emitter>();
    sim.frame();
    assert!(sim.all::<Particles>().is_empty());
}

#[test]
fn an_effect_that_is_moved_and_restarted_bursts_at_its_new_place() {
    let mut sim = Sim::new();
    let effect = sim.play("bursts: [2]");
    sim.run(2.0);
    sim.edit::<Transform>(effect).translation.x = 100.0;
    sim.edit::<Playback>(effect).restart();
    sim.frame();
    assert_eq!(sim.positions(effect), [Vec3::X * 100.0; 2]);
}

#[test]
fn a_pause_does_not_relight_a_stopped_effect() {
    let mut sim = Sim::new();
    let effect = sim.play("rate: 60, lifetime: 9");
    sim.run(1.0);
    for action in [Playback::stop, Playback::pause, Playback::play] {
        action(&mut sim.edit(effect));
        sim.run(0.5);
    }
    assert_eq!(sim.pool(effect).len(), 60);
    near(sim.pool(effect).columns().age[0], 2.0, 1e-3);
}

#[test]
fn another_effect_in_place_of_a_finished_one_plays_from_its_start() {
    let mut sim = Sim::new();
    let effect = sim.play("bursts: [2]");
    sim.run(2.0);
    sim.edit::<ParticleEffect>(effect).0 = sim.add(read(one_emitter("bursts: [5]")).unwrap());
    sim.frame();
    assert_eq!(sim.pool(effect).len(), 5);
}

on_both_back_ends!(a_pause_changes_no_bit, a_hitch_costs_a_bounded_number_of_steps,);
