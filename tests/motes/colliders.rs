//! Particles against colliders, both swept and in the solver.

use bevy::prelude::*;
use bevy_motes::{Capsule, MeshData, Response, prelude::*};

use crate::harness::*;

/// The two ways that a particle meets a collider.
const WAYS: [&str; 2] = ["mutual: false", "mutual: true"];

fn collider(sim: &mut Sim, shape: ColliderShape, transform: Transform) -> Entity {
    sim.spawn((ParticleCollider::new(shape), transform))
}

fn runs_on(backend: Backend, shape: &ColliderShape) -> bool {
    backend == Backend::Cpu || !matches!(shape, ColliderShape::Mesh(_))
}

fn quad(half: f32) -> ColliderShape {
    let positions =
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) * half);
    ColliderShape::Mesh(
        MeshData { positions: positions.into(), indices: vec![0, 1, 2, 0, 2, 3], ..default() }
            .into(),
    )
}

fn a_ball_comes_to_rest_on_every_shape_and_stays_there(backend: Backend) {
    let shapes = [
        (ColliderShape::Plane, 0.0),
        (ColliderShape::Sphere(1.0), 2.0),
        (ColliderShape::Box(vec3(3.0, 1.0, 3.0)), 1.0),
        (ColliderShape::Capsule(Capsule { radius: 0.5, length: 1.0 }), 2.0),
        (ColliderShape::Container(Vec3::splat(5.0)), -5.0),
        (quad(1.0), 0.0),
    ];
    let mut sim = Sim::on(backend, 10.0);
    let shapes = shapes.iter().filter(|(shape, _)| runs_on(backend, shape));
    let cases = shapes.flat_map(|shape| WAYS.map(|way| (shape, way)));
    let drop = |(layer, ((shape, top), way)): (u32, (&(ColliderShape, f32), &str))| {
        let solid = collider(&mut sim, shape.clone(), Transform::from_scale(Vec3::splat(2.0)));
        sim.world_mut().entity_mut(solid).insert(MotesLayers::layer(layer));
        let ball = sim.play(&format!(
            "position: (0, 4, 0), layers: [{layer}], bursts: [1], lifetime: Forever, size: 0.5, forces: [Gravity], collision: ({way})"
        ));
        (ball, *top)
    };
    let balls: Vec<_> = (0..).zip(cases).map(drop).collect();
    sim.run(4.0);
    let rests: Vec<Vec3> = balls.iter().map(|&(ball, _)| sim.positions(ball)[0]).collect();
    sim.run(5.0);
    for ((ball, top), rest) in balls.into_iter().zip(rests) {
        near3(rest, [0.0, top + 0.25, 0.0], 1e-3);
        near3(sim.positions(ball)[0], rest, 1e-4);
    }
}

#[test]
fn a_bounce_reaches_the_square_of_its_restitution() {
    for (restitution, way) in [0.5f32, 1.0].into_iter().flat_map(|e| WAYS.map(|way| (e, way))) {
        let mut sim = Sim::new();
        collider(&mut sim, ColliderShape::Plane, default());
        let ball = sim.play(&format!(
            "position: (0, 5.1, 0), bursts: [1], lifetime: Forever, size: 0.2, forces: [Gravity], \
             collision: ({way}, restitution: {restitution})"
        ));
        sim.run(if restitution < 1.0 { 1.1 } else { 60.0 });
        let (y, vy) = (sim.positions(ball)[0].y - 0.1, sim.velocities(ball)[0].y);
        near(y + vy * vy / (2.0 * 9.81), 5.0 * restitution * restitution, 0.03);
    }
}

#[test]
fn friction_holds_on_a_gentle_slope_and_slows_on_a_steep_one() {
    for (degrees, way) in
        [20f32, 40.0].into_iter().flat_map(|degrees| WAYS.map(|way| (degrees, way)))
    {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let mut sim = Sim::new();
        collider(
            &mut sim,
            ColliderShape::Plane,
            Transform::from_rotation(Quat::from_rotation_z(degrees.to_radians())),
        );
        let ball = sim.play(&format!(
            "position: (0, {}, 0), bursts: [1], lifetime: 9, size: 0.2, forces: [Gravity], collision: ({way}, friction: 0.5)",
            0.1 / cos
        ));
        sim.run(2.0);
        near(sim.velocities(ball)[0].length(), 2.0 * 9.81 * (sin - 0.5 * cos).max(0.0), 0.05);
    }
}

fn nothing_passes_a_thin_slab_or_is_drawn_beneath_it(backend: Backend) {
    let slabs = [(ColliderShape::Box(vec3(900.0, 0.01, 900.0)), 0.005), (quad(450.0), 0.0)];
    for (shape, top) in slabs.into_iter().filter(|slab| runs_on(backend, &slab.0)) {
        let mut sim = Sim::on(backend, 144.0);
        collider(&mut sim, shape, default());
        let effect = sim.play(
            "position: (0, 6, 0), shape: Sphere(5), bursts: [10000], lifetime: 9, size: 0, \
             velocity: (x: (-20, 20), y: -100), forces: [Gravity], collision: (restitution: 0.02)",
        );
        sim.watch(1.0, |sim| {
            let (pool, step) = (sim.pool(effect), sim.get::<PoolStep>(sim.emitter(effect)));
            let columns = pool.columns();
            // The GPU's drawn positions are checked by their pixels.
            let drawn = |index| match backend {
                Backend::Cpu => step.drawn_position(&columns, index),
                _ => columns.position_of(index),
            };
            assert!((0..pool.len()).all(|index| drawn(index).y >= top));
        });
        assert_eq!(
            sim.positions(effect).iter().filter(|at| (top..0.3).contains(&at.y)).count(),
            10_000
        );
    }
}

fn a_fast_collider_pushes_resting_particles_ahead_of_it(backend: Backend) {
    for way in WAYS {
        let mut sim = Sim::on(backend, 60.0);
        let sphere =
            collider(&mut sim, ColliderShape::Sphere(0.2), Transform::from_xyz(-3.3, 0.0, 0.0));
        let effect =
            sim.play(&format!("bursts: [1], lifetime: 9, collision: ({way}, restitution: 0.5)"));
        sim.frame();
        for _ in 0..10 {
            sim.edit::<Transform>(sphere).translation.x += 1.0;
            sim.frame();
        }
        near3(sim.velocities(effect)[0], Vec3::X * 60.0 * 1.5, 0.1);
    }
}

#[test]
fn a_teleported_collider_sweeps_nothing_aside() {
    let mut sim = Sim::new();
    let sphere =
        collider(&mut sim, ColliderShape::Sphere(1.0), Transform::from_xyz(-5.0, 0.0, 0.0));
    let effect = sim.play("bursts: [1], lifetime: 9");
    sim.frame();
    sim.world_mut().entity_mut(sphere).insert((Transform::from_xyz(5.0, 0.0, 0.0), Teleported));
    sim.run(0.1);
    assert_eq!(sim.positions(effect), [Vec3::ZERO]);
}

#[test]
fn what_sticks_turns_with_its_collider() {
    for way in WAYS {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(emitters: [(position: (0, 1.06, 0), bursts: [1], lifetime: 9, velocity: (y: -100), forces: [Gravity], \
             collision: ({way}, response: Stick))], colliders: [(shape: Sphere(1), motion: [Spin(rate: 90, axis: (z: 1))])])"
        ));
        sim.run(2.0);
        near3(sim.positions(effect)[0], [0.0, -1.05, 0.0], 0.01);
    }
}

#[test]
fn layers_reach_and_ignore_choose_who_collides() {
    let mut sim = Sim::new();
    let floor = collider(&mut sim, ColliderShape::Plane, Transform::from_xyz(0.0, -2.0, 0.0));
    sim.world_mut().entity_mut(floor).insert(MotesLayers::layer(1));
    let falling = "bursts: [1], lifetime: 9, size: 0, velocity: (y: -5)";
    let own = sim.play_file(&format!(
        "(emitters: [({falling}, collision: Stick)], colliders: [(position: (y: -1))])"
    ));
    let plain = sim.play(falling);
    let layered =
        sim.play(&format!("{falling}, layers: [1], space: Local, tilt: (y: 90), collision: Stick"));
    let ghost = sim.play(&format!("{falling}, layers: [1], collision: Ignore"));
    sim.run(1.0);
    for (effect, y) in [(own, -1.0), (plain, -5.0), (layered, -2.0), (ghost, -5.0)] {
        near(sim.positions(effect)[0].y, y, 1e-3);
    }
}

fn messages<M: Message + Clone>(sim: &mut Sim, seconds: f64) -> Vec<M> {
    let mut all = Vec::new();
    sim.watch(seconds, |sim| all.extend(sim.world_mut().resource_mut::<Messages<M>>().drain()));
    all
}

#[test]
fn a_hit_is_reported_once_and_only_if_asked_for() {
    for mutual in [false, true] {
        let mut sim = Sim::new();
        let floor = collider(&mut sim, ColliderShape::Plane, default());
        sim.play("position: (9, 1, 0), bursts: [1], velocity: (y: -5)");
        let particle = Particle { position: vec3(2.0, 5.05, 3.0), ..default() };
        let ball = sim.spawn((
            particle,
            Collision { mutual, restitution: 0.0, report_hits: true, ..default() },
        ));
        sim.spawn(ForceField::new(force::Gravity { acceleration: Vec3::Y * -10.0 }));
        let [hit] = messages::<ParticleHit>(&mut sim, 3.0)[..] else { panic!("not one hit") };
        assert_eq!((hit.collider, hit.source.entity, hit.normal), (floor, Some(ball), Vec3::Y));
        near3(hit.position, [2.0, 0.0, 3.0], 1e-3);
        near(hit.speed, 10.0, 0.2);
    }
}

#[test]
fn a_death_names_the_collider_that_caused_it() {
    let mut sim = Sim::new();
    let floor = collider(&mut sim, ColliderShape::Plane, default());
    let collision = Collision { response: Response::Kill, report_deaths: true, ..default() };
    let emitters = [-4.0, 4.0].map(|speed| {
        let emitter = Emitter {
            bursts: vec![3.into()],
            velocity: (Vec3::Y * speed).into(),
            collision,
            ..default()
        };
        sim.spawn((emitter, Transform::from_xyz(0.0, 1.0, 0.0)))
    });
    let deaths = messages::<ParticleDied>(&mut sim, 2.0);
    let summary: Vec<_> =
        deaths.iter().map(|death| (death.source.effect, death.collider, death.speed)).collect();
    assert_eq!(
        summary,
        [[(emitters[0], Some(floor), 4.0); 3], [(emitters[1], None, 4.0); 3]].concat()
    );
    near(deaths[0].position.y, 0.05, 1e-3);
}

#[test]
fn what_is_crushed_is_not_pushed_through_a_thin_floor() {
    for floor in [quad(40.0), ColliderShape::Box(vec3(80.0, 0.01, 80.0))] {
        let mut sim = Sim::new();
        collider(&mut sim, floor, default());
        let effect = sim.play_file(
            "(emitters: [(position: (y: 0.06), shape: Box(1, 0, 1), bursts: [300], lifetime: 9, forces: [Gravity])], \
             colliders: [(position: (y: 1.5), shape: Sphere(radius: 1), motion: [Path([(time: 0), (time: 2, offset: (y: -1.4)), (time: 4)])])])",
        );
        sim.run(4.0);
        assert!(sim.positions(effect).iter().all(|at| at.y > 0.0));
    }
}

#[test]
fn points_stay_inside_a_tumbling_mesh() {
    let cube = "Mesh(positions: [(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1)], \
        indices: [0, 1, 2, 1, 3, 2, 4, 6, 5, 5, 6, 7, 0, 4, 1, 1, 4, 5, 2, 3, 6, 3, 7, 6, 0, 2, 4, 2, 6, 4, 1, 5, 3, 3, 5, 7])";
    for rate in [30, 360] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(emitters: [(shape: Sphere(0.5), speed: 2, bursts: [300], lifetime: 9, size: 0, forces: [Gravity])], \
             colliders: [(shape: {cube}, motion: [Spin(rate: {rate}, axis: (1, 0, 1))])])"
        ));
        sim.run(4.0);
        assert_eq!(
            sim.positions(effect).iter().filter(|at| at.length() > 1.74).count(),
            0,
            "at {rate}"
        );
    }
}

#[test]
fn in_a_valley_a_particle_rests_or_slides_along_the_crease() {
    let mut sim = Sim::new();
    for tilt in [-0.7, 0.7] {
        collider(
            &mut sim,
            ColliderShape::Plane,
            Transform::from_rotation(Quat::from_rotation_z(tilt)),
        );
    }
    let effect = sim.play("position: (0.2, 0.5, 0), velocity: (z: 1), bursts: [1], lifetime: 9, forces: [Gravity], collision: (friction: 0, restitution: 0)");
    sim.run(5.0);
    near3(sim.velocities(effect)[0], Vec3::Z, 1e-3);
    near3(sim.positions(effect)[0], [0.0, 0.05 / 0.7f32.cos(), 5.0], 1e-2);
}

on_both_back_ends!(
    a_ball_comes_to_rest_on_every_shape_and_stays_there,
    nothing_passes_a_thin_slab_or_is_drawn_beneath_it,
    a_fast_collider_pushes_resting_particles_ahead_of_it,
);
