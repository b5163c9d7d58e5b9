//! Cloth and rope.

mod buckling;
mod contacts;
mod length;
mod saving;
mod scale;
mod squeezes;

use bevy::prelude::*;
use bevy_motes::{ClothMass, ClothShape, MeshData, Pin, Selection, prelude::*};
use motes_core::{
    dynamics::cloth::{ClothInstance, TopologyCache},
    pose::Pose,
};
use motes_ecs::ClothState;

use crate::harness::*;

/// A seeded stream of random numbers.
pub struct Random(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        Self(seed << 16)
    }

    pub fn unit(&mut self) -> f32 {
        self.0 += 1;
        (motes_core::random::mix(self.0) >> 8) as f32 / (1 << 24) as f32
    }

    pub fn signed(&mut self) -> f32 {
        2.0 * self.unit() - 1.0
    }

    pub fn vector(&mut self) -> Vec3 {
        vec3(self.signed(), self.signed(), self.signed())
    }
}

fn cloth(sim: &mut Sim, fields: &str) -> Entity {
    sim.play_file(&format!("(cloths: [({fields})])"))
}

fn state(sim: &Sim, effect: Entity) -> &ClothState {
    sim.get(sim.emitter(effect))
}

fn lowest(sim: &Sim, effect: Entity) -> f32 {
    sim.positions(effect).iter().map(|at| at.y).fold(f32::MAX, f32::min)
}

fn is_asleep(sim: &Sim, effect: Entity) -> bool {
    sim.velocities(effect).iter().all(|&it| it == Vec3::ZERO)
}

/// Asserts that each spring is within a tenth of its length at rest.
#[track_caller]
fn keeps_its_lengths(sim: &Sim, effect: Entity) {
    let places = sim.positions(effect);
    for ([a, b], rest_length) in state(sim, effect).instance.springs() {
        within(places[a as usize].distance(places[b as usize]) / rest_length, 0.9..=1.1);
    }
}

#[test]
fn the_stiffest_cloth_stays_near_its_pins_at_any_size_and_mass() {
    let mut sim = Sim::new();
    let cases =
        [10, 50, 100].into_iter().flat_map(|side| [0.01, 1.0, 100.0].map(|mass| (side, mass)));
    let cloths: Vec<Entity> = cases
        .map(|(side, mass)| {
            let shape = format!("Grid(down: (z: 1), columns: {side}, rows: {side})");
            let pins = format!("[Indices([0, {}])]", side * (side - 1));
            cloth(
                &mut sim,
                &format!(
                    "shape: {shape}, mass: {mass}, pins: {pins}, shear: Unlimited, bend: Unlimited"
                ),
            )
        })
        .collect();
    for _ in 0..120 {
        sim.run(0.5);
        let mut all = cloths.iter().flat_map(|&cloth| sim.positions(cloth));
        assert!(all.all(|at| at.length().min(at.distance(Vec3::X)) < 2.0));
    }
}

#[test]
fn a_soft_cloth_stretches_alike_at_any_resolution() {
    for side in [10, 50, 100] {
        let mut sim = Sim::new();
        let effect = cloth(
            &mut sim,
            &format!(
                "shape: Grid(columns: {side}, rows: {side}), pins: [Top], mass: 1, stretch: 20, shear: 0, bend: 0, substeps: 32, damping: 2"
            ),
        );
        sim.run(10.0);
        near(-lowest(&sim, effect), 1.25, 0.03);
    }
}

#[test]
fn damping_is_per_second_at_any_number_of_substeps() {
    for substeps in [1, 4, 16] {
        let mut sim = Sim::new();
        let effect = cloth(&mut sim, &format!("damping: 2, forces: [], substeps: {substeps}"));
        sim.frame();
        let pool = sim.emitter(effect);
        sim.edit::<Particles>(pool).columns_mut().velocity[2].fill(1.0);
        sim.run(1.0);
        sim.velocities(effect).iter().for_each(|velocity| near(velocity.z, (-2f32).exp(), 1e-4));
    }
}

#[test]
fn a_thrown_cloth_flies_as_gravity_and_drag_say() {
    for (damping, substeps) in [0.0f64, 0.5, 8.0, 120.0].into_iter().zip([1, 16, 4, 16]) {
        let mut sim = Sim::new();
        let half = damping / 2.0;
        let fields = format!(
            "damping: {half}, substeps: {substeps}, forces: [Gravity(0, -10, 0), Drag({half})]"
        );
        let effect = cloth(&mut sim, &fields);
        sim.start();
        let pool = sim.emitter(effect);
        sim.edit::<Particles>(pool).columns_mut().velocity[2].fill(100.0);
        sim.run(1.0);
        // The distances that a unit velocity and a unit acceleration give in a second.
        let coasted = if damping > 0.0 { -f64::exp_m1(-damping) / damping } else { 1.0 };
        let pushed = if damping > 0.0 { (1.0 - coasted) / damping } else { 0.5 };
        let expected = vec3(0.0, -10.0 * pushed as f32, 100.0 * coasted as f32);
        near3(sim.positions(effect)[0], expected, 1e-4 * expected.length());
    }
}

#[test]
fn a_follow_that_matches_nothing_is_logged_once() {
    let mut sim = Sim::new();
    let bone = sim.spawn(Transform::IDENTITY);
    for _ in 0..2 {
        let pins = r#"pins: [(on: Top, follow: "no-such-bone"), (on: Left, follow: "given-bone")]"#;
        let effect = cloth(&mut sim, pins);
        sim.world_mut().entity_mut(effect).insert(Anchors::default().with("given-bone", bone));
    }
    sim.run(0.2);
    sim.world_mut().despawn(bone);
    sim.run(0.2);
    let [message] = &logged("no-such-bone")[..] else { panic!("not one warning") };
    assert!(
        message.contains("pins[0].follow") && logged("named `given-bone`").is_empty(),
        "{message}"
    );
}

#[test]
fn a_rope_of_ten_springs_hangs_as_the_closed_form_says() {
    let mut sim = Sim::new();
    let rope = "shape: Line(along: (y: -100), count: 11), rest_length: 0.8, pins: [Top], mass: Each(1), stretch: 20000";
    let effect =
        cloth(&mut sim, &format!("{rope}, bend: 0, damping: 1.83, forces: [Gravity(0, -720, 0)]"));
    sim.run(15.0);
    near(-lowest(&sim, effect), 82.0, 0.2);
}

#[test]
fn tethers_limit_the_stretch_and_bend_springs_hold_a_cloth_out() {
    let mut sim = Sim::new();
    let tethered = cloth(&mut sim, "pins: [Top], mass: 10, stretch: 20, tether: 1.1, damping: 3");
    let ledge = "shape: Grid(down: (z: 1), rows: 6, columns: 6), pins: [Region(size: (9, 9, 0.5))], damping: 3";
    let [limp, stiff] =
        ["0", "Unlimited"].map(|bend| cloth(&mut sim, &format!("{ledge}, bend: {bend}")));
    sim.run(5.0);
    near(-lowest(&sim, tethered), 1.1, 0.005);
    near(-lowest(&sim, limp), 0.8, 0.02);
    assert!(lowest(&sim, stiff) > -0.5);
}

#[test]
fn an_overloaded_cloth_tears_and_loses_the_faces_across_the_tear() {
    let mut sim = Sim::new();
    // Hung by an edge, the top springs' strain is mass × 9.81 / 100.
    let [whole, torn] = [0.5, 5.0].map(|mass| {
        cloth(
            &mut sim,
            &format!("pins: [Top], mass: {mass}, stretch: 100, tear_strain: 0.2, tether: 9"),
        )
    });
    sim.run(3.0);
    assert_eq!(state(&sim, whole).instance.faces().len(), 2 * 19 * 19);
    assert!(lowest(&sim, torn) < -10.0);
    let (places, sheet) = (sim.positions(torn), &state(&sim, torn).instance);
    assert!(
        sheet
            .faces()
            .iter()
            .all(|face| places[face[0] as usize].distance(places[face[1] as usize]) < 0.2)
    );
}

#[test]
fn a_cloth_drapes_over_a_sphere_and_friction_keeps_it_there() {
    for (friction, stays) in [(1.0, true), (0.0, false)] {
        let mut sim = Sim::new();
        sim.spawn((
            ParticleCollider::new(ColliderShape::Sphere(0.3)),
            Transform::from_xyz(0.55, -0.5, 0.5),
        ));
        let effect = cloth(
            &mut sim,
            &format!("shape: Grid(down: (z: 1)), friction: {friction}, damping: 1"),
        );
        sim.watch(5.0, |sim| {
            assert!(
                sim.positions(effect).iter().all(|at| at.distance(vec3(0.55, -0.5, 0.5)) > 0.305)
            )
        });
        assert_eq!(lowest(&sim, effect) > -1.5, stays);
    }
}

#[test]
fn self_collision_keeps_the_folds_of_a_dropped_cloth_apart() {
    let closest = |on: bool| {
        let mut sim = Sim::new();
        sim.spawn((ParticleCollider::default(), Transform::from_xyz(0.0, -2.1, 0.0)));
        let shape = "Grid(across: (x: 0.5), down: (0, -2, 0.05), columns: 11, rows: 41)";
        let effect = cloth(
            &mut sim,
            &format!("shape: {shape}, bend: 0.1, friction: 1, self_collision: {on}"),
        );
        sim.run(3.0);
        let places = sim.positions(effect);
        let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs
            .filter(|(a, b)| (a % 41).abs_diff(b % 41) > 2)
            .map(|(a, b)| places[a].distance(places[b]))
            .fold(f32::MAX, f32::min)
    };
    assert!(closest(false) < 0.03);
    within(closest(true), 0.045..=0.055);
}

#[test]
fn air_drags_a_sail_by_its_area_and_lifts_one_that_is_tilted() {
    let acceleration = |tilt: f32| {
        let mut sim = Sim::new();
        let air = "(wind: (z: 10), density: 1, drag: 1, lift: 1)";
        let effect = cloth(
            &mut sim,
            &format!("tilt: (x: {tilt}), mass: 1000, damping: 0, forces: [], air: {air}"),
        );
        sim.frame();
        sim.velocities(effect)[210] * 60.0 * 1000.0
    };
    // Half of density × speed² × area is 50 N. Skin drag adds 2% of it.
    near3(acceleration(0.0), Vec3::Z * 51.0, 0.5);
    near3(acceleration(45.0), [0.0, -25.0, 50.0 * 0.5f32.sqrt() + 1.0], 0.5);
}

#[test]
fn a_cloth_feels_force_fields() {
    let mut sim = Sim::new();
    sim.spawn(ForceField::new(force::Wind { x: 9.81, ..default() }));
    let effect = cloth(&mut sim, "shape: Line, pins: [Top], damping: 3");
    sim.run(8.0);
    near3(sim.positions(effect)[19], vec3(1.0, -1.0, 0.0).normalize(), 0.01);
}

#[test]
fn drawn_pins_stay_on_a_fast_anchor_and_a_teleport_takes_the_cloth_along() {
    let mut sim = Sim::at(144.0);
    let bone = sim.spawn(Transform::from_xyz(0.0, 1.0, 0.0));
    let pins = vec![Pin::from(Selection::Top).following("bone")];
    let cape = sim
        .spawn((Cloth { pins, tether: 1.0, ..default() }, Anchors::default().with("bone", bone)));
    sim.run(0.1);
    for _ in 0..144 {
        sim.edit::<Transform>(bone).translation.z += 20.0 / 144.0;
        sim.frame();
        near3(state(&sim, cape).drawn[0], sim.get::<Transform>(bone).translation - Vec3::Y, 1e-4);
    }
    sim.run(15.0);
    sim.world_mut().entity_mut(bone).insert((Transform::from_xyz(500.0, 1.0, 0.0), Teleported));
    sim.watch(0.5, |sim| {
        assert!(sim.velocities(cape).iter().all(|velocity| velocity.length() < 1.0))
    });
    near3(sim.positions(cape)[19], [500.0, -1.0, 0.0], 0.2);
}

#[test]
fn pins_and_stiffness_change_while_it_runs() {
    let mut sim = Sim::new();
    let flag = sim.spawn(Cloth { pins: vec![Selection::Top.into()], ..default() });
    sim.run(0.5);
    sim.edit::<Cloth>(flag).pins.clear();
    sim.run(0.5);
    let caught = sim.positions(flag)[19];
    assert!(caught.y < -2.0);
    sim.edit::<Cloth>(flag).pins.push(Pin {
        on: Selection::Indices(vec![19]),
        in_place: true,
        ..default()
    });
    sim.edit::<Cloth>(flag).bend = 0.0;
    sim.run(1.0);
    near3(sim.positions(flag)[19], caught, 1e-5);
}

/// Three squares by three, as a clean mesh.
fn clean_grid() -> MeshData {
    let positions = (0..16).map(|n| vec3((n % 4) as f32, (n / 4) as f32, 0.0)).collect();
    let corners = (0..12).filter(|n| n % 4 < 3);
    MeshData {
        positions,
        indices: corners.flat_map(|n| [n, n + 1, n + 4, n + 1, n + 5, n + 4]).collect(),
        ..default()
    }
}

#[test]
fn a_messy_mesh_gives_the_springs_of_the_clean_one() {
    let mut messy = clean_grid();
    // A seam: one triangle has its own copies of its vertices, a rounding away.
    for corner in 24..27 {
        messy.positions.push(messy.positions[messy.indices[corner] as usize] + 1e-6);
        messy.indices[corner] = messy.positions.len() as u32 - 1;
    }
    messy.positions.push(Vec3::ONE);
    messy.indices.extend([0, 1, 4, 4, 1, 0, 0, 1, 2, 7, 7, 9]);
    let mut sim = Sim::new();
    let cloths = [clean_grid(), messy].map(|mesh| {
        sim.spawn(Cloth { shape: ClothShape::Mesh(mesh.into()), forces: vec![], ..default() })
    });
    sim.frame();
    let [clean, messy] = cloths.map(|cloth| {
        let place =
            |particle: u32| sim.positions(cloth)[particle as usize].round().as_ivec3().to_array();
        let mut springs: Vec<_> = state(&sim, cloth)
            .instance
            .springs()
            .map(|([a, b], _)| (place(a).min(place(b)), place(a).max(place(b))))
            .collect();
        springs.sort();
        (sim.pool(cloth).len(), state(&sim, cloth).instance.faces().len(), springs)
    });
    assert_eq!((clean.0, clean.1, clean.2.len()), (16, 18, 12 + 12 + 9));
    assert_eq!(messy, clean);
}

#[test]
fn pins_choose_by_vertex_colour() {
    let colors =
        (0..16).map(|n| if n == 5 { Color::srgb(0.95, 0.0, 0.0) } else { Color::WHITE }).collect();
    let shape = ClothShape::Mesh(MeshData { colors, ..clean_grid() }.into());
    let mut sim = Sim::new();
    let cloth = sim.spawn(Cloth {
        shape,
        pins: vec![Selection::Color(Color::srgb(1.0, 0.0, 0.0)).into()],
        ..default()
    });
    sim.run(0.5);
    let still = sim
        .positions(cloth)
        .into_iter()
        .zip(sim.velocities(cloth))
        .filter(|(_, velocity)| velocity.length() < 1e-4);
    assert_eq!(still.map(|(at, _)| at).collect::<Vec<_>>(), [vec3(1.0, 1.0, 0.0)]);
}

#[test]
fn mistakes_are_named() {
    let flat = "Mesh(positions: [(0, 0, 0), (1, 0, 0), (2, 0, 0)], indices: [0, 1, 2])";
    let cases = [
        (
            format!("cloths: [(shape: {flat})]"),
            "cloths[0].shape: expected a mesh with a usable triangle",
        ),
        (
            format!("colliders: [(shape: {flat})]"),
            "colliders[0].shape: expected a mesh with a usable triangle",
        ),
        (
            "cloths: [(shape: Mesh(indices: [0, 1, 2]))]".into(),
            "expected indices below the 0 positions",
        ),
        (
            "cloths: [(pins: [Top, Region(center: (z: 9))])]".into(),
            "`pins[1]` to select some of the cloth, found that it selects nothing",
        ),
        (
            "cloths: [(pins: [Indices([400])])]".into(),
            "found index 400, and the cloth's last is 399",
        ),
        ("cloths: [(stretch: -1)]".into(), "cloths[0].stretch: expected a number from"),
        (
            r#"structures: [(particles: ["hook"], springs: [[("hook", "hoko")]])]"#.into(),
            "unknown particle `hoko`; did you mean `hook`?",
        ),
    ];
    for (fields, expected) in cases {
        let message = read(format!("({fields})")).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_light_cloth_catches_small_heavy_balls() {
    for (count, mass, substeps) in [(1, 1, 16), (1, 5, 16), (16, 1, 16), (64, 1, 32)] {
        let mut sim = Sim::new();
        let effect = sim.play_file(&format!(
            "(cloths: [(position: (-1, 1, -1), shape: Grid(across: (x: 2), down: (z: 2)), pins: [Top, Bottom, Left, Right], mutual: true, substeps: {substeps})], \
             emitters: [(bursts: [{count}], shape: Lattice(size: (1, 0, 1), x: 8, z: 8), mass: {mass}, lifetime: Forever, position: (y: 2), \
             forces: [Gravity], collision: (mutual: true))], colliders: [(shape: Container(2, 99, 2))])"
        ));
        sim.run(4.0);
        assert!(lowest(&sim, effect) > -1.0, "{count} of {mass} kg: {}", lowest(&sim, effect));
    }
}

#[test]
fn a_cloth_stays_on_its_bone_through_a_restart_and_stays_put_when_the_bone_goes() {
    let mut sim = Sim::new();
    let bone = sim.spawn(Transform::IDENTITY);
    let pins = vec![Pin::from(Selection::Top).following("bone")];
    let cape = sim.spawn((Cloth { pins, ..default() }, Anchors::default().with("bone", bone)));
    sim.run(0.1);
    sim.watch(0.5, |sim| sim.edit::<Transform>(bone).translation.x += 0.1);
    sim.frame();
    sim.edit::<Playback>(cape).restart();
    sim.run(0.5);
    near3(sim.positions(cape)[19], [3.0, -1.0, 0.0], 0.02);
    sim.world_mut().despawn(bone);
    sim.run(0.5);
    near3(sim.positions(cape)[19], [3.0, -1.0, 0.0], 0.02);
}

#[test]
fn a_cloth_follows_its_scale_even_from_nothing() {
    for start in [0.0, 2.0] {
        let mut sim = Sim::new();
        let cloth = Cloth { pins: vec![Selection::Top.into()], damping: 3.0, ..default() };
        let cloth = sim.spawn((cloth, Transform::from_scale(Vec3::splat(start))));
        for frame in 0..=30 {
            sim.edit::<Transform>(cloth).scale =
                Vec3::splat(f32::lerp(start, 1.0, frame as f32 / 30.0));
            sim.frame();
        }
        sim.run(4.0);
        near3(sim.positions(cloth)[399], [1.0, -1.0, 0.0], 0.05);
    }
}

#[test]
fn changing_a_cloths_numbers_allocates_nothing_and_keeps_its_mesh() {
    for shape in [ClothShape::default(), ClothShape::Mesh(clean_grid().into())] {
        let pins = vec![Pin::from(Selection::Indices(vec![0, 3])).following("pole")];
        let mut settings = Cloth { shape, pins, ..default() };
        let mut cloth = ClothInstance::default();
        let (mut pool, mut cache) = (Particles::default(), TopologyCache::default());
        cloth.update(&settings, &mut pool, &Pose::IDENTITY, &mut cache);
        let revision = cloth.revision();
        let counted = allocation_counter::measure(|| {
            for number in [1.0, 2.0, 3.0] {
                settings.air.wind.x = number;
                settings.forces[0] = force::Drag { rate: number }.into();
                settings.mass = ClothMass::Total(number);
                settings.stretch = number;
                settings.rest_length = number;
                cloth.update(&settings, &mut pool, &Pose::IDENTITY, &mut cache);
                cloth.validate();
            }
        });
        assert_eq!((counted.count_total, cloth.revision()), (0, revision));
        assert_eq!(*cloth.settings(), settings);
    }
}
