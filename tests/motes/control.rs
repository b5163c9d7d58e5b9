//! Prewarm and seek, an instance's modifiers, the budget, following and diagnostics.

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    prelude::*,
};
use bevy_motes::{MotesDiagnosticsPlugin, MotesSettings, Priority, prelude::*};

use crate::harness::*;

const BUSY: &str = r#"emitters: [
    (name: "a", rate: 200, speed: 3, lifetime: (0.3, 1), forces: [Gravity, Curl()], collision: (report_hits: true, report_deaths: true)),
    (name: "b", parent: OnDeath("a"), bursts: [2], speed: 1),
], colliders: [(position: (0, -1, 0))]"#;

fn busy(sim: &mut Sim, extra: &str, playback: Playback) -> Entity {
    let effect = sim.play_file(&format!("({extra} {BUSY})"));
    sim.world_mut().entity_mut(effect).insert(playback.with_seed(3));
    effect
}

fn hashes(sim: &Sim, effect: Entity) -> [u64; 2] {
    ["a", "b"].map(|name| sim.pool(sim.part(effect, name)).state_hash())
}

#[test]
fn a_prewarm_is_the_same_as_having_played_and_leaves_the_world_alone() {
    let mut sim = Sim::new();
    let played = busy(&mut sim, "", default());
    sim.run(2.0);
    let warmed = busy(&mut sim, "prewarm: 2,", default());
    let started = busy(&mut sim, "prewarm: 9,", Playback::default().starting_at(2.0));
    let mut deaths = sim.world().resource::<Messages<ParticleDied>>().get_cursor_current();
    crate::offscreen::advance(&mut sim, default());
    assert_eq!(deaths.read(sim.world().resource()).count(), 0);
    for _ in 0..2 {
        assert_eq!(hashes(&sim, warmed), hashes(&sim, played));
        assert_eq!(hashes(&sim, started), hashes(&sim, played));
        sim.run(0.5);
    }
    near(sim.get::<Playback>(played).time() as f32, 3.0, 1e-4);
    assert!(read("(prewarm: 61)").unwrap_err().to_string().contains("0 to 60 s"));
}

#[test]
fn a_seek_goes_forward_and_back_while_paused_with_no_seed_given() {
    let mut sim = Sim::new();
    let effect = sim.play_file(&format!("({BUSY})"));
    let [at_one, at_two] = [1.0, 1.0].map(|seconds| {
        sim.run(seconds);
        hashes(&sim, effect)
    });
    sim.edit::<Playback>(effect).pause();
    for (time, expected) in [(1.0, at_one), (2.0, at_two), (2.0, at_two), (1.0, at_one)] {
        sim.edit::<Playback>(effect).seek(time);
        sim.run(0.1);
        assert_eq!(hashes(&sim, effect), expected, "at {time} s");
    }
}

#[test]
fn scale_keeps_the_shape_of_every_path() {
    let mut sim = Sim::new();
    let [plain, large] = [1.0, 4.0].map(|scale| {
        let effect = sim.play_file(
            "(emitters: [(position: (1, 0, 0), rate: 50, speed: 2, max_speed: 4, forces: [Gravity, Drag(0.5), Curl()])],
              force_fields: [(force: Attractor(center: (0, 1, 0), falloff: 2), shape: Sphere(2), falloff: 1)])",
        );
        let modifiers = EffectModifiers { scale, ..default() };
        sim.world_mut().entity_mut(effect).insert((Playback::default().with_seed(1), modifiers));
        effect
    });
    sim.run(0.9);
    assert_eq!(sim.pool(large).len(), 45);
    let pairs = sim.positions(large).into_iter().zip(sim.positions(plain));
    pairs.for_each(|(large, plain)| near3(large, 4.0 * plain, 1e-3));
    near(sim.pool(large).columns().size[0], 0.4, 1e-6);
}

#[test]
fn emission_multiplies_rates_bursts_and_populations() {
    for (emission, expected) in
        [(0.0, [0, 0, 0]), (0.25, [25, 3, 5]), (3.0, [300, 30, 60]), (f32::NAN, [100, 10, 20])]
    {
        let mut sim = Sim::new();
        let effects = ["rate: 100", "bursts: [10]", "keep_alive: 20"].map(|source| {
            let effect = sim.play(&format!("{source}, lifetime: 9"));
            sim.world_mut().entity_mut(effect).insert(EffectModifiers { emission, ..default() });
            effect
        });
        sim.run(1.0);
        assert_eq!(effects.map(|effect| sim.pool(effect).len()), expected);
    }
}

#[test]
fn emission_thins_with_distance_from_the_nearest_camera() {
    let mut sim = Sim::new();
    for x in [0.0, 1000.0] {
        sim.spawn((Camera::default(), GlobalTransform::from_xyz(x, 0.0, 0.0)));
    }
    let effects = [5, 20, 500, 980].map(|x| {
        sim.play(&format!("position: ({x}, 0, 0), rate: 100, lifetime: 9, thinning: (near: 10, far: 30, least: 0.25)"))
    });
    sim.run(1.0);
    assert_eq!(effects.map(|effect| sim.pool(effect).len()), [100, 63, 25, 63]);
}

#[test]
fn the_budget_holds_and_higher_priorities_take_it_from_lower_ones() {
    let mut sim = Sim::new();
    sim.world_mut().resource_mut::<MotesSettings>().budget = 1000;
    let weather: Vec<Entity> =
        (0..4).map(|_| sim.play("rate: 2000, lifetime: (0.5, 1), priority: Low")).collect();
    let total = |sim: &mut Sim| {
        sim.all::<Particles>().iter().map(|&pool| sim.pool(pool).len()).sum::<usize>()
    };
    sim.watch(5.0, |sim| assert!(total(sim) <= 1000));
    within(total(&mut sim), 950..=1000);
    for &effect in &weather {
        within(sim.pool(effect).len(), 100..=400);
        assert!(sim.pool(effect).tally().dropped > 0);
    }

    let blast = sim.play("bursts: [700], lifetime: 9");
    sim.watch(0.1, |sim| assert!(total(sim) <= 1000));
    assert_eq!(sim.pool(blast).len(), 700);
    let vital = sim.play("bursts: [2000], lifetime: 9");
    let high = EffectModifiers { priority: Some(Priority::High), ..default() };
    sim.world_mut().entity_mut(vital).insert(high);
    sim.frame();
    assert_eq!((sim.pool(vital).len(), total(&mut sim)), (1000, 1000));
    assert_eq!(sim.pool(vital).tally().dropped, 1000);
}

#[test]
fn a_follower_outlives_its_target_and_then_goes() {
    let mut sim = Sim::new();
    let missile = sim.spawn(Transform::from_xyz(0.0, 3.0, 0.0));
    let trail =
        sim.play_file("(emitters: [(per_distance: 2), (keep_alive: 1, lifetime: Forever)])");
    let follows = Follows::new(missile).with_offset(Transform::from_xyz(0.0, 0.0, 1.0));
    sim.world_mut().entity_mut(trail).insert(follows);
    sim.watch(0.5, |sim| sim.edit::<Transform>(missile).translation.x += 1.0);
    sim.world_mut().despawn(missile);
    sim.run(0.25);
    assert_eq!(sim.pool(trail).len(), 58);
    near3(sim.positions(trail)[57], [28.5, 3.0, 1.0], 1e-3);
    sim.run(0.8);
    assert!(!sim.exists(trail));
}

#[test]
fn diagnostics_report_counts_and_times() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, MotesDiagnosticsPlugin));
    let mut sim = Sim::of(app, 60.0);
    sim.play("rate: 6000, capacity: 250, lifetime: 9");
    sim.run(0.5);
    let store = sim.world().resource::<DiagnosticsStore>();
    let value = |path: DiagnosticPath| store.get(&path).unwrap().value().unwrap();
    assert_eq!(value(MotesDiagnosticsPlugin::LIVE), 250.0);
    assert_eq!(value(MotesDiagnosticsPlugin::DROPPED), 100.0);
    assert_eq!(value(MotesDiagnosticsPlugin::DRAW_CALLS), 0.0);
    assert!(value(MotesDiagnosticsPlugin::time(MotesSystems::Integrate)) > 0.0);
}
