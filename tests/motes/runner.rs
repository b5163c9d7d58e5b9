//! The runner stops a pool only where something looks at it, and no stop changes a bit.

use bevy::prelude::*;
use bevy_motes::{MotesSettings, Tally, prelude::*, scenes::Scene};
use motes_ecs::Progress;

use crate::{determinism::BUSY, harness::*};

const STAGES: [MotesSystems; 6] = {
    use MotesSystems::*;
    [Spawn, Force, Integrate, Collide, Age, Despawn]
};

/// Emitters that nothing looks at, small and large, between them with every op.
const UNWATCHED: [&str; 5] = [
    BUSY,
    "rate: 70001, capacity: 99999, lifetime: (0.1, 0.5), speed: 4, spin: 900",
    "rate: 70001, capacity: 99999, lifetime: (0.1, 0.5), speed: 4, forces: [Gravity, Drag(0.3), Wind(x: 1, gust: 1)]",
    "rate: 90, lifetime: 0.3, speed: 4, max_speed: 3, growth: 0.5, capacity: 20",
    "rate: 70001, capacity: 99999, lifetime: (0.001, 0.3), speed: 1, forces: [Wander]",
];

/// A world with a system of the game's before each of some stages.
fn watched_before(stages: &[usize]) -> Sim {
    let mut sim = Sim::new();
    for &stage in stages {
        sim.add_systems(MotesStep, (|| {}).after(STAGES[stage - 1]).before(STAGES[stage]));
    }
    sim
}

fn state(sim: &mut Sim) -> Vec<(u64, Tally)> {
    let mut pools = sim.all::<Particles>();
    pools.sort_by_key(|&pool| sim.get::<Name>(pool).clone());
    let pools = pools.into_iter().map(|pool| sim.get::<Particles>(pool));
    pools.map(|pool| (pool.state_hash(), pool.tally())).collect()
}

fn passes(sim: &Sim, effect: Entity) -> u8 {
    sim.get::<Progress>(sim.emitter(effect)).passes()
}

#[test]
fn the_bounds_that_a_step_leaves_hold_the_particles_that_have_bounced() {
    for stages in [&[][..], &[3]] {
        let mut sim = watched_before(stages);
        // Each goes 1 down to a floor that is tilted by 45°, and then 4 sideways, within a step.
        let effect = sim.play_file(
            "(emitters: [(rate: 6000, lifetime: 0.05, speed: 0, velocity: (y: -300), collision: (restitution: 1, friction: 0))], \
             colliders: [(shape: Plane, position: (0, -1, 0), tilt: (0, 0, 45))])",
        );
        sim.run(0.02);
        let bounds = sim.pool(effect).known_bounds().expect("the step has measured them");
        let places = sim.positions(effect);
        assert!(places.iter().any(|it| it.x.abs() > 3.0), "some have bounced");
        assert!(places.iter().all(|it| it.cmpge(bounds.min).all() && it.cmple(bounds.max).all()));
    }
}

#[test]
fn a_system_between_the_stages_changes_no_bit() {
    for fields in UNWATCHED {
        let play = |stages: &[usize]| {
            let mut sim = watched_before(stages);
            let effect = sim.play(fields);
            sim.run(0.4);
            assert_eq!(usize::from(passes(&sim, effect)), 1 + stages.len(), "{fields}");
            assert!(!sim.pool(effect).is_empty());
            state(&mut sim)
        };
        let whole = play(&[]);
        for stages in [&[1][..], &[2], &[3], &[4], &[5], &[1, 2, 3, 4, 5]] {
            assert_eq!(play(stages), whole, "stopping before {stages:?} in {fields}");
        }
    }
}

#[test]
fn no_scene_is_changed_by_a_stop_at_every_stage() {
    let mut in_one_pass = 0;
    for scene in Scene::all().iter().filter(|scene| !matches!(scene.name(), "galaxy" | "storm")) {
        let [(whole, least), (stopped, most)] = [&[][..], &[1, 2, 3, 4, 5]].map(|stages| {
            let mut sim = watched_before(stages);
            sim.play_scene(scene.name(), &[]);
            sim.run(0.4);
            let pools = sim.all::<Progress>();
            let fewest = pools.iter().map(|&pool| sim.get::<Progress>(pool).passes()).min();
            (state(&mut sim), fewest.unwrap())
        });
        assert_eq!(whole, stopped, "in {}", scene.name());
        assert!(most >= 6, "{} took {most} passes", scene.name());
        in_one_pass += usize::from(least == 1);
    }
    assert!(in_one_pass >= 10, "only {in_one_pass} scenes have a pool that never stops");
}

#[test]
fn a_budget_or_a_level_or_a_system_outside_the_stages_stops_no_pool() {
    let mut sim = Sim::new();
    sim.world_mut().resource_mut::<MotesSettings>().budget = 1_000_000;
    sim.add_systems(MotesStep, (|| {}).before(MotesSystems::Spawn));
    sim.add_systems(MotesStep, (|| {}).after(MotesSystems::Despawn));
    for nth in 0..200 {
        let collider = ParticleCollider::new(ColliderShape::Box(Vec3::ONE));
        sim.spawn((collider, Transform::from_xyz(500.0, 0.0, 2.0 * nth as f32)));
    }
    let effect = sim.play("rate: 60000, lifetime: 2, speed: 4");
    sim.run(2.5);
    assert_eq!(passes(&sim, effect), 1);
    // It keeps no previous positions for colliders that it cannot reach.
    let pool = sim.pool(effect);
    within(pool.memory() as f32 / pool.len() as f32, 40.0..=50.0);
}

/// Each is shot from rest at a wall that was far outside its pool's bounds a step before.
#[test]
fn a_pool_that_outruns_its_prediction_still_hits_what_it_meets() {
    for (count, response) in [(1, "Stick"), (20_000, "Stick"), (20_000, "Kill")] {
        let play = |stages: &[usize]| {
            let mut sim = watched_before(stages);
            let wall = ParticleCollider::new(ColliderShape::Box(Vec3::new(0.01, 9.0, 9.0)));
            sim.spawn((wall, Transform::from_xyz(50.0, 0.0, 0.0)));
            let effect = sim.play(&format!(
                "bursts: [{count}], lifetime: 9, size: 0, shape: Sphere(0.1), collision: (response: {response})"
            ));
            sim.run(0.1);
            let pool = sim.emitter(effect);
            sim.edit::<Particles>(pool).columns_mut().velocity[0].fill(6000.0);
            sim.frame();
            let places = sim.positions(effect);
            assert_eq!(places.len(), if response == "Kill" { 0 } else { count });
            for place in places {
                near(place.x, 49.995, 1e-3);
            }
            assert_eq!(
                sim.pool(effect).columns().age.iter().find(|age| (**age - 7.0 / 60.0).abs() > 1e-5),
                None
            );
            state(&mut sim)
        };
        assert_eq!(play(&[]), play(&[3]));
    }
}

#[test]
fn balls_of_two_effects_meet_from_far_apart() {
    let mut sim = Sim::new();
    let balls = [-1.0f32, 1.0].map(|side| {
        let effect = sim.play(&format!(
            "bursts: [1], lifetime: 9, size: 1, velocity: (x: {}), collision: (mutual: true, restitution: 1)",
            -10.0 * side
        ));
        *sim.edit::<Transform>(effect) = Transform::from_xyz(10.5 * side, 0.0, 0.0);
        effect
    });
    // They touch after a second, and are back where they started after two.
    sim.run(2.0);
    near(sim.positions(balls[0])[0].x, -10.5, 0.05);
    near(sim.positions(balls[1])[0].x, 10.5, 0.05);
}
