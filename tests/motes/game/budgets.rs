//! The limits hold for code as for files, and for the whole game.

use bevy::prelude::*;
use bevy_motes::{Burst, MotesSettings, Storage, prelude::*};

use crate::harness::*;

fn with_heavy_budget(heavy_budget: usize) -> Sim {
    let mut sim = Sim::new();
    sim.insert_resource(MotesSettings { heavy_budget, ..default() });
    sim
}

#[test]
fn an_emitter_made_in_code_has_a_files_limits() {
    let mut sim = Sim::new();
    let emitter = Emitter {
        bursts: vec![Burst { count: 1_000_000, times: 16, every: 0.001, ..default() }],
        lifetime: 0.001.into(),
        capacity: 16_000_000,
        storage: Storage::Entities,
        ..default()
    };
    let flood = sim.spawn((emitter, Name::new("entity flood")));
    sim.run(0.1);
    assert_eq!(sim.pool(flood).tally().born, 0);
    let [message] = &logged("entity flood")[..] else { panic!("{:?}", logged("entity flood")) };
    assert!(message.contains("2 million"), "{message}");
}

#[test]
fn by_default_a_game_may_have_as_many_as_one_effect() {
    let MotesSettings { budget, heavy_budget, .. } = default();
    let file = |count: usize, storage: &str| {
        let emitter = format!("(keep_alive: 1000000, capacity: 1000000, storage: {storage}),");
        read(format!("(emitters: [{}])", emitter.repeat(count / 1_000_000)))
    };
    for (limit, storage) in [(budget, "Pool"), (heavy_budget, "Entities")] {
        assert!(file(limit, storage).is_ok() && file(limit + 1_000_000, storage).is_err());
    }
}

#[test]
fn no_way_of_asking_for_more_passes_the_heavy_budget() {
    let mut sim = with_heavy_budget(321);
    let text = r#"(parameters: {"n": 1}, emitters: [(rate: "n", bursts: [10], lifetime: 9, storage: Entities)])"#;
    let [modified, tuned, sent] = [(); 3].map(|()| sim.play_file(text));
    let balls = sim.play("rate: 600, shape: Sphere(9), lifetime: 9, collision: (mutual: true)");
    let plain = sim.play("bursts: [5000], lifetime: 9");
    sim.world_mut().entity_mut(modified).insert(EffectModifiers { emission: 1e6, ..default() });
    sim.edit::<EffectParameters>(tuned).set("n", 1e5);
    sim.world_mut().write_message_batch([EffectBurst::new(sent, Vec3::ZERO); 1000]);
    let heavy = [modified, tuned, sent, balls];
    sim.watch(0.2, |sim| {
        assert_eq!(heavy.iter().map(|&effect| sim.pool(effect).len()).sum::<usize>(), 321);
        assert_eq!(sim.all::<Particle>().len(), 321 - sim.pool(balls).len());
    });
    assert_eq!(sim.pool(plain).len(), 5000);
    assert!(heavy.iter().all(|&effect| sim.pool(effect).tally().dropped > 0));
    assert_eq!(logged("its 321 particles").len(), 1);
}

#[test]
fn a_pool_that_is_too_large_to_become_entities_starts_empty() {
    let mut sim = with_heavy_budget(100);
    let emitter = sim.spawn(Emitter { rate: 6000.0, ..default() });
    sim.run(0.5);
    sim.edit::<Emitter>(emitter).storage = Storage::Entities;
    sim.watch(0.1, |sim| assert_eq!(sim.all::<Particle>().len(), 100));
}

#[test]
fn a_cloth_waits_for_room() {
    let mut sim = with_heavy_budget(234);
    let cloths =
        [(); 3].map(|()| sim.play_file("(cloths: [(shape: Grid(columns: 10, rows: 10))])"));
    sim.run(0.1);
    assert_eq!(sim.alive(), 200);
    assert_eq!(logged("may have 234").len(), 1);
    let laid_out = cloths.into_iter().find(|&cloth| !sim.pool(cloth).is_empty()).unwrap();
    sim.world_mut().despawn(laid_out);
    sim.frame();
    assert_eq!(sim.alive(), 200);
}
