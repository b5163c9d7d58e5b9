//! Cloths, springs and structures are saved, loaded and cloned.

use bevy::prelude::*;
use bevy_motes::{Grab, Pin, Selection, Structure, prelude::*};

use crate::harness::*;

/// The ways to copy an entity with its descendants.
const COPIES: [fn(&mut Sim, Entity) -> Entity; 2] =
    [|sim, root| sim.load(&sim.save(root))[&root], |sim, root| sim.clone_of(root, true)];

/// Copies an entity, and despawns the original.
fn replace(sim: &mut Sim, root: Entity, copy: fn(&mut Sim, Entity) -> Entity) -> Entity {
    let new = copy(sim, root);
    sim.world_mut().despawn(root);
    new
}

fn game() -> Sim {
    let mut sim = Sim::new();
    sim.register_bevy_types();
    sim
}

#[test]
fn a_copied_cape_follows_the_copy_of_its_bone_and_keeps_its_grab() {
    for copy in COPIES {
        let mut sim = game();
        let character = sim.spawn(Transform::IDENTITY);
        let neck = sim.spawn((Transform::IDENTITY, ChildOf(character)));
        let pins = vec![Pin::from(Selection::Top).following("neck")];
        let (anchors, grab) = (Anchors::default().with("neck", neck), Grab::new(399, Vec3::X));
        sim.spawn((Cloth { pins, ..default() }, anchors, grab, ChildOf(character)));
        sim.run(0.1);
        let character = replace(&mut sim, character, copy);
        sim.run(0.1);
        let [neck, cape] = sim.get::<Children>(character)[..] else { panic!("not two children") };
        sim.edit::<Transform>(neck).translation.z = 0.5;
        sim.run(0.5);
        assert_eq!(sim.alive(), 400);
        near3(sim.positions(cape)[0], Vec3::Z * 0.5, 1e-5);
        near3(sim.positions(cape)[399], Vec3::X, 1e-3);
    }
}

#[test]
fn a_copied_spring_joins_the_copies_of_its_ends_and_keeps_the_length_that_it_was_placed_at() {
    for copy in COPIES {
        let mut sim = game();
        sim.spawn(ForceField::new(force::Gravity { acceleration: Vec3::Y * -10.0 }));
        let mut root = sim.spawn(Transform::IDENTITY);
        let hook = sim.spawn((Transform::IDENTITY, ChildOf(root)));
        let bob = sim.spawn((Particle { position: Vec3::NEG_Y, ..default() }, ChildOf(root)));
        sim.spawn((Spring::new(hook, bob).with_damping(20.0), ChildOf(root)));
        for _ in 0..3 {
            sim.run(1.5);
            let ([bob], [_]) = (&sim.all::<Particle>()[..], &sim.all::<Spring>()[..]) else {
                panic!("not one particle and one spring")
            };
            near3(sim.get::<Particle>(*bob).position, Vec3::Y * -1.1, 1e-3);
            root = replace(&mut sim, root, copy);
        }
    }
}

#[test]
fn a_copied_structure_has_each_particle_and_spring_once() {
    let file = r#"(structures: [(forces: [Gravity(0, -10, 0)], springs: [(between: [("a", "b")], damping: 20)],
        particles: [(name: "a", mass: Unlimited), (name: "b", at: (y: -1))])])"#;
    for (copy, is_from_file) in COPIES.into_iter().flat_map(|copy| [(copy, true), (copy, false)]) {
        let mut sim = game();
        let structure: Structure = read(file).unwrap().effect().structures[0].structure.clone();
        let mut root = if is_from_file { sim.play_file(file) } else { sim.spawn(structure) };
        for _ in 0..3 {
            sim.run(1.5);
            assert_eq!((sim.all::<Particle>().len(), sim.all::<Spring>().len()), (2, 1));
            near3(sim.positions(root)[1], Vec3::Y * -1.1, 1e-3);
            root = replace(&mut sim, root, copy);
        }
    }
}
