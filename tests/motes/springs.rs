//! Springs between entities, against their closed forms.

mod energy;

use std::f32::consts::TAU;

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_motes::{RestLength, prelude::*};
use motes_ecs::SpringState;

use crate::harness::*;

fn particle(sim: &mut Sim, position: Vec3, mass: f32) -> Entity {
    sim.spawn((Particle { mass, ..default() }, Transform::from_translation(position)))
}

fn at(sim: &Sim, particle: Entity) -> Vec3 {
    sim.get::<Particle>(particle).position
}

/// The mean time between the rising crossings of zero.
fn period(samples: &[f32]) -> f32 {
    let rising = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<f32> =
        rising.map(|(i, pair)| (i as f32 + pair[0] / (pair[0] - pair[1])) / 60.0).collect();
    (times[times.len() - 1] - times[0]) / (times.len() - 1) as f32
}

#[test]
fn a_damped_oscillator_has_its_period_and_its_decay() {
    for damping in [0.0f32, 1.0] {
        let mut sim = Sim::new();
        let anchor = sim.spawn(Transform::from_xyz(1000.0, 0.0, 0.0));
        let bob = particle(&mut sim, Vec3::X * 1003.0, 2.0);
        sim.spawn(
            Spring::new(anchor, bob)
                .with_stiffness(50.0)
                .with_damping(damping)
                .with_rest_length(2.0),
        );
        let mut offsets = Vec::new();
        sim.watch(6.0, |sim| offsets.push(at(sim, bob).x - 1002.0));
        let decay = damping / (2.0 * 2.0);
        near(period(&offsets), TAU / (25.0 - decay * decay).sqrt(), 0.002);
        let third_peak = offsets[200..260].iter().copied().fold(0.0, f32::max);
        near(third_peak, (-decay * 3.0 * period(&offsets)).exp(), 0.002);
    }
}

#[test]
fn two_masses_oscillate_by_their_reduced_mass_about_a_still_centre() {
    let mut sim = Sim::new();
    let (a, b) = (particle(&mut sim, Vec3::X * -3.0, 1.0), particle(&mut sim, Vec3::X, 3.0));
    sim.spawn(Spring::new(a, b).with_stiffness(12.0).with_rest_length(3.0));
    let mut stretches = Vec::new();
    sim.watch(8.0, |sim| stretches.push(at(sim, b).x - at(sim, a).x - 3.0));
    near(period(&stretches), TAU * (0.75f32 / 12.0).sqrt(), 0.002);
    near(at(&sim, a).x + 3.0 * at(&sim, b).x, 0.0, 1e-3);
}

#[test]
fn a_hanging_chain_stretches_by_the_weight_below_each_spring() {
    let mut sim = Sim::new();
    sim.spawn(ForceField::new(force::Gravity { acceleration: Vec3::Y * -720.0 }));
    sim.spawn(ForceField::new(force::Drag { rate: 3.0 }));
    let mut last = sim.spawn(Transform::IDENTITY);
    for link in 1..=10 {
        let next = particle(&mut sim, Vec3::Y * -8.0 * link as f32, 1.0);
        sim.spawn(Spring::new(std::mem::replace(&mut last, next), next).with_stiffness(20_000.0));
    }
    sim.run(8.0);
    near(at(&sim, last).y, -(80.0 + 55.0 * 720.0 / 20_000.0), 0.05);
}

#[test]
fn a_rod_follows_a_moving_anchor_at_its_offset() {
    let mut sim = Sim::new();
    let anchor = sim.spawn(Transform::from_scale(Vec3::splat(2.0)));
    let bob = particle(&mut sim, Vec3::X, 1.0);
    sim.spawn(Spring::new(bob, anchor).with_stiffness(f32::INFINITY).with_anchor_offset(Vec3::X));
    sim.frame();
    sim.watch(1.0, |sim| sim.edit::<Transform>(anchor).translation.x += 0.1);
    sim.frame();
    near(at(&sim, bob).x, 7.0, 1e-3);
}

#[test]
fn a_spring_breaks_at_its_strain_and_says_so_once() {
    #[derive(Resource, Default)]
    struct Breaks(usize);
    for (speed, breaks) in [(4.9, 0), (5.2, 1)] {
        let mut sim = Sim::new();
        sim.init_resource::<Breaks>()
            .add_observer(|_: On<SpringBroke>, mut breaks: ResMut<Breaks>| breaks.0 += 1);
        let anchor = sim.spawn(Transform::IDENTITY);
        let bob = sim.spawn(Particle { position: Vec3::X, velocity: Vec3::X * speed, ..default() });
        // The amplitude is speed / 10.
        let spring = sim.spawn(Spring::new(anchor, bob).with_breaking_strain(0.5));
        sim.run(2.0);
        assert_eq!((sim.world().resource::<Breaks>().0, sim.exists(spring)), (breaks, breaks == 0));
    }
}

#[test]
fn despawning_either_end_takes_the_spring_away() {
    for doomed in 0..2 {
        let mut sim = Sim::new();
        let ends = [sim.spawn(Transform::IDENTITY), particle(&mut sim, Vec3::X, 1.0)];
        let spring = sim.spawn(Spring::new(ends[0], ends[1]));
        sim.run(0.1);
        sim.world_mut().despawn(ends[doomed]);
        sim.run(0.1);
        assert!(!sim.exists(spring) && sim.exists(ends[1 - doomed]));
    }
}

#[test]
fn a_spring_waits_while_either_end_is_disabled() {
    for disabled in 0..2 {
        let mut sim = Sim::new();
        let bob = Particle { position: Vec3::X * 2.0, ..default() };
        let ends = [sim.spawn(Transform::IDENTITY), sim.spawn(bob)];
        let spring = Spring::new(ends[0], ends[1]).with_rest_length(1.0).with_damping(20.0);
        let spring = sim.spawn(spring);
        sim.world_mut().entity_mut(ends[disabled]).insert(Disabled);
        for rest_length in [1.0, 3.0] {
            let before = at(&sim, ends[1]);
            sim.edit::<Spring>(spring).settings.rest_length = RestLength::Exactly(rest_length);
            sim.run(0.5);
            assert!(sim.exists(spring) && sim.get::<SpringState>(spring).drawn.is_none());
            near3(at(&sim, ends[1]), before, 1e-4);
            sim.world_mut().entity_mut(ends[disabled]).remove::<Disabled>();
            sim.run(2.0);
            near3(at(&sim, ends[1]), Vec3::X * rest_length, 1e-4);
            sim.world_mut().entity_mut(ends[disabled]).insert(Disabled);
        }
    }
}

#[test]
fn springs_of_no_length_stay_finite_and_a_negative_stiffness_is_named() {
    let mut sim = Sim::new();
    let [a, b] = [(); 2].map(|()| particle(&mut sim, Vec3::ONE, 1.0));
    sim.spawn(Spring::new(a, b).with_rest_length(0.0).with_breaking_strain(1.0));
    sim.spawn(Spring::new(a, b).with_rest_length(1.0).with_stiffness(f32::INFINITY));
    sim.spawn(Spring::new(a, a));
    sim.spawn((Spring::new(a, b).with_stiffness(-1.0), Name::new("backwards-spring")));
    sim.run(1.0);
    assert!(at(&sim, a).is_finite() && at(&sim, b).is_finite());
    let [message] = &logged("backwards-spring")[..] else { panic!("not one error") };
    assert!(message.contains("stiffness: expected a number from 0"), "{message}");
}

#[test]
fn a_structure_follows_its_sliders_without_starting_again() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(parameters: {"k": (value: 100, range: (1, 999)), "m": (value: 1, range: (1, 9))}, structures: [(position: (x: 5),
        particles: [(name: "hook", mass: Unlimited), (name: "bob", at: (y: -1), mass: "m")],
        springs: [(between: [("hook", "bob")], stiffness: "k")], forces: [Gravity(0, -10, 0), Drag(8)])])"#,
    );
    sim.run(4.0);
    let particles = sim.all::<Particle>();
    near3(sim.positions(effect)[1], [5.0, -1.1, 0.0], 1e-3);
    sim.edit::<EffectParameters>(effect).set("k", 200.0);
    sim.edit::<EffectParameters>(effect).set("m", 6.0);
    sim.run(4.0);
    near3(sim.positions(effect)[1], [5.0, -1.3, 0.0], 1e-3);
    assert_eq!((sim.all::<Particle>(), sim.all::<Spring>().len()), (particles, 1));
    sim.world_mut().despawn(effect);
    sim.frame();
    assert!(sim.all::<Particle>().is_empty() && sim.all::<Spring>().is_empty());
}
