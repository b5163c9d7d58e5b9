//! Particles that are entities.

use bevy::prelude::*;
use bevy_motes::{EmittedBy, PoolStep, prelude::*};

use crate::harness::*;

const LIVELY: &str = "rate: 300, lifetime: (0.2, 1), speed: (1, 4), spin: 50, color: Random, \
    forces: [Gravity, Curl, Drag(1)], kill: [Below(-1)]";

#[test]
fn entities_behave_as_a_pool_does_to_the_bit() {
    let mut sim = Sim::new();
    let [pool, entities] = ["Pool", "Entities"].map(|storage| {
        let effect = sim.play(&format!("storage: {storage}, {LIVELY}"));
        sim.edit::<Playback>(effect).seed = Some(1);
        effect
    });
    sim.run(2.0);
    assert_eq!(sim.pool(pool).state_hash(), sim.pool(entities).state_hash());

    let all = sim.all::<Particle>();
    let mut particles: Vec<&Particle> = all.iter().map(|&entity| sim.get(entity)).collect();
    particles.sort_by(|a, b| b.age.total_cmp(&a.age));
    assert_eq!(
        particles.iter().map(|particle| particle.position).collect::<Vec<_>>(),
        sim.positions(pool)
    );
}

#[test]
fn what_is_written_to_a_particle_takes_effect() {
    let mut sim = Sim::new();
    let effect = sim.play("storage: Entities, bursts: [3], lifetime: 9");
    sim.frame();
    let [moved, killed, despawned] = sim.all::<Particle>()[..] else { panic!() };
    sim.edit::<Particle>(moved).velocity = Vec3::X * 2.0;
    sim.edit::<Particle>(moved).color = Color::BLACK;
    sim.edit::<Particle>(killed).lifetime = 0.0;
    sim.world_mut().despawn(despawned);
    sim.run(1.0);
    assert_eq!(sim.all::<Particle>(), [moved]);
    assert_eq!(sim.pool(effect).columns().color[0].0, [0, 0, 0, 255]);
    near3(sim.get::<Particle>(moved).position, [2.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_system_between_stages_may_write_to_entities_and_another_to_the_pool() {
    fn by_entity(mut particles: Query<&mut Particle>) {
        particles.iter_mut().for_each(|mut particle| particle.velocity.x += 1.0);
    }
    fn by_pool(mut pool: Single<&mut Particles>) {
        pool.columns_mut().velocity[1][0] += 1.0;
    }
    use MotesSystems::*;
    let mut sim = Sim::new();
    sim.add_systems(
        MotesStep,
        (by_entity.after(Spawn).before(Force), by_pool.after(Force).before(Integrate)),
    );
    let effect = sim.play("storage: Entities, bursts: [1], lifetime: 9");
    sim.run(0.5);
    assert_eq!(sim.velocities(effect), [vec3(30.0, 30.0, 0.0)]);
}

#[test]
fn transforms_follow_between_steps_and_take_children_along() {
    let mut sim = Sim::at(240.0);
    sim.play("storage: Entities, space: Local, position: (0, 5, 0), bursts: [1], lifetime: 9, velocity: (x: 60), size: 2");
    sim.run(0.1);
    let particle = sim.all::<Particle>()[0];
    let child = sim.spawn((Transform::from_xyz(0.0, 0.0, 1.0), ChildOf(particle)));
    let mut path = Vec::new();
    sim.watch(0.1, |sim| path.push(sim.get::<GlobalTransform>(child).translation()));
    path.windows(2).for_each(|pair| near3(pair[1] - pair[0], [0.25, 0.0, 0.0], 1e-3));
    assert_eq!(path[0].yz(), vec2(5.0, 2.0));
}

#[test]
fn a_hand_spawned_particle_starts_at_its_transform_and_feels_its_layers() {
    let mut sim = Sim::new();
    sim.spawn(ForceField::new(force::Gravity::default()));
    let start = Transform::from_xyz(1.0, 10.0, 0.0);
    let falling = sim.spawn((Particle { lifetime: 3.0, ..default() }, start));
    let floating = sim.spawn((Particle::default(), start, MotesLayers::layer(1)));
    sim.run(1.0);
    near3(sim.get::<Particle>(falling).position, [1.0, 10.0 - 9.81 / 2.0, 0.0], 1e-3);
    assert_eq!(sim.get::<Transform>(floating).translation, start.translation);

    sim.world_mut().entity_mut(floating).insert(MotesLayers::default());
    sim.run(2.0);
    assert!(!sim.exists(falling));
    near(sim.get::<Particle>(floating).velocity.y, -2.0 * 9.81, 1e-3);
}

#[test]
fn a_restart_or_a_despawn_takes_the_particle_entities_with_it() {
    let mut sim = Sim::new();
    let effect = sim.play("storage: Entities, rate: 60, lifetime: 9");
    sim.run(1.0);
    sim.edit::<Playback>(effect).restart();
    sim.run(0.5);
    assert_eq!(sim.all::<Particle>().len(), 30);
    sim.world_mut().despawn(effect);
    sim.frame();
    assert!(sim.all::<Particle>().is_empty());
}

#[test]
fn many_entities_are_each_placed_and_marked_as_moved_only_when_they_are() {
    #[derive(Resource, Default)]
    struct Moved(usize);
    let mut sim = Sim::new();
    let count = |moved: Query<(), (With<Particle>, Changed<GlobalTransform>)>,
                 mut out: ResMut<Moved>| {
        out.0 = moved.iter().count();
    };
    sim.init_resource::<Moved>().add_systems(Last, count);
    let effects = [0, 90].map(|rotation| {
        sim.play(&format!(
            "storage: Entities, rate: 9000, lifetime: (0.2, 1), speed: (1, 4), size: (1, 2), rotation: {rotation}"
        ))
    });
    sim.run(1.5);
    let all = sim.all::<Particle>();
    assert_eq!(sim.world().resource::<Moved>().0, all.len());
    for entity in all {
        let (particle, local) = (sim.get::<Particle>(entity), sim.get::<Transform>(entity));
        let emitter = sim.get::<EmittedBy>(entity).emitter();
        let rewind = sim.get::<PoolStep>(emitter).rewind();
        near3(
            local.translation,
            particle.position - particle.velocity * rewind.min(particle.age),
            1e-5,
        );
        if particle.age > rewind {
            assert_eq!(local.scale, Vec3::splat(particle.size));
        }
        assert_eq!(local.rotation, Quat::from_rotation_z(particle.rotation));
        assert_eq!(*sim.get::<GlobalTransform>(entity), (*local).into());
    }

    effects.into_iter().for_each(|effect| sim.edit::<Playback>(effect).pause());
    sim.run(0.1);
    assert_eq!(sim.world().resource::<Moved>().0, 0);
}
