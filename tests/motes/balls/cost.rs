//! The work and the memory for one ball are bounded.

use bevy::prelude::*;
use bevy_motes::{MotesSettings, prelude::*};
use motes_ecs::solver_counters;

use super::terrain;
use crate::harness::*;

const BALL: &str = "lifetime: 99, collision: (mutual: true)";

/// What some steps cost.
struct Cost {
    /// The most memory that was held at once, the pools' included.
    bytes: usize,
    /// The tests and the contacts' substeps, in the worst step.
    work: usize,
}

fn cost_of(sim: &mut Sim, steps: u32) -> Cost {
    // Only this thread's allocations are counted.
    sim.world_mut().resource_mut::<MotesSettings>().max_threads = 1;
    sim.start();
    let mut work = 0;
    let counted = allocation_counter::measure(|| {
        for _ in 0..steps {
            sim.world_mut().run_schedule(MotesStep);
            let it = solver_counters(sim.world());
            let tests = it.ball_tests + it.collider_tests + it.pool_tests + it.cloth_pairs;
            work = work.max(tests + it.contacts * it.substeps as usize);
        }
    });
    Cost { bytes: counted.bytes_max as usize, work }
}

/// Checks that ten times the job costs at most fifteen, and returns the cost of the larger.
#[track_caller]
fn grows_in_proportion(count: usize, steps: u32, setup: impl Fn(&mut Sim, usize)) -> Cost {
    let [small, large] = [count, 10 * count].map(|count| {
        let mut sim = Sim::new();
        setup(&mut sim, count);
        cost_of(&mut sim, steps)
    });
    within(large.work, 0..=15 * small.work);
    within(large.bytes, 0..=15 * small.bytes);
    large
}

#[test]
fn any_heap_takes_under_two_kilobytes_a_ball() {
    let heaps: [&[&str]; 5] = [
        &["size: 0.2", "size: 0.01"],
        &["size: 0.1"],
        &["size: (0.001, 1), mass: ByVolume(1), forces: [Gravity]"],
        &["speed: 5, forces: [Gravity]"],
        &["speed: (0, 100), size: 1", "size: 0.1", "size: 0"],
    ];
    for heap in heaps {
        let cost = grows_in_proportion(1000, 8, |sim, count| {
            let each = count / heap.len();
            let emitter = |fields| format!("({BALL}, bursts: [{each}], {fields}),");
            let emitters: String = heap.iter().map(emitter).collect();
            sim.play_file(&format!("(emitters: [{emitters}], colliders: [(shape: Plane)])"));
        });
        assert!(cost.bytes < 2000 * 10_000, "{heap:?}: {} bytes a ball", cost.bytes / 10_000);
        assert!(cost.work < 3000 * 10_000, "{heap:?}: {} tests a ball", cost.work / 10_000);
    }
}

#[test]
fn a_hundred_thousand_at_one_point_cost_no_more_each() {
    let cost = grows_in_proportion(10_000, 2, |sim, count| {
        sim.play(&format!("{BALL}, bursts: [{count}], capacity: {count}"));
    });
    within(cost.bytes / 100_000, 100..=2000);
}

#[test]
fn fast_balls_over_a_mesh_are_cheap_and_none_passes_it() {
    let mut sim = Sim::new();
    sim.spawn(ParticleCollider::new(terrain(26, 8.0, 0.1)));
    sim.spawn(ParticleCollider::new(ColliderShape::Container(Vec3::splat(7.9))));
    let balls = sim.play(&format!(
        "{BALL}, bursts: [2000], position: (y: 2), shape: Lattice(size: (6, 2, 6), x: 20, y: 5, z: 20),
         velocity: ((-30, 30), -100, (-30, 30))"
    ));
    let cost = cost_of(&mut sim, 20);
    within(cost.bytes / 2000, 100..=2000);
    within(cost.work / 2000, 10..=3000);
    assert!(sim.positions(balls).iter().all(|at| at.y > 0.0));
}

#[test]
fn a_ball_pays_only_for_the_colliders_near_it() {
    let cost = grows_in_proportion(100, 10, |sim, count| {
        for nth in 0..count {
            let peg = ParticleCollider::new(ColliderShape::Sphere(0.2));
            sim.spawn((peg, Transform::from_xyz(nth as f32 + 0.5, -0.3, 0.0)));
        }
        sim.play(&format!(
            "{BALL}, bursts: [{count}], position: (x: {}), shape: Lattice(size: ({count}, 0, 0), x: {count}),
             forces: [Gravity]",
            count / 2,
        ));
    });
    within(cost.work / 1000, 2..=50);
}

#[test]
fn cloths_that_no_ball_is_near_are_solved_apart() {
    let mut sim = Sim::new();
    // The cloths hang between the two walls of balls, and the last is against one.
    let cloth =
        |x| format!("(position: ({x}, 0, 0), mutual: true, shape: Grid(columns: 3, rows: 3)),");
    let cloths: String = (-20..20).chain([50]).map(cloth).collect();
    sim.play_file(&format!(
        "(emitters: [({BALL}, bursts: [200], shape: Lattice(size: (200, 4, 4), x: 2, y: 10, z: 10))], cloths: [{cloths}])"
    ));
    sim.frame();
    assert_eq!(solver_counters(sim.world()).cloth_pairs, 1);
}

#[test]
fn many_effects_at_one_place_form_their_island_in_linear_time() {
    let [few, many] = [50, 500].map(|count| {
        let mut sim = Sim::new();
        let effect = read(one_emitter(&format!("{BALL}, bursts: [1], shape: Sphere(0.2)")));
        let effect = sim.add(effect.unwrap());
        (0..count).for_each(|_| _ = sim.spawn(ParticleEffect(effect.clone())));
        sim.frame();
        solver_counters(sim.world()).pool_tests
    });
    within(many, 500..=15 * few);
}

#[test]
fn a_stirred_pile_of_equal_balls_takes_no_extra_substeps() {
    let mut sim = Sim::new();
    sim.play_file(
        "(emitters: [(bursts: [1000], lifetime: 99, size: 1, position: (y: 13), forces: [Gravity],
            shape: Lattice(size: (9, 17, 9), x: 8, y: 16, z: 8, scatter: 0.05), collision: (mutual: true, restitution: 0, friction: 0.5))],
          colliders: [(position: (y: 50), shape: Container(9.5, 100, 9.5)),
            (position: (y: 2), shape: Box(7.6, 4, 1), motion: [Spin(29)])])",
    );
    sim.run(3.0);
    sim.watch(3.0, |sim| assert_eq!(solver_counters(sim.world()).substeps, 2));
}
