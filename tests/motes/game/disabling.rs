//! `Disabled` pauses, and removing it resumes.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_motes::{EffectParts, prelude::*, read_particles};

use crate::harness::*;

impl Sim {
    fn set_disabled(&mut self, entity: Entity, is_disabled: bool) {
        let mut entity = self.world_mut().entity_mut(entity);
        if is_disabled {
            entity.insert(Disabled);
        } else {
            entity.remove::<Disabled>();
        }
    }
}

fn a_disabled_effect_or_part_resumes_where_it_was(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    let handle =
        sim.add(read(one_emitter("rate: 60, speed: 1, bursts: [(time: 0.4, count: 5)]")).unwrap());
    let [paused, root, tree, part] = [(); 4]
        .map(|()| sim.spawn((ParticleEffect(handle.clone()), Playback::default().with_seed(1))));
    let hashes = |sim: &mut Sim| {
        [paused, root, tree, part].map(|effect| {
            let emitter = sim.emitter(effect);
            read_particles(sim.world_mut(), emitter).unwrap().state_hash()
        })
    };
    sim.run(0.25);
    let (before, emitter) = (hashes(&mut sim), sim.emitter(part));
    sim.edit::<Playback>(paused).pause();
    sim.set_disabled(root, true);
    sim.set_disabled(emitter, true);
    sim.world_mut().entity_mut(tree).insert_recursive::<Children>(Disabled);
    sim.run(0.5);
    assert_eq!(hashes(&mut sim), before);

    sim.edit::<Playback>(paused).play();
    sim.set_disabled(root, false);
    sim.set_disabled(emitter, false);
    sim.world_mut().entity_mut(tree).remove_recursive::<Children, Disabled>();
    sim.run(0.25);
    let [expected, of_root, of_tree, _] = hashes(&mut sim);
    assert_eq!([of_root, of_tree], [expected; 2]);
    assert_eq!([sim.pool(paused).len(), sim.pool(part).len()], [35, 35]);
    let pairs = sim.positions(part).into_iter().zip(sim.positions(paused));
    pairs.for_each(|(own, expected)| near3(own, expected, 1e-5));
}

#[test]
fn all_that_an_effect_has_spawned_is_disabled_with_it() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(emitters: [(bursts: [4], lifetime: 9, storage: Entities), (name: "off", rate: 60)],
            structures: [(particles: [(name: "a"), (name: "b", at: (x: 1))], springs: [[("a", "b")]])],
            force_fields: [(force: Gravity, reach: Scene)])"#,
    );
    sim.run(0.1);
    let off = sim.part(effect, "off");
    sim.set_disabled(off, true);
    let seen = |sim: &mut Sim| [sim.all::<Particle>(), sim.all::<Spring>(), sim.all::<Emitter>()];
    let mut before = seen(&mut sim);
    sim.set_disabled(effect, true);
    assert!(seen(&mut sim).iter().all(Vec::is_empty));
    let other = sim.play("bursts: [1], speed: 0");
    sim.run(0.5);
    assert_eq!(sim.positions(other), [Vec3::ZERO]);

    sim.world_mut().despawn(other);
    sim.set_disabled(effect, false);
    sim.run(0.1);
    let mut after = seen(&mut sim);
    before.iter_mut().chain(&mut after).for_each(|entities| entities.sort());
    assert_eq!(after, before);
    assert_eq!(after.map(|entities| entities.len()), [6, 1, 1]);
}

#[test]
fn what_changes_while_disabled_takes_effect_afterwards() {
    let mut sim = Sim::new();
    let text = |speed| {
        format!(
            r#"(parameters: {{"r": 60}}, emitters: [(rate: "r", lifetime: 9, speed: {speed})])"#
        )
    };
    let handle = sim.add(read(text(0)).unwrap());
    let [whole, partly] = [(); 2].map(|()| sim.spawn(ParticleEffect(handle.clone())));
    let emitter = sim.spawn((Emitter { rate: 60.0, ..default() }, Disabled));
    let field =
        sim.spawn((ForceField::new(force::Gravity::default()), MotesLayers::layer(1), Disabled));
    sim.world_mut().entity_mut(emitter).insert(MotesLayers::layer(1));
    sim.run(0.5);
    let part = sim.emitter(partly);
    [whole, part].into_iter().for_each(|entity| sim.set_disabled(entity, true));
    crate::reload::replace(&mut sim, &handle, &text(1));
    sim.frame();
    for effect in [whole, partly] {
        sim.edit::<EffectParameters>(effect).set("r", 120.0);
        sim.edit::<Transform>(effect).translation.x = 100.0;
    }
    sim.run(0.5);
    [whole, part, emitter, field].into_iter().for_each(|entity| sim.set_disabled(entity, false));
    sim.run(0.5);

    for effect in [whole, partly] {
        assert_eq!((sim.pool(effect).len(), sim.get::<EffectParts>(effect).len()), (90, 1));
        near(sim.velocities(effect)[89].length(), 1.0, 1e-5);
        // None is born on the way to where it was moved.
        assert!(sim.positions(effect).iter().all(|at| at.x.abs() < 1.0 || at.x > 99.0));
    }
    assert_eq!(sim.pool(emitter).len(), 30);
    assert!(mean(sim.velocities(emitter).iter().map(|velocity| velocity.y)) < -1.0);
}

#[test]
fn an_effect_waits_for_a_disabled_part_and_its_sub_emitter_plays_on() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(emitters: [(name: "a", bursts: [1], lifetime: 0.5), (name: "b", parent: OnBirth("a"), rate: 60, duration: 0.5, lifetime: 0.1)])"#,
    );
    sim.run(0.25);
    let (parent, child) = (sim.part(effect, "a"), sim.part(effect, "b"));
    sim.set_disabled(parent, true);
    sim.run(1.0);
    assert_eq!(sim.pool(child).tally().born, 30);
    assert!(!sim.get::<Playback>(effect).is_finished());
    sim.set_disabled(parent, false);
    sim.run(0.3);
    assert!(sim.get::<Playback>(effect).is_finished());
}

#[test]
fn a_disabled_target_or_parent_still_places_an_effect() {
    let mut sim = Sim::new();
    let owner = sim.spawn(Transform::from_xyz(0.0, 3.0, 0.0));
    let [trail, child] = [(); 2].map(|()| sim.play("rate: 60, speed: 0, lifetime: 0.25"));
    sim.world_mut().entity_mut(trail).insert(Follows::new(owner));
    sim.world_mut().entity_mut(child).insert(ChildOf(owner));
    sim.run(0.1);
    sim.set_disabled(owner, true);
    sim.run(1.0);
    for effect in [trail, child] {
        within(sim.pool(effect).len(), 14..=15);
        sim.positions(effect).into_iter().for_each(|at| near3(at, [0.0, 3.0, 0.0], 0.0));
    }
    sim.world_mut().despawn(owner);
    sim.run(0.5);
    assert!(!sim.exists(trail));
}

#[test]
fn a_disabled_particle_is_not_lost() {
    let mut sim = Sim::new();
    sim.play("bursts: [2], lifetime: 1, storage: Entities");
    sim.frame();
    let emitted = sim.all::<Particle>()[0];
    let ball = sim.spawn(Particle { velocity: Vec3::X, ..default() });
    sim.run(0.25);
    [emitted, ball].into_iter().for_each(|entity| sim.set_disabled(entity, true));
    sim.run(0.25);
    sim.set_disabled(ball, false);
    sim.run(0.25);
    near3(sim.get::<Particle>(ball).position, [0.5, 0.0, 0.0], 1e-4);
    assert_eq!(sim.alive(), 3);
    // One of an emitter's lives out its life in the pool.
    sim.run(0.5);
    assert!(!sim.exists(emitted));
}

on_both_back_ends!(a_disabled_effect_or_part_resumes_where_it_was);
