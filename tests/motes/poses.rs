//! Poses compose as Bevy's `GlobalTransform`s do, under mirrors and uneven scales too.

use bevy::prelude::*;
use bevy_motes::prelude::*;
use motes_core::random::mix;

use crate::harness::*;

on_both_back_ends!(effects_follow_mirrors_and_scales);

/// They share an app, which is slow to start on the GPU.
fn effects_follow_mirrors_and_scales(backend: Backend) {
    let mut sim = Sim::on(backend, 60.0);
    for case in [
        an_emitter_fires_where_its_global_transform_points,
        a_random_effect_under_a_mirror_is_the_mirror_image,
        a_flip_flings_nothing,
        a_local_space_pool_meets_colliders_as_it_moves,
        a_2d_scale_scales_particles_colliders_and_fields,
        a_2d_scale_scales_the_particles_of_a_tilted_emitter,
        a_2d_effect_stays_in_its_plane,
        an_effect_that_grows_from_nothing_ends_as_one_born_whole,
    ] {
        case(&mut sim);
        for effect in sim.all::<Playback>() {
            sim.world_mut().despawn(effect);
        }
    }
}

fn place(sim: &mut Sim, effect: Entity, bundle: impl Bundle) {
    sim.world_mut().entity_mut(effect).insert(bundle);
}

fn an_emitter_fires_where_its_global_transform_points(sim: &mut Sim) {
    let scales =
        [(-1.0, 1.0, 1.0), (1.0, -1.0, -1.0), (3.0, 0.5, 1.0), (-2.0, 1.0, 0.5), (0.25, 0.25, 1.0)];
    let turned = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_euler(
        EulerRot::XYZ,
        0.3,
        0.7,
        1.1,
    ));
    let tilted = Transform::from_rotation(Quat::from_rotation_z(-60f32.to_radians()));
    let mut cases = Vec::new();
    for scale in scales {
        for space in ["World", "Local"] {
            let outer =
                Transform::from_scale(scale.into()).with_rotation(Quat::from_rotation_y(0.4));
            let parent = sim.spawn(outer);
            let effect = sim.play(&format!(
                "bursts: [1], lifetime: 9, shape: Cone(angle: 0), speed: 4, tilt: (0, 0, -60), space: {space}, \
                 forces: [Gravity(0, -2, 0), Attractor(strength: 2, center: (0, 1e6, 0))]"
            ));
            sim.world_mut().entity_mut(effect).insert((turned, ChildOf(parent)));
            cases.push((effect, space, GlobalTransform::from(outer) * turned * tilted));
        }
    }
    sim.run(1.0);
    for (effect, space, global) in cases {
        let own = sim.pool(effect).columns().position_of(0);
        let found = if space == "Local" { global.transform_point(own) } else { own };
        // Forces are in world units.
        let up = global.affine().transform_vector3(Vec3::Y).normalize();
        let forced = Vec3::NEG_Y + up;
        near3(found, global.transform_point(Vec3::Y * 4.0) + forced, 2e-3);
    }
}

/// An effect of parts that are placed in its own frame. Gravity, wind and noise are the world's.
fn random_effect(seed: u32) -> String {
    let mut nth = 0;
    let mut pick = |options: &[&'static str]| {
        nth += 1;
        options[mix(seed * 64 + nth) as usize % options.len()]
    };
    let places = [
        "position: (1, 0.5, -0.3)",
        "tilt: (20, 50, -70)",
        "motion: [Spin(rate: 90, axis: (1, 2, 3))]",
    ];
    let forces = [
        "Vortex(strength: 6, pull: 2, axis: (1, 2, 3), center: (0.5, 0, 0.2))",
        "Vortex(strength: 6, axis: (z: 1))",
        "Attractor(strength: 5, center: (2, -1, 1))",
        "Ripple(center: (x: -1), strength: 20)",
        "VectorField(picture: \"pictures/puff.png\", columns: 4, rows: 4, size: (9, 9, 9))",
    ];
    format!(
        "(version: 1, emitters: [
            (name: \"a\", bursts: [12], lifetime: (0.3, 0.9), speed: (2, 5), velocity: (1, -3, 2), shape: {}, {}, space: {},
             forces: [{}], collision: (response: {}), kill: [InsideBox(center: (2, 0, 0), size: (1, 1, 1))]),
            (name: \"b\", parent: {}, lifetime: 9, shape: Cone(angle: 30), speed: 1, velocity: (x: 0.5), collision: (response: Ignore)),
        ], colliders: [(shape: {}, position: (0.5, -1.6, 1), tilt: (10, 0, 25))],
        force_fields: [(force: {}, shape: Box(3, 2, 4), falloff: 1, {})])",
        pick(&["Point", "Cone(angle: 40, radius: 0.3)", "Circle(radius: 0.4, arc: 100)", "Box(1, 0.2, 0.5)"]),
        pick(&places),
        pick(&["World", "Local"]),
        pick(&forces),
        pick(&["Bounce", "Stick", "Kill"]),
        pick(&[
            "OnHit(\"a\"), bursts: [2]",
            "OnDeath(emitter: \"a\", align: Velocity), bursts: [2]",
            "OnBirth(\"a\"), bursts: [2]",
            "Along(\"a\"), rate: 7",
        ]),
        pick(&["Plane", "Box(4, 0.3, 3)", "Capsule(radius: 0.7, length: 0.5)"]),
        pick(&forces),
        pick(&places),
    )
}

fn a_random_effect_under_a_mirror_is_the_mirror_image(sim: &mut Sim) {
    let mirrors = [vec3(-1.0, 1.0, 1.0), vec3(1.0, -1.0, 1.0), vec3(1.0, 1.0, -1.0), Vec3::NEG_ONE];
    let mut cases = Vec::new();
    for seed in 0..24 {
        let (text, mirror) = (random_effect(seed), mirrors[seed as usize % 4]);
        let own =
            Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(seed as f32));
        let pair = [Vec3::ONE, mirror].map(|scale| {
            let (parent, effect) = (sim.spawn(Transform::from_scale(scale)), sim.play_file(&text));
            place(sim, effect, (own, ChildOf(parent), Playback::default().with_seed(seed.into())));
            effect
        });
        cases.push((pair, mirror, text));
    }
    sim.run(0.7);
    let mut compared = 0;
    for (pair, mirror, text) in cases {
        for name in ["a", "b"] {
            let [plain, mirrored] = pair.map(|effect| sim.positions(sim.part(effect, name)));
            assert_eq!(plain.len(), mirrored.len(), "{name} of {text} under {mirror}");
            for (plain, mirrored) in plain.iter().zip(mirrored) {
                let off = mirrored.distance(plain * mirror);
                assert!(off < 2e-3, "{name} is {off} off in {text} under {mirror}");
                compared += 1;
            }
        }
    }
    assert!(compared > 300);
}

fn a_flip_flings_nothing(sim: &mut Sim) {
    let effect = sim.play("position: (x: 1), rate: 600, lifetime: 9, inherit_velocity: 1");
    sim.run(0.1);
    sim.edit::<Transform>(effect).scale.x = -1.0;
    sim.run(0.1);
    let positions = sim.positions(effect);
    assert!(positions.iter().all(|at| at.abs() == Vec3::X), "{positions:?}");
    assert_eq!(positions.iter().filter(|at| at.x < 0.0).count(), 60);
}

fn a_local_space_pool_meets_colliders_as_it_moves(sim: &mut Sim) {
    let snow = "bursts: [30], lifetime: 9, speed: 2, space: Local";
    let globe = format!(
        "(version: 1, emitters: [({snow}, forces: [Gravity], collision: (restitution: 0))], colliders: [(shape: Container(1, 1, 1))])"
    );
    let [still, carried] = [(); 2].map(|()| sim.play_file(&globe));
    for effect in [still, carried] {
        place(sim, effect, Playback::default().with_seed(1));
    }
    let aura = sim.play(&format!("{snow}, position: (y: 50)"));
    let wall = ParticleCollider::new(ColliderShape::Box(vec3(0.01, 20.0, 20.0)));
    let wall = sim.spawn((wall, Transform::from_xyz(5.1, 50.0, 0.0)));
    for frame in 0..40 {
        for effect in [carried, aura] {
            sim.edit::<Transform>(effect).translation.x = 0.5 * frame as f32;
        }
        sim.frame();
    }
    for (still, carried) in sim.positions(still).into_iter().zip(sim.positions(carried)) {
        near3(carried - Vec3::X * 19.5, still, 5e-3);
    }
    assert!(sim.positions(aura).iter().all(|at| at.x < 5.1), "{:?}", sim.positions(aura));
    sim.world_mut().despawn(wall);
}

fn a_2d_scale_scales_particles_colliders_and_fields(sim: &mut Sim) {
    let text = "(version: 1, emitters: [(bursts: [1], lifetime: 9, size: 8, position: (y: 100), collision: (response: Stick))],
        colliders: [(shape: Sphere(40))], force_fields: [(force: Gravity(0, -900, 0), shape: Box(50, 400, 1), falloff: 0)])";
    let cases = [(0.25, 1.0), (0.25, 0.0), (2.0, 1.0), (1.0, 0.0)].map(|(scale, z)| {
        let effect = sim.play_file(text);
        place(sim, effect, Transform::from_scale(vec3(scale, scale, z)));
        (effect, scale)
    });
    sim.run(0.6);
    for (effect, scale) in cases {
        assert_eq!(sim.pool(effect).columns().size, [8.0 * scale]);
        near3(sim.positions(effect)[0], Vec3::Y * 44.0 * scale, 1e-2);
    }
}

fn a_2d_scale_scales_the_particles_of_a_tilted_emitter(sim: &mut Sim) {
    for (scale, tilt) in [(0.25, "(x: 90)"), (0.25, "(y: 90)"), (4.0, "(x: -90)"), (4.0, "(z: 30)")]
    {
        let effect = sim.play(&format!("bursts: [1], size: 8, tilt: {tilt}"));
        place(sim, effect, Transform::from_scale(vec3(scale, scale, 1.0)));
        sim.frame();
        near(sim.pool(effect).columns().size[0], 8.0 * scale, 1e-4);
    }
}

fn a_2d_effect_stays_in_its_plane(sim: &mut Sim) {
    let emitter = "bursts: [200], lifetime: 9, size: 10, shape: Box(300, 80, 0), forces: [Gravity(0, -600, 0)]";
    let cases = [
        ("(shape: Box(400, 60, 1))", 0.0),
        ("(shape: Box(400, 60, 1), position: (z: 0.2), tilt: (z: 10))", 3.0),
        ("(shape: Container(400, 100, 1))", 0.0),
    ]
    .map(|(collider, layer)| {
        let effect = sim
            .play_file(&format!("(version: 1, emitters: [({emitter})], colliders: [{collider}])"));
        place(sim, effect, Transform::from_xyz(0.0, 0.0, layer));
        (effect, layer)
    });
    sim.run(1.0);
    for (effect, layer) in cases {
        assert!(
            sim.positions(effect).iter().all(|at| at.z == layer),
            "{:?}",
            sim.positions(effect)
        );
    }
    assert!(sim.positions(cases[0].0).iter().all(|at| at.y.abs() >= 34.99));
    assert!(sim.positions(cases[2].0).iter().all(|at| at.y >= -45.01));
}

fn an_effect_that_grows_from_nothing_ends_as_one_born_whole(sim: &mut Sim) {
    let fields = "bursts: [20], lifetime: 9, speed: 2, space: Local, forces: [Gravity, Drag(1), Vortex(strength: 3)]";
    let [whole, grown] = [(); 2].map(|()| sim.play(fields));
    for effect in [whole, grown] {
        place(sim, effect, Playback::default().with_seed(1));
    }
    for frame in 0..60 {
        sim.edit::<Transform>(grown).scale =
            Vec3::splat(((frame - 10) as f32 / 30.0).clamp(0.0, 1.0));
        sim.frame();
    }
    // A vortex has no axis to turn about while everything is at one point.
    for (whole, grown) in sim.positions(whole).into_iter().zip(sim.positions(grown)) {
        near(grown.y, whole.y, 1e-4);
        near3(grown, whole, 0.5);
    }
}
