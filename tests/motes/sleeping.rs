//! Cloth and piles at rest sleep, and wake when anything that acts on them changes.

use bevy::prelude::*;
use bevy_motes::{MotesSettings, prelude::*};
use motes_ecs::solver_counters;

use crate::harness::*;

const PILE: &str = "bursts: [27], lifetime: Forever, size: 1, speed: 0, shape: Lattice(size: (3, 3, 3), x: 3, y: 3, z: 3), \
    position: (0, 1.5, 0), forces: [Gravity(0, -10, 0)], collision: (mutual: true, restitution: 0)";
const FLAG: &str = r#"(parameters: {"wind": (value: 0)}, cloths: [(pins: [Top], damping: 3, air: (wind: (0, 0, "wind")))])"#;

fn is_asleep(sim: &Sim) -> bool {
    solver_counters(sim.world()).sleeping > 0
}

/// The pile, and the floor that it has gone to sleep on.
fn pile() -> (Sim, Entity, Entity) {
    let mut sim = Sim::new();
    let (pile, floor) =
        (sim.play(PILE), sim.spawn((ParticleCollider::default(), Transform::IDENTITY)));
    sim.run(4.0);
    assert!(is_asleep(&sim));
    (sim, pile, floor)
}

fn cloth() -> (Sim, Entity) {
    let mut sim = Sim::new();
    let cloth = sim.play_file(FLAG);
    sim.run(8.0);
    assert!(is_asleep(&sim));
    (sim, cloth)
}

fn farthest_move(sim: &mut Sim, effect: Entity, seconds: f64) -> f32 {
    let before = sim.positions(effect);
    sim.run(seconds);
    before.iter().zip(sim.positions(effect)).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

#[test]
fn a_pile_sleeps_where_it_would_rest_and_a_far_collider_does_not_wake_it() {
    let (mut sim, pile, _) = pile();
    let far = sim.spawn((
        ParticleCollider::new(ColliderShape::Sphere(1.0)),
        Transform::from_xyz(20.0, 0.0, 0.0),
    ));
    let asleep = sim.positions(pile);
    sim.watch(1.0, |sim| {
        sim.edit::<Transform>(far).translation.z += 0.1;
        assert!(is_asleep(sim));
    });
    assert_eq!((sim.positions(pile), sim.velocities(pile)), (asleep, vec![Vec3::ZERO; 27]));

    sim.world_mut().resource_mut::<MotesSettings>().sleeping = false;
    within(farthest_move(&mut sim, pile, 2.0), 0.0..=1e-3);
    assert!(!is_asleep(&sim));
}

#[test]
fn a_pile_falls_freely_from_the_step_in_which_its_floor_goes() {
    let (mut sim, pile, floor) = pile();
    let height = |sim: &Sim| mean(sim.positions(pile).iter().map(|it| it.y));
    let before = height(&sim);
    sim.world_mut().despawn(floor);
    sim.run(1.0);
    near(before - height(&sim), 5.0, 0.1);
}

#[test]
fn a_pile_wakes_at_a_touch_a_force_a_newcomer_and_a_game_s_own_kick() {
    let disturbances: [fn(&mut Sim, Entity); 4] = [
        |sim, _| {
            _ = sim.spawn((
                ParticleCollider::new(ColliderShape::Sphere(1.0)),
                Transform::from_xyz(2.2, 2.5, 0.0),
            ))
        },
        |sim, _| {
            _ = sim
                .play_file("(force_fields: [(reach: Scene, shape: Sphere(9), force: Wind(y: 30))])")
        },
        |sim, _| {
            sim.play("bursts: [1], position: (-3, 2.5, 0), velocity: (x: 20), speed: 0, size: 1, collision: (mutual: true)");
        },
        |sim, pile| {
            let pool = sim.emitter(pile);
            sim.edit::<Particles>(pool).columns_mut().velocity[1][26] = 3.0;
        },
    ];
    for (nth, disturb) in disturbances.into_iter().enumerate() {
        let (mut sim, pile, _) = pile();
        disturb(&mut sim, pile);
        assert!(farthest_move(&mut sim, pile, 0.25) > 0.1, "disturbance {nth}");
    }
}

#[test]
fn a_cloth_wakes_at_a_gust_a_move_and_an_edit() {
    let disturbances: [fn(&mut Sim, Entity); 3] = [
        |sim, cloth| sim.edit::<EffectParameters>(cloth).set("wind", 5.0),
        |sim, cloth| sim.edit::<Transform>(cloth).translation.z += 0.2,
        |sim, _| {
            let part = sim.all::<Cloth>()[0];
            sim.edit::<Cloth>(part).rest_length = 1.2;
        },
    ];
    for (nth, disturb) in disturbances.into_iter().enumerate() {
        let (mut sim, cloth) = cloth();
        disturb(&mut sim, cloth);
        assert!(farthest_move(&mut sim, cloth, 0.5) > 0.1, "disturbance {nth}");
    }
}

#[test]
fn a_fine_cloth_that_is_draped_over_a_sphere_goes_to_sleep() {
    let mut sim = Sim::new();
    sim.play_file(
        "(cloths: [(shape: Grid(down: (0, 0, 1), columns: 100, rows: 100), pins: [Top], mass: Total(10), \
         shear: Unlimited, damping: 2, thickness: 0.01, friction: 0.2)], \
         colliders: [(shape: Sphere(0.25), position: (0.5, -0.35, 0.4))])",
    );
    sim.run(14.0);
    assert!(is_asleep(&sim));
}

#[test]
fn what_is_weightless_drifts_on_however_slowly() {
    let mut sim = Sim::new();
    let ball = sim.play("bursts: [1], lifetime: Forever, size: 1, speed: 0, velocity: (x: 0.0001), collision: (mutual: true)");
    sim.run(10.0);
    near(sim.positions(ball)[0].x, 0.001, 1e-5);
}
