//! A game with a floating origin shifts every particle with one command.

use bevy::prelude::*;
use bevy_motes::{ShiftParticles, prelude::*};

use crate::harness::*;

on_both_back_ends!(
    a_shifted_world_plays_on_as_if_nothing_had_moved,
    without_a_shift_debris_far_out_rests_on_the_floor,
);

const OFFSET: Vec3 = vec3(-40.0, 7.0, 13.0);

const EFFECT: &str = r#"(version: 1, emitters: [
    (name: "a", rate: 60, lifetime: 0.4, speed: 3, inherit_velocity: 1, forces: [Gravity, Curl(strength: 9)], collision: (response: Kill)),
    (name: "b", parent: OnDeath("a"), rate: 30, duration: 0.2, lifetime: 9, collision: (response: Ignore)),
    (name: "c", bursts: [9], lifetime: 9, forces: [Wander]),
    (name: "d", rate: 30, lifetime: 0.3, speed: 1, space: Local, forces: [Turbulence]),
    (name: "e", parent: OnDeath("d"), bursts: [1], lifetime: 9, collision: (response: Ignore)),
    (name: "f", per_distance: 5, lifetime: 9),
], colliders: [(shape: Plane, position: (y: -0.9))])"#;

/// Plays an effect on a moving entity for a second, at a frame rate that leaves some frames without a
/// step, and returns where the particles of its parts end, less the shifts.
fn play(sim: &mut Sim, text: &str, parts: &[&str], shift_at: &[u32]) -> Vec<Vec3> {
    let effect = sim.play_file(text);
    sim.world_mut().entity_mut(effect).insert(Playback::default().with_seed(3));
    let mut shifted = Vec3::ZERO;
    for frame in 0..90 {
        if shift_at.contains(&frame) {
            shifted += OFFSET;
            sim.world_mut().commands().queue(ShiftParticles(OFFSET));
            sim.world_mut().flush();
        }
        sim.edit::<Transform>(effect).translation = Vec3::X * 0.031 * frame as f32 + shifted;
        sim.frame();
    }
    let positions = parts.iter().flat_map(|name| sim.positions(sim.part(effect, name)));
    let positions = positions.map(|at| at - shifted).collect();
    sim.world_mut().despawn(effect);
    positions
}

fn assert_unmoved(sim: &mut Sim, text: &str, parts: &[&str]) {
    let (plain, shifted) = (play(sim, text, parts, &[]), play(sim, text, parts, &[45, 61]));
    assert!(plain.len() > 50);
    assert_eq!(plain.len(), shifted.len());
    for (plain, shifted) in plain.into_iter().zip(shifted) {
        near3(shifted, plain, 5e-3);
    }
}

fn a_shifted_world_plays_on_as_if_nothing_had_moved(backend: Backend) {
    assert_unmoved(&mut Sim::on(backend, 90.0), EFFECT, &["a", "b", "c", "d", "e", "f"]);
}

#[test]
fn so_do_cloth_springs_balls_and_particle_entities() {
    let text = r#"(version: 1,
        emitters: [
            (name: "entities", rate: 20, lifetime: 9, speed: 1, storage: Entities),
            (name: "balls", bursts: [3], lifetime: 9, size: 0.2, shape: Lattice(size: (0, 0.9, 0), x: 1, y: 3, z: 1, scatter: 0),
             forces: [Gravity], collision: (mutual: true, friction: 0)),
        ],
        cloths: [(name: "cloth", shape: Grid(columns: 8, rows: 8), pins: [Top], position: (0, 3, 2))],
        structures: [(name: "bob", particles: [(name: "a", mass: Unlimited), (name: "b", at: (x: 1))], springs: [[("a", "b")]])],
        colliders: [(shape: Plane, position: (y: -0.9))])"#;
    assert_unmoved(&mut Sim::at(90.0), text, &["entities", "balls", "cloth", "bob"]);
}

fn without_a_shift_debris_far_out_rests_on_the_floor(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let effects = ["Plane", "Box(9, 1e-4, 9), tilt: (y: 30)"].map(|floor| {
        let effect = sim.play_file(&format!(
            "(emitters: [(bursts: [20], lifetime: 9, position: (y: 0.2), speed: 0.3, forces: [Gravity])],
              colliders: [(shape: {floor})])"
        ));
        sim.edit::<Transform>(effect).translation = vec3(10_000.0, 0.0, -7_000.0);
        effect
    });
    sim.run(1.0);
    sim.watch(0.2, |sim| {
        for place in effects.iter().flat_map(|&effect| sim.positions(effect)) {
            near(place.y, 0.05, 1e-4);
        }
    });
}
