//! A prewarm takes a bounded share of each frame, whatever else is playing.

use bevy::prelude::*;
use bevy_motes::{MotesSettings, prelude::*, read_particles};

use crate::{harness::*, offscreen::advance};

const CROWD: &str = "rate: 40000, capacity: 200000, lifetime: 4, speed: 1, forces: [Gravity]";

fn seeded(sim: &mut Sim, prewarm: f32, fields: &str) -> Entity {
    let effect = sim.play_file(&format!("(prewarm: {prewarm}, emitters: [({fields})])"));
    sim.edit::<Playback>(effect).seed = Some(4);
    effect
}

fn hash(sim: &mut Sim, effect: Entity) -> u64 {
    let emitter = sim.emitter(effect);
    read_particles(sim.world_mut(), emitter).unwrap().state_hash()
}

fn a_long_prewarm_is_spread_over_frames_and_ends_as_a_seek_does(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let sought = seeded(&mut sim, 60.0, CROWD);
    sim.edit::<Playback>(sought).pause();
    sim.edit::<Playback>(sought).seek(3.0);
    sim.start();
    near(sim.get::<Playback>(sought).time() as f32, 3.0, 1e-6);

    let (large, small) = (seeded(&mut sim, 3.0, CROWD), seeded(&mut sim, 1.0, "rate: 100"));
    advance(&mut sim, default());
    assert!(sim.get::<Playback>(small).has_started());
    assert!(!sim.get::<Playback>(large).has_started());
    within(sim.get::<Playback>(large).time(), 0.5..=2.9);
    sim.start();
    assert_eq!(hash(&mut sim, large), hash(&mut sim, sought));
}

#[test]
fn the_game_goes_on_while_an_effect_prewarms() {
    let mut sim = Sim::new();
    let [alone, beside] = [false, true].map(|has_company| {
        let stream = seeded(&mut sim, 0.0, "rate: 100, speed: 1, forces: [Curl]");
        let large = has_company.then(|| seeded(&mut sim, 60.0, CROWD));
        sim.run(0.1);
        assert!(large.is_none_or(|large| !sim.get::<Playback>(large).has_started()));
        hash(&mut sim, stream)
    });
    assert_eq!(beside, alone);
}

#[test]
fn a_pile_is_the_same_however_its_steps_are_spread() {
    let pile = "bursts: [300], lifetime: 99, shape: Lattice(size: (1, 0.4, 1), x: 10, y: 3, z: 10),
        position: (y: 0.3), forces: [Gravity], collision: (mutual: true, substeps: 64)";
    let mut sim = Sim::new();
    sim.spawn(ParticleCollider::default());
    let [warmed, sought] = [None, Some(1.0)].map(|seek| {
        let effect = seeded(&mut sim, 1.0, pile);
        seek.inspect(|&time| sim.edit::<Playback>(effect).seek(time));
        sim.edit::<Playback>(effect).pause();
        sim.frame();
        assert_eq!(sim.get::<Playback>(effect).has_started(), seek.is_some());
        sim.run(0.1);
        assert!(sim.get::<Playback>(effect).has_started());
        hash(&mut sim, effect)
    });
    assert_eq!(warmed, sought);
}

#[test]
fn a_prewarm_visits_other_effects_once_and_not_in_each_step() {
    #[derive(Resource, Default)]
    struct Visits(usize);
    let mut sim = Sim::new();
    let count = |pools: Query<(), Changed<PoolStep>>, mut visits: ResMut<Visits>| {
        visits.0 += pools.iter().count();
    };
    sim.init_resource::<Visits>().add_systems(MotesStep, count.after(MotesSystems::Despawn));
    for _ in 0..100 {
        sim.play_file("(emitters: [(rate: 10)], force_fields: [()], colliders: [()])");
    }
    sim.frame();
    seeded(&mut sim, 2.0, "rate: 10");
    sim.insert_resource(Visits(0));
    advance(&mut sim, default());
    assert_eq!(sim.world().resource::<Visits>().0, 100 + 120);
}

#[test]
fn a_prewarm_counts_the_other_effects_against_the_budget() {
    let mut sim = Sim::new();
    sim.world_mut().resource_mut::<MotesSettings>().budget = 100;
    sim.play("bursts: [70], lifetime: 9");
    sim.frame();
    let effect = seeded(&mut sim, 2.0, "rate: 60, lifetime: 9");
    sim.start();
    assert_eq!(sim.pool(effect).len(), 30);
}

on_both_back_ends!(a_long_prewarm_is_spread_over_frames_and_ends_as_a_seek_does);
