//! Cloths and structures under mirrors, uneven scales and changes of scale.

use bevy::prelude::*;
use bevy_motes::{Pin, Selection, prelude::*};

use super::{Random, state};
use crate::harness::*;

const MIRROR: Vec3 = vec3(-1.0, 1.0, 1.0);

const CAPE: &str = "cloths: [(position: (0.3, 1.5, 0.2), tilt: (0, 30, 0), pins: [Top], shape: Grid(columns: 8, rows: 8), damping: 4)]";
const SOFT: &str = "cloths: [(position: (1, 2, 0), pins: [Top], shape: Grid(columns: 8, rows: 8), stretch: 20, tear_strain: 0.6, damping: 4)]";
const FALLING: &str = "cloths: [(position: (1, 2, 0), shape: Grid(columns: 8, rows: 8))]";
const HANGING: &str = r#"structures: [(position: (1, 2, 0), forces: [Gravity, Drag(4)],
    particles: [(name: "a", mass: Unlimited), (name: "b", at: (0.5, -1, 0)), (name: "c", at: (1, 0, 0), mass: Unlimited)],
    springs: [(between: [("a", "b"), ("c", "b")], breaking_strain: 0.5)])]"#;
const THROWN: &str = r#"structures: [(position: (1, 2, 0),
    particles: [(name: "a", velocity: (2, 3, 0)), (name: "b", at: (1, 1, 0), velocity: (2, 3, 0))],
    springs: [(between: [("a", "b")], damping: 5)])]"#;

/// Plays an effect under a parent, and returns both.
fn play_under(sim: &mut Sim, parent: Transform, fields: &str) -> [Entity; 2] {
    let (parent, effect) = (sim.spawn(parent), sim.play_file(&format!("({fields})")));
    sim.world_mut().entity_mut(effect).insert(ChildOf(parent));
    [parent, effect]
}

#[track_caller]
fn all_near(actual: &[Vec3], expected: impl IntoIterator<Item = Vec3>, tolerance: f32) {
    assert!(!actual.is_empty());
    for (&actual, expected) in actual.iter().zip(expected) {
        near3(actual, expected, tolerance);
    }
}

fn top_speed(sim: &Sim, effect: Entity) -> f32 {
    sim.velocities(effect).iter().map(|velocity| velocity.length()).fold(0.0, f32::max)
}

#[test]
fn under_a_mirror_they_are_the_mirror_image_even_if_it_flips_while_they_play() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let fields = [CAPE, SOFT, FALLING, HANGING, THROWN][seed as usize % 5];
        let mirror = [MIRROR, vec3(1.0, 1.0, -1.0)][seed as usize % 2];
        let scale = 1.0 + 0.5 * random.vector();
        let own = Transform::from_translation(random.vector())
            .with_rotation(Quat::from_scaled_axis(0.4 * random.vector()));
        let mut sim = Sim::new();
        let [plain, mirrored, flipped] = [scale, scale * mirror, scale].map(|scale| {
            let [parent, effect] = play_under(&mut sim, Transform::from_scale(scale), fields);
            *sim.edit::<Transform>(effect) = own;
            [parent, effect]
        });
        sim.run(0.25);
        sim.edit::<Transform>(flipped[0]).scale *= mirror;
        sim.run(0.25);
        let image = sim.positions(plain[1]).into_iter().map(|at| at * mirror);
        all_near(&sim.positions(mirrored[1]), image.clone(), 2e-3);
        all_near(&sim.positions(flipped[1]), image, 2e-3);
    }
}

#[test]
fn under_an_uneven_scale_they_rest_where_bevy_would_put_a_mesh() {
    let weightless = [
        "cloths: [(tilt: (10, 20, 45), pins: [Top], forces: [], shape: Grid(columns: 2, rows: 2))]",
        r#"structures: [(tilt: (10, 20, 45), forces: [], springs: [[("a", "b"), ("b", "c"), ("a", "d")]],
        particles: [(name: "a"), (name: "b", at: (y: -1)), (name: "c", at: (x: 1)), (name: "d", at: (1, -1, 0))])]"#,
    ];
    for fields in weightless {
        let mut sim = Sim::new();
        let [parent, effect] = play_under(&mut sim, Transform::IDENTITY, fields);
        for scale in [vec3(3.0, 1.0, 0.5), vec3(-0.5, 2.0, 1.0), vec3(2.0, 2.0, 0.0)] {
            sim.edit::<Transform>(parent).scale = scale;
            sim.run(0.5);
            let part = *sim.get::<Transform>(sim.emitter(effect));
            let to_world = GlobalTransform::from_scale(scale) * part;
            let corners = [Vec3::ZERO, Vec3::NEG_Y, Vec3::X, vec3(1.0, -1.0, 0.0)];
            all_near(&sim.positions(effect), corners.map(|at| to_world * at), 2e-3);
        }
    }
}

#[test]
fn a_cape_at_rest_stays_at_rest_when_its_character_flips() {
    for (follow, z, start) in
        [("", 1.0, -1.0), ("", 0.0, 1.0), ("neck", 1.0, 1.0), ("neck", 0.0, -1.0)]
    {
        let mut sim = Sim::at(144.0);
        let character =
            sim.spawn(Transform::from_xyz(5.0, 0.0, 0.0).with_scale(vec3(start, 1.0, z)));
        let neck = Transform::from_xyz(0.2, 1.4, 0.0).with_rotation(Quat::from_rotation_z(0.5));
        let neck = sim.spawn((neck, ChildOf(character)));
        let pins = vec![Pin::from(Selection::Top).following(follow)];
        let cape = sim.spawn((
            Cloth { pins, damping: 4.0, ..default() },
            Anchors::default().with("neck", neck),
            Transform::from_xyz(0.3, 1.5, 0.0),
            ChildOf(character),
        ));
        sim.run(0.5);
        for _ in 0..3 {
            sim.edit::<Transform>(character).scale.x *= -1.0;
            let hem = vec3(5.0 + 1.3 * sim.get::<Transform>(character).scale.x, 0.5, 0.0);
            sim.watch(0.09, |sim| {
                assert!(top_speed(sim, cape) < 0.02, "{}", top_speed(sim, cape));
                near3(state(sim, cape).drawn[399], hem, 0.01);
            });
        }
    }
}

#[test]
fn what_grows_from_nothing_ends_as_if_born_whole() {
    let curves: [fn(f32) -> Vec3; 5] = [
        Vec3::splat,
        |t| Vec3::splat(t.powi(6)),
        |t| Vec3::splat(t.floor()),
        |t| vec3(t, t, 1.0),
        |t| Vec3::splat((2.0 * t - 1.0).abs()),
    ];
    for (index, curve) in curves.into_iter().enumerate() {
        // A 2D scale is for what lies in the plane.
        let cape = if curve(0.25).x == curve(0.25).z {
            CAPE
        } else {
            &CAPE.replace("(0, 30, 0)", "(0, 0, 0)")
        };
        let all = [cape, SOFT, FALLING, HANGING, THROWN].map(|fields| (fields, 20.0));
        for (fields, x) in all.into_iter().chain([(FALLING, 100.0)]) {
            let mut sim = Sim::new();
            let place = Transform::from_xyz(x, 0.0, 0.0);
            let [_, whole] = play_under(&mut sim, place, fields);
            let [parent, grown] = play_under(&mut sim, place.with_scale(curve(0.0)), fields);
            let mut fastest = 0.0f32;
            for frame in 0..210 {
                sim.edit::<Transform>(parent).scale = curve((frame as f32 / 30.0).min(1.0));
                sim.frame();
                fastest = fastest.max(top_speed(&sim, grown) - top_speed(&sim, whole));
            }
            let pairs = sim.positions(grown).into_iter().zip(sim.positions(whole));
            let miss = pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
            // A fall from the top of the cloth to its hem gives 4.4 u/s.
            assert!(miss < 0.02 && fastest < 6.0, "curve {index}, {fields}: {miss}, {fastest}");
        }
    }
}

#[test]
fn a_cape_finds_its_place_on_a_bone_that_grows_from_nothing() {
    let mut sim = Sim::new();
    let character = sim.spawn(Transform::from_scale(Vec3::ZERO));
    let neck = sim.spawn((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(character)));
    let pins = vec![Pin::from(Selection::Top).following("neck")];
    let cape = sim.spawn((
        Cloth { pins, damping: 6.0, ..default() },
        Anchors::default().with("neck", neck),
        Transform::from_xyz(0.3, 1.5, 0.0),
        ChildOf(character),
    ));
    for frame in -5..=30 {
        sim.edit::<Transform>(character).scale = Vec3::splat(frame.max(0) as f32 / 30.0);
        sim.frame();
    }
    sim.watch(0.5, |sim| sim.edit::<Transform>(neck).translation.y += 0.1 / 30.0);
    sim.run(2.0);
    near3(sim.positions(cape)[399], [1.3, 0.6, 0.0], 0.01);
}

#[test]
fn the_scale_of_an_effect_makes_its_cloth_larger_at_the_same_tempo() {
    let mut sim = Sim::new();
    let fields = "cloths: [(pins: [Top], shape: Grid(columns: 8, rows: 8), air: (wind: (z: 3)))], \
                  colliders: [(position: (0.5, -0.7, 0.4), shape: Sphere(0.2))]";
    let [small, large] = [1.0, 2.0].map(|scale| {
        let [_, effect] = play_under(&mut sim, Transform::IDENTITY, fields);
        sim.world_mut().entity_mut(effect).insert(EffectModifiers { scale, ..default() });
        effect
    });
    sim.run(0.5);
    all_near(&sim.positions(large), sim.positions(small).into_iter().map(|at| 2.0 * at), 2e-3);
    assert_eq!(sim.pool(large).columns().size[0], 0.04);
}
