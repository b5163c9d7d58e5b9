//! A cloth among fast balls and many colliders, and in 2D.

use bevy::prelude::*;
use bevy_motes::{MeshData, MotesSettings, prelude::*};

use super::{cloth, is_asleep, lowest, state};
use crate::harness::*;

/// A mat of 2 by 2 about the origin, and 200 pellets that fly down at the middle of it.
fn pellets(speed: f32, mass: f32) -> (Sim, Entity) {
    let mut sim = Sim::new();
    let effect = sim.play_file(&format!(
        "(cloths: [(name: \"mat\", position: (-1, 0, -1), shape: Grid(across: (x: 2), down: (z: 2), columns: 50, rows: 50), \
         pins: [Top, Bottom, Left, Right], mutual: true)], \
         emitters: [(name: \"pellets\", bursts: [200], shape: Lattice(size: (1, 0.2, 1), x: 10, y: 2, z: 10), size: 0.02, mass: {mass}, \
         lifetime: Forever, position: (y: 0.5), velocity: (y: -{speed}), collision: (mutual: true))])"
    ));
    sim.world_mut().resource_mut::<MotesSettings>().max_threads = 1;
    sim.start();
    (sim, effect)
}

#[test]
fn fast_pellets_do_not_pass_a_cloth_and_need_little_memory() {
    for (speed, mass) in [(100.0, 0.001), (100.0, 1.0)] {
        let (mut sim, effect) = pellets(speed, mass);
        let counted = allocation_counter::measure(|| sim.run(0.25));
        assert!(counted.bytes_max < 5_000_000, "{counted:?}");

        // One that had gone through at a tenth of its speed would be 2 below the mat by now.
        let pellets = sim.positions(sim.part(effect, "pellets"));
        assert!(pellets.iter().all(|at| at.y > -1.2), "pellets of {mass} kg");
        if mass > 0.001 {
            continue;
        }

        // A line straight up from a pellet that is still above the mat crosses it an even number of times.
        let mat = sim.part(effect, "mat");
        let (faces, places) = (state(&sim, mat).instance.faces(), sim.positions(mat));
        for at in pellets {
            let crossings = faces.iter().filter(|face| {
                let [a, b, c] = face.map(|vertex| places[vertex as usize] - at);
                let shares = [(b, c), (c, a), (a, b)].map(|(from, to)| from.xz().perp_dot(to.xz()));
                let shares = Vec3::from(shares) / Vec3::from(shares).element_sum();
                shares.min_element() >= 0.0 && shares.dot(vec3(a.y, b.y, c.y)) > 0.0
            });
            assert!(crossings.count() % 2 == 0, "{mass} kg at {speed} reached {at}");
        }
    }
}

#[test]
fn a_cloth_rests_on_many_colliders_as_on_few() {
    let heights = [0, 900].map(|far_count| {
        let mut sim = Sim::new();
        let sphere = ParticleCollider::new(ColliderShape::Sphere(0.2));
        for (x, z) in [(0.25, 0.25), (0.25, 0.75), (0.75, 0.25), (0.75, 0.75)] {
            sim.spawn((sphere.clone(), Transform::from_xyz(x, -0.4, z)));
        }
        // These are within the cloth's region, and out of its reach.
        for nth in 0..far_count {
            let at = vec3((nth % 30) as f32 / 30.0, 0.3, (nth / 30) as f32 / 30.0);
            sim.spawn((sphere.clone(), Transform::from_translation(at)));
        }
        let effect = cloth(&mut sim, "shape: Grid(down: (z: 1)), friction: 1");
        sim.run(1.0);
        sim.positions(effect)
    });
    assert!(heights[0][210].y > -0.4);
    for (few, many) in heights[0].iter().zip(&heights[1]) {
        near3(*many, *few, 0.02);
    }
}

#[test]
fn a_fast_cloth_stops_at_a_fine_mesh() {
    let positions =
        (0..41 * 41).map(|n| vec3((n % 41) as f32, 0.0, (n / 41) as f32) / 20.0).collect();
    let corners = (0..40 * 41).filter(|n| n % 41 < 40);
    let indices = corners.flat_map(|n| [n, n + 1, n + 41, n + 1, n + 42, n + 41]).collect();
    let floor = ColliderShape::Mesh(MeshData { positions, indices, ..default() }.into());
    let mut sim = Sim::new();
    sim.spawn((ParticleCollider::new(floor), Transform::from_xyz(-0.5, -1.2, -0.5)));
    let effect = cloth(&mut sim, "shape: Grid(down: (z: 1), columns: 10, rows: 10)");
    sim.start();
    let pool = sim.emitter(effect);
    sim.edit::<Particles>(pool).columns_mut().velocity[1].fill(-30.0);
    sim.run(0.5);
    near(lowest(&sim, effect), -1.19, 1e-3);
}

#[test]
fn a_2d_cloth_stays_in_its_plane_among_gusts_and_thin_colliders() {
    let file = |preview: &str| {
        format!(
            "(cloths: [(shape: Grid(across: (x: 100), down: (y: -60), columns: 11, rows: 7), pins: [Left], thickness: 6, \
             forces: [Gravity(0, -600, 0)], air: (wind: (x: 900), gusts: 600, gust_size: 80))], \
             colliders: [(shape: Container(400, 400, 1)), (position: (60, -70, 0), shape: Box(60, 30, 1)), \
             (position: (50, 10, 0), shape: Sphere(20))], {preview})"
        )
    };
    for (preview, scale) in [("preview: (camera: Flat)", Vec3::ONE), ("", vec3(1.0, 1.0, 0.0))] {
        let texts = [file(preview), file(preview).replace("gusts: 600", "gusts: 0")];
        let [gusty, calm] = texts.map(|text| {
            let mut sim = Sim::new();
            let effect = sim.play_file(&text);
            sim.edit::<Transform>(effect).scale = scale;
            sim.watch(3.0, |sim| assert!(sim.positions(effect).iter().all(|at| at.z == 0.0)));
            sim.positions(effect)
        });
        assert!(gusty.iter().zip(calm).any(|(a, b)| a.distance(b) > 0.5), "the gusts stir it");
    }
}

#[test]
fn a_thin_bar_or_a_small_ball_does_not_pass_between_particles() {
    // A default cloth's particles are 0.053 apart, and each of these is midway between two rows of them.
    let bar = "shape: Capsule(radius: 0.01, length: 4), tilt: (90, 0, 0)";
    let blade = "shape: Box(0.002, 0.3, 4), position: (0, -0.14, 0)";
    for (collider, height) in [(bar, 0.1), (bar, 3.0), (blade, 0.5), ("shape: Sphere(0.01)", 0.05)]
    {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-0.5, {height}, -0.5), shape: Grid(down: (0, 0, 1)), friction: 1)], colliders: [({collider})])"
        ));
        sim.run(if height > 0.05 { 2.5 } else { 0.8 });
        let top = sim
            .positions(sim.part(effect, "cloth0"))
            .iter()
            .map(|at| at.y)
            .fold(f32::MIN, f32::max);
        assert!((-0.02..0.1).contains(&top), "{collider}, from {height}: its top is at {top}");
    }
}

/// A level cloth of 1 m, over a floor and a box of 0.5 m whose top is at y = 1.
fn by_a_box(cloth: &str) -> (Sim, Entity) {
    let mut sim = Sim::new();
    let effect = sim.play_file(&format!(
        "(cloths: [({cloth})], colliders: [(shape: Plane), (position: (0, 0.75, 0), shape: Box(0.5, 0.5, 0.5))])"
    ));
    sim.run(0.05);
    let cloth = sim.part(effect, "cloth0");
    (sim, cloth)
}

fn level_grid(position: Vec3, columns: u32, rows: u32) -> String {
    let Vec3 { x, y, z } = position;
    format!(
        "position: ({x}, {y}, {z}), shape: Grid(down: (0, 0, 1), columns: {columns}, rows: {rows})"
    )
}

#[test]
fn a_cloth_that_starts_partly_inside_a_collider_is_not_thrown() {
    let (edge, middle) = (vec3(0.2, 0.8, -0.5), vec3(-0.5, 0.75, -0.5));
    for (position, columns, rows) in
        [(edge, 5, 3), (edge, 21, 17), (middle, 2, 2), (middle, 21, 17)]
    {
        let (mut sim, cloth) = by_a_box(&level_grid(position, columns, rows));
        sim.run(2.0);
        let places = sim.positions(cloth);
        let center = places.iter().sum::<Vec3>() / places.len() as f32;
        // It may slide off the box, by no more than its own half width.
        within(center.xz().distance(position.xz() + 0.5), 0.0..=0.5);
        within(center.y, 0.0..=position.y);
    }
}

#[test]
fn a_collider_that_appears_in_a_cloth_does_not_throw_it() {
    let (mut sim, cloth) = by_a_box(&level_grid(vec3(2.0, 0.01, 0.0), 5, 3));
    let block = ParticleCollider::new(ColliderShape::Box(Vec3::splat(0.5)));
    sim.spawn((block, Transform::from_xyz(1.8, 0.0, 0.5)));
    sim.run(2.0);
    // The middle row of three cannot shorten, so all of it is pushed by 0.06. That makes eight shear springs 0.029
    // longer and eight 0.024 shorter, which hold 0.115 J. Friction takes 0.3 × 0.3 kg × 9.81 = 0.88 J for each unit.
    within(
        mean(sim.positions(cloth).iter().map(|at| at.x)) - 2.5,
        0.03..=0.06 / 3.0 + 0.115 / 0.88,
    );
}

#[test]
fn a_cloth_that_is_teleported_into_a_collider_is_not_thrown() {
    let (mirrored, flat) = (vec3(-1.0, 1.0, 1.0), vec3(1.0, 1.0, 0.0));
    for (obstacle, jump, scale) in [
        (vec3(3.2, -0.8, 0.0), Vec3::X * 2.0, Vec3::ONE),
        (vec3(0.5, -0.6, 0.27), Vec3::Z * 0.12, Vec3::ONE),
        (vec3(-3.2, -0.8, 0.0), Vec3::X * -2.0, mirrored),
        (vec3(3.2, -0.8, 0.0), Vec3::X * 2.0, flat),
    ] {
        let mut sim = Sim::new();
        let effect = sim.play_file(
            "(cloths: [(pins: [Top], shape: Grid(across: (1, 0, 0), down: (0, -1, 0), columns: 5, rows: 3))])",
        );
        let crate_ = ParticleCollider::new(ColliderShape::Box(Vec3::splat(0.5)));
        sim.spawn((crate_, Transform::from_translation(obstacle)));
        let start = Transform::from_scale(scale);
        sim.world_mut().entity_mut(effect).insert(start);
        sim.run(0.3);
        sim.world_mut().entity_mut(effect).insert((start.with_translation(jump), Teleported));
        sim.run(0.2);
        let cloth = sim.part(effect, "cloth0");
        sim.watch(1.0, |sim| {
            let speed = mean(sim.velocities(cloth).iter().map(|it| it.length_squared())).sqrt();
            // It is lifted by under 0.05 on its way out, and a fall through that gives 1 u/s.
            within(speed, 0.0..=1.0);
        });
    }
}

#[test]
fn what_is_draped_over_a_box_comes_to_rest() {
    let rope = "position: (0, 1.1, -0.5), shape: Line(along: (0, 0, 1), count: 30)".into();
    for cloth in [rope, level_grid(vec3(-0.5, 1.1, -0.5), 60, 60)] {
        let (mut sim, part) = by_a_box(&cloth);
        sim.run(25.0);
        assert!(is_asleep(&sim, part), "{cloth}");
        assert!(sim.positions(part).iter().any(|at| at.y > 1.0), "{cloth}");
    }
}

/// The sphere's top is level, so friction has almost nothing to hold. Without sleep, which would hide a creep.
#[test]
fn a_coarse_cloth_neither_creeps_nor_trembles_on_a_sphere() {
    for (columns, rows) in [(2, 2), (3, 3), (5, 4), (5, 5), (10, 7)] {
        let mut sim = Sim::new();
        sim.world_mut().resource_mut::<MotesSettings>().sleeping = false;
        let effect = sim.play_file(&format!(
            "(cloths: [({})], colliders: [(shape: Sphere(0.3), position: (0, 0.7, 0))])",
            level_grid(vec3(-0.5, 1.1, -0.5), columns, rows)
        ));
        sim.run(25.0);
        let cloth = sim.part(effect, "cloth0");
        let before = sim.positions(cloth);
        sim.run(10.0);
        for (now, before) in sim.positions(cloth).into_iter().zip(before) {
            within(now.distance(before), 0.0..=0.005);
        }
    }
}

/// Damping leaves exp(-0.25 t) of a swing, which is 0.2% after 25 s. Rounding must not keep it up.
#[test]
fn a_tablecloth_comes_to_rest_at_any_number_of_substeps() {
    for (side, substeps) in [(21, 16), (12, 64)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-0.67, 1.1, -0.7), substeps: {substeps}, \
             shape: Grid(across: (x: 1.4), down: (z: 1.4), columns: {side}, rows: {side}))], \
             colliders: [(shape: Box((1, 1, 1)), position: (0, 0.5, 0))])"
        ));
        sim.run(25.0);
        let cloth = sim.part(effect, "cloth0");
        assert!(is_asleep(&sim, cloth), "{substeps} substeps");
    }
}

#[test]
fn a_slow_platform_carries_a_cloth_as_far_as_it_goes_however_far_from_the_origin() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        "(cloths: [(position: (499.5, 0.11, -0.5), shape: Grid(down: (0, 0, 1), columns: 8, rows: 8))], \
         colliders: [(position: (500, 0, 0), shape: Box(3, 0.2, 3), \
         motion: [Path(looping: false, keys: [(time: 0), (time: 10, offset: (0.1, 0, 0))])])])",
    );
    sim.run(11.0);
    near(sim.positions(sim.part(effect, "cloth0"))[0].x, 499.6, 0.002);
}
