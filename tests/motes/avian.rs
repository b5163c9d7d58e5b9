//! avian's colliders stop particles and cloth.

use avian3d::prelude::{Collider, ColliderDisabled, Sensor};
use bevy::prelude::*;
use bevy_motes::prelude::*;

use crate::harness::*;

const SHOWER: &str = "position: (0, 5, 0), bursts: [300], shape: Box((0.6, 0, 0.6)), velocity: (0, -100, 0), lifetime: 9";

on_both_back_ends!(
    every_kind_of_shape_stops_fast_particles_at_its_surface,
    so_does_every_2d_shape_at_any_z,
    collision_layers_are_honoured
);

fn every_kind_of_shape_stops_fast_particles_at_its_surface(backend: Backend) {
    let square = vec![
        vec3(-1.0, 1.0, -1.0),
        vec3(1.0, 1.0, -1.0),
        vec3(1.0, 1.0, 1.0),
        vec3(-1.0, 1.0, 1.0),
    ];
    let hull = square.iter().copied().chain([Vec3::ZERO]).collect();
    let turned = (
        Vec3::Y * 0.5,
        Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        Collider::cuboid(1.0, 4.0, 4.0),
    );
    let cells = [ivec3(0, 0, 0), ivec3(-1, 0, 0), ivec3(0, 0, -1), ivec3(-1, 0, -1)];
    let (flat, round): (fn(Vec3) -> f32, fn(Vec3) -> f32) = (|at| at.y, |at| at.length());
    let shapes = [
        ("cuboid", Collider::cuboid(2.0, 2.0, 2.0), flat),
        ("round cuboid", Collider::round_cuboid(2.0, 1.0, 2.0, 0.5), flat),
        ("cylinder", Collider::cylinder(1.0, 2.0), flat),
        ("hull", Collider::convex_hull(hull).unwrap(), flat),
        ("trimesh", Collider::trimesh(square, vec![[0, 1, 2], [0, 2, 3]]), flat),
        ("heightfield", Collider::heightfield(vec![vec![0.5; 4]; 4], vec3(3.0, 2.0, 3.0)), flat),
        ("compound", Collider::compound(vec![turned]), flat),
        ("voxels", Collider::voxels(Vec3::ONE, &cells), flat),
        ("sphere", Collider::sphere(1.0), round),
        ("capsule", Collider::capsule(1.0, 2.0), |at| (at - Vec3::Y).length()),
        ("half space", Collider::half_space(vec3(0.6, 0.8, 0.0)), |at| {
            1.0 + 0.6 * at.x + 0.8 * at.y
        }),
    ];
    let mut sim = Sim::on(backend, 60.0);
    for (name, collider, level) in shapes {
        let solid = sim.spawn((collider, Transform::default()));
        let effect = sim.play(&format!("{SHOWER}, size: 0.1, collision: (response: Stick)"));
        sim.run(0.5);
        for at in sim.positions(effect) {
            assert!((level(at) - 1.05).abs() < 2e-3, "{name}: a particle is at {at}");
        }
        sim.world_mut().despawn(solid);
    }
}

fn so_does_every_2d_shape_at_any_z(backend: Backend) {
    use avian2d::prelude::Collider;
    let (left, right) = (vec2(-1.0, 1.0), vec2(1.0, 1.0));
    let (flat, round): (fn(Vec2) -> f32, fn(Vec2) -> f32) = (|at| at.y, |at| at.length());
    let shapes = [
        ("rectangle", Collider::rectangle(2.0, 2.0), flat),
        ("round rectangle", Collider::round_rectangle(2.0, 1.0, 0.5), flat),
        ("segment", Collider::segment(left, right), flat),
        ("polyline", Collider::polyline(vec![left, Vec2::Y, right], None), flat),
        ("triangle", Collider::triangle(left, Vec2::ZERO, right), flat),
        ("hull", Collider::convex_hull(vec![left, right, -left, -right]).unwrap(), flat),
        ("heightfield", Collider::heightfield(vec![0.5; 4], vec2(3.0, 2.0)), flat),
        (
            "compound",
            Collider::compound(vec![(
                Vec2::Y * 0.5,
                std::f32::consts::FRAC_PI_2,
                Collider::rectangle(1.0, 4.0),
            )]),
            flat,
        ),
        ("voxels", Collider::voxels(Vec2::ONE, &[ivec2(0, 0), ivec2(-1, 0)]), flat),
        ("capsule", Collider::capsule_endpoints(0.5, left - 0.5, right - 0.5), flat),
        ("circle", Collider::circle(1.0), round),
        ("ellipse", Collider::ellipse(1.0, 1.0), round),
        ("half space", Collider::half_space(vec2(0.6, 0.8)), |at| 1.0 + 0.6 * at.x + 0.8 * at.y),
    ];
    let mut sim = Sim::on(backend, 60.0);
    for (name, collider, level) in shapes {
        let solid = sim.spawn((collider, Transform::from_xyz(0.0, 0.0, -50.0)));
        let effect = sim.play(&format!("{SHOWER}, size: 0.1, collision: (response: Stick)"));
        sim.run(0.2);
        for at in sim.positions(effect) {
            assert!((level(at.xy()) - 1.05).abs() < 3e-3, "{name}: a particle is at {at}");
        }
        sim.world_mut().despawn(solid);
    }
}

fn collision_layers_are_honoured(backend: Backend) {
    use avian3d::prelude::{CollisionLayers, LayerMask};
    let layers = |memberships: u32, filters: u32| {
        CollisionLayers::new(LayerMask(memberships), LayerMask(filters))
    };
    let mut sim = Sim::on(backend, 60.0);
    for (y, own) in [(3.0, layers(2, 4)), (2.0, layers(8, !0)), (1.0, layers(1, !0))] {
        sim.spawn((Collider::cuboid(4.0, 0.0, 4.0), own, Transform::from_xyz(0.0, y, 0.0)));
    }
    sim.spawn((ParticleCollider::default(), Transform::default()));
    for (own, height) in [
        (None, 2.0),
        (Some(layers(4, !0)), 3.0),
        (Some(layers(4, !(2 | 8))), 1.0),
        (Some(CollisionLayers::NONE), 0.0),
    ] {
        let effect = sim.play(&format!("{SHOWER}, collision: (response: Stick, radius: 0)"));
        if let Some(own) = own {
            sim.world_mut().entity_mut(effect).insert(own);
        }
        sim.run(0.2);
        sim.positions(effect).iter().for_each(|at| near(at.y, height, 1e-3));
    }
}

#[test]
fn hits_name_the_collider_and_sensors_and_disabled_ones_stop_nothing() {
    let mut sim = Sim::new();
    let slab = |y: f32| (Collider::cuboid(4.0, 0.01, 4.0), Transform::from_xyz(0.0, y, 0.0));
    sim.spawn((slab(3.0), Sensor));
    sim.spawn((slab(2.5), MotesLayers::NONE));
    let door = sim.spawn(slab(2.0));
    let floor = sim.spawn(slab(0.0));
    for expected in [door, floor] {
        let mut hits = sim.world().resource::<Messages<ParticleHit>>().get_cursor_current();
        sim.play(&format!("{SHOWER}, collision: (response: Kill, report_hits: true)"));
        let mut colliders = Vec::new();
        sim.watch(0.2, |sim| {
            colliders.extend(hits.read(sim.world().resource()).map(|hit| hit.collider))
        });
        assert_eq!(colliders, [expected; 300]);
        sim.world_mut().entity_mut(door).insert(ColliderDisabled);
    }
}

#[test]
fn a_level_of_many_tiles_lets_nothing_through_and_holds_a_cloth() {
    let mut sim = Sim::new();
    for (x, z) in (-15..15).flat_map(|x| (-15..15).map(move |z| (x as f32, z as f32))) {
        sim.spawn((Collider::cuboid(1.0, 0.02, 1.0), Transform::from_xyz(x + 0.5, -0.01, z + 0.5)));
    }
    let rain = sim.play(
        "position: (0, 5, 0), bursts: [3000], shape: Box((20, 4, 20)), velocity: ((-1, 1), (-60, -5), (-1, 1)),
         lifetime: 9, forces: [Gravity], collision: (restitution: 0.1, friction: 1)",
    );
    let cloth = sim.play_file("(cloths: [(position: (0, 2, 0), tilt: (90, 0, 0), pins: [])])");
    sim.run(3.0);
    sim.positions(rain).into_iter().for_each(|at| near(at.y, 0.05, 2e-3));
    sim.positions(cloth).into_iter().for_each(|at| within(at.y, 0.0..=0.3));
}

#[test]
fn a_moving_collider_pushes_particles() {
    let mut sim = Sim::new();
    let wall = sim.spawn((Collider::cuboid(0.2, 4.0, 4.0), Transform::from_xyz(-1.0, 0.0, 0.0)));
    let effect = sim.play("bursts: [20], shape: Sphere(0.5), lifetime: 9");
    sim.watch(0.5, |sim| sim.edit::<Transform>(wall).translation.x += 0.5);
    sim.positions(effect).into_iter().for_each(|at| assert!(at.x > 13.5, "{at}"));
}
