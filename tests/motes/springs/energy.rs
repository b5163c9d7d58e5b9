//! Springs keep their energy, and lose it only as their damping says.

use bevy::prelude::*;
use bevy_motes::prelude::*;

use super::{at, particle};
use crate::{cloth::Random, harness::*};

/// Some particles and the springs between them, each with its stiffness and its length at rest.
#[derive(Default)]
struct System {
    springs: Vec<([Entity; 2], f32, f32)>,
    particles: Vec<Entity>,
}

impl System {
    fn add(&mut self, sim: &mut Sim, position: Vec3, velocity: Vec3, mass: f32) -> Entity {
        let particle = sim.spawn(Particle { position, velocity, mass, ..default() });
        self.particles.push(particle);
        particle
    }

    fn join(&mut self, sim: &mut Sim, ends: [Entity; 2], stiffness: f32, length: f32) {
        sim.spawn(Spring::new(ends[0], ends[1]).with_stiffness(stiffness).with_rest_length(length));
        self.springs.push((ends, stiffness, length));
    }

    /// Heights are measured from y = 0.
    fn energy(&self, sim: &Sim, gravity: f32) -> f32 {
        let moving = self.particles.iter().map(|&it| sim.get::<Particle>(it));
        let moving = moving.filter(|it| it.mass.is_finite());
        let springs = self.springs.iter().filter(|(_, stiffness, _)| stiffness.is_finite());
        let elastic = springs.map(|&([a, b], stiffness, length)| {
            0.5 * stiffness * (at(sim, a).distance(at(sim, b)) - length).powi(2)
        });
        let own = |it: &Particle| 0.5 * it.velocity.length_squared() + gravity * it.position.y;
        moving.map(|it| it.mass * own(it)).chain(elastic).sum()
    }

    #[track_caller]
    fn keeps_its_energy(&self, sim: &mut Sim, gravity: f32, least: f32) {
        let start = self.energy(sim, gravity);
        sim.watch(10.0, |sim| within(self.energy(sim, gravity) / start, least..=1.004));
    }
}

#[test]
fn an_undamped_spring_keeps_its_energy_at_any_stiffness() {
    let cases = [1.0, 10.0, 100.0, 1e3, 1e4, 1e6].map(|stiffness| (stiffness, 1.0));
    for (stiffness, mass) in cases.into_iter().chain([(1e3, 0.01), (1e3, 100.0)]) {
        // It starts stretched, or at its length with the same energy in its motion.
        let speed = 0.3 * f32::sqrt(stiffness / mass);
        for (x, speed) in [(1.3, 0.0), (1.0, speed)] {
            let (mut sim, mut system) = (Sim::new(), System::default());
            let hook = system.add(&mut sim, Vec3::ZERO, Vec3::ZERO, f32::INFINITY);
            let bob = system.add(&mut sim, Vec3::X * x, Vec3::X * speed, mass);
            system.join(&mut sim, [hook, bob], stiffness, 1.0);
            system.keeps_its_energy(&mut sim, 0.0, 0.995);
        }
    }
}

#[test]
fn a_random_network_of_springs_keeps_its_energy() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let (mut sim, mut system) = (Sim::new(), System::default());
        for count in 0..10 {
            let (position, velocity) = (random.vector() * 2.0, random.vector());
            let new = system.add(&mut sim, position, velocity, 10f32.powf(random.signed()));
            for _ in 0..count.min(2) {
                let other = system.particles[(random.unit() * count as f32) as usize];
                let length = position.distance(at(&sim, other)) * (1.0 + 0.1 * random.signed());
                system.join(&mut sim, [other, new], 10f32.powf(4.0 * random.unit()), length);
            }
        }
        system.keeps_its_energy(&mut sim, 0.0, 0.99);
    }
}

#[test]
fn pendulums_of_rods_and_of_springs_keep_their_swing() {
    for (stiffness, links) in [(f32::INFINITY, 1), (f32::INFINITY, 2), (1e9, 1), (300.0, 5)] {
        let (mut sim, mut system) = (Sim::new(), System::default());
        sim.spawn(ForceField::new(force::Gravity { acceleration: Vec3::Y * -10.0 }));
        // The energy is what it would lose by falling until its middle hung straight down.
        let top = Vec3::Y * 0.5 * (links + 1) as f32;
        let mut last = system.add(&mut sim, top, Vec3::ZERO, f32::INFINITY);
        for link in 1..=links {
            let next = system.add(&mut sim, top + Vec3::X * link as f32, Vec3::ZERO, 1.0);
            system.join(&mut sim, [last, next], stiffness, 1.0);
            last = next;
        }
        // A rod's slight stretch holds no energy that could be counted.
        system.springs.retain(|(_, stiffness, _)| *stiffness < 1e9);
        system.keeps_its_energy(&mut sim, 10.0, 0.98);
    }
}

#[test]
fn damping_matches_its_closed_form_from_slight_to_overwhelming() {
    for stiffness in [1.0f64, 100.0, 1e4] {
        for ratio in [0.01, 0.3, 0.999, 3.0, 300.0] {
            let frequency = stiffness.sqrt();
            let mut sim = Sim::new();
            let anchor = sim.spawn(Transform::IDENTITY);
            let bob = particle(&mut sim, Vec3::X * 3.0, 1.0);
            let spring = Spring::new(anchor, bob).with_stiffness(stiffness as f32);
            sim.spawn(spring.with_damping((2.0 * ratio * frequency) as f32).with_rest_length(2.0));
            let (decay, split) =
                (ratio * frequency, frequency * f64::abs(1.0 - ratio * ratio).sqrt());
            let mut time = 0.0;
            sim.watch(1.0, |sim| {
                time += 1.0 / 60.0;
                let expected = if ratio < 1.0 {
                    f64::exp(-decay * time)
                        * ((split * time).cos() + decay / split * (split * time).sin())
                } else {
                    let [slow, fast] = [decay - split, decay + split];
                    (fast * f64::exp(-slow * time) - slow * f64::exp(-fast * time)) / (fast - slow)
                };
                near(at(sim, bob).x - 2.0, expected as f32, 0.006);
            });
        }
    }
}

#[test]
fn a_stiff_chain_holds_a_heavy_load_at_its_length() {
    for (stiffness, load) in
        [(f32::INFINITY, 1.0), (f32::INFINITY, 100.0), (1e9, 10.0), (1e6, 10.0)]
    {
        let mut sim = Sim::new();
        sim.spawn(ForceField::new(force::Gravity::default()));
        let mut last = sim.spawn(Transform::IDENTITY);
        for link in 1..=20 {
            let mass = if link == 20 { load } else { 0.1 };
            let next = particle(&mut sim, Vec3::X * 0.1 * link as f32, mass);
            sim.spawn(Spring::new(last, next).with_stiffness(stiffness));
            last = next;
        }
        // A rod gives by 0.5% under its load, and the load is several times that as the chain snaps taut.
        sim.watch(4.0, |sim| {
            assert!(at(sim, last).length() < 2.06 && at(sim, last).y < 0.3, "{}", at(sim, last));
        });
    }
}
