//! How Godot's particles are born and move.

use std::f32::consts::{FRAC_PI_2, TAU};

use super::*;

/// A particle that sets off along +x at 100, in no gravity.
const SHOT: &str = "spread = 0.0; initial_velocity_min = 100.0; gravity = Vector2(0, 0)";
const STILL: &str = "gravity = Vector3(0, 0, 0)";

fn shot(node: &str, more: &str, seconds: f64) -> Vec3 {
    godot("CPUParticles2D", "", node, &format!("{SHOT}; {more}")).positions_at(seconds)[0]
}

#[test]
fn slots_are_born_through_the_part_of_a_cycle_that_explosiveness_leaves() {
    let born = |settings: &str, seconds: f64| {
        let (sim, effect) =
            godot("CPUParticles2D", "", &format!("amount = 37; lifetime = 1.3; {settings}"), "")
                .after(seconds);
        sim.pool(effect).tally().born
    };
    assert_eq!(born("explosiveness = 0.0", 3.0), 37);
    assert_eq!(born("explosiveness = 0.23", 3.0), 37);
    assert_eq!(born("explosiveness = 0.0; one_shot = false", 1.0), (37.0f32 / 1.3).ceil() as u64);
    assert_eq!(born("explosiveness = 0.5; one_shot = false", 1.0), 37);
    assert_eq!(born("one_shot = false; speed_scale = 2.0", 1.5), 3 * 37);
    assert_eq!(born("one_shot = false; preprocess = 1.0", 0.5), 2 * 37);

    let (sim, effect) = godot("CPUParticles2D", "", "lifetime_randomness = 0.25", "").after(0.1);
    let (middle, deviation) = spread(sim.pool(effect).columns().lifetime.iter().copied());
    near(middle, 3.5, 0.03);
    near(deviation, 1.0 / 12f32.sqrt(), 0.02);
}

#[test]
fn each_kind_of_node_falls_by_its_own_default() {
    for (class, fall) in [
        ("CPUParticles2D", 980.0),
        ("GPUParticles2D", 98.0),
        ("CPUParticles3D", 9.8),
        ("GPUParticles3D", 9.8),
    ] {
        near3(godot(class, "", "", "").positions_at(1.0)[0], [0.0, -0.5 * fall, 0.0], 1e-3 * fall);
    }
    // Twice the pace is the same path in half the time.
    near3(
        godot(
            "CPUParticles2D",
            "",
            "speed_scale = 2.0",
            "spread = 0.0; initial_velocity_min = 30.0",
        )
        .positions_at(0.5)[0],
        [30.0, -490.0, 0.0],
        0.5,
    );
}

#[test]
fn damping_and_accelerations_keep_their_laws() {
    near(shot("", "damping_min = 80.0", 3.0).x, 100.0 * 100.0 / 160.0, 0.1);
    near(shot("", "linear_accel_min = 20.0", 2.0).x, 240.0, 0.1);
    let aside = "emission_shape = 4; emission_points = PackedVector2Array(50, 0)";
    near(
        shot("", &format!("{aside}; radial_accel_min = -30.0; radial_accel_max = -30.0"), 2.0).x,
        190.0,
        0.05,
    );
    // A positive tangent is clockwise on the screen, and a positive orbit is anticlockwise. At the origin
    // there is no tangent, so the first step has no such force.
    near(shot("", "tangential_accel_min = 10.0", 1.0).y, -5.0 * (59.0f32 / 60.0).powi(2), 0.01);
    let orbited = shot(
        "",
        "emission_shape = 4; emission_points = PackedVector2Array(50, 0); initial_velocity_max = 0.0; orbit_velocity_min = 0.25",
        1.0,
    );
    near3(orbited, [0.0, 50.0, 0.0], 0.1);

    let friction = format!(
        "{STILL}; spread = 0.0; initial_velocity_min = 10.0; damping_min = 4.0; particle_flag_damping_as_friction = true"
    );
    near(
        godot("GPUParticles3D", "", "", &friction).positions_at(2.0)[0].x,
        (1.0f32 + 0.2 * 10.0 * 2.0).ln() / 0.2,
        0.03,
    );
    // The tangent is the offset × gravity, and no gravity counts as faintly down.
    let swirl =
        format!("{STILL}; emission_shape_offset = Vector3(100, 0, 0); tangential_accel_min = 2.0");
    near3(godot("GPUParticles3D", "", "", &swirl).positions_at(1.0)[0], [100.0, 0.0, -1.0], 0.02);
    let outward = godot(
        "GPUParticles3D",
        "",
        "",
        &format!("{STILL}; radial_velocity_min = 3.0; damping_min = 9.0"),
    )
    .positions_at(1.0);
    outward.iter().for_each(|at| near(at.length(), 3.0, 0.06));
}

#[test]
fn a_range_is_drawn_once_and_its_curve_multiplies_it() {
    // With the curve's own life, the acceleration is a t / 4, and the path is 100 t + a t³ / 24.
    let curve = r#"[sub_resource type="Curve" id="c"]; _data = [Vector2(0, 0), 0.0, 1.0, 0, 1, Vector2(1, 1), 1.0, 0.0, 1, 0]"#;
    let settings = format!(
        "{SHOT}; linear_accel_min = 24.0; linear_accel_max = 48.0; linear_accel_curve = SubResource(\"c\")"
    );
    let (middle, deviation) = spread(
        godot("CPUParticles2D", curve, "", &settings)
            .positions_at(3.0)
            .iter()
            .map(|at| at.x - 300.0),
    );
    near(middle, 1.5 * 27.0, 0.7);
    near(deviation, 27.0 / 12f32.sqrt(), 0.4);
}

#[test]
fn a_shape_gives_a_place_and_no_direction() {
    let places = |class, shape: &str| {
        godot(class, "", "", &format!("{STILL}; emission_sphere_radius = 10.0; {shape}"))
            .positions_at(0.1)
    };
    let radius = |class, shape| mean(places(class, shape).iter().map(|at| at.length()));
    near(radius("GPUParticles3D", "emission_shape = 1"), 5.0, 0.2);
    near(radius("GPUParticles3D", "emission_shape = 2"), 10.0, 1e-3);
    near(radius("CPUParticles2D", "emission_shape = 1"), 5.0, 0.2);
    near(radius("CPUParticles2D", "emission_shape = 2"), 10.0 * TAU / 8.0, 0.2);
    near(radius("GPUParticles2D", "emission_shape = 1"), 5.0 * TAU / 8.0, 0.2);
    let sides =
        places("CPUParticles2D", "emission_shape = 3; emission_rect_extents = Vector2(6, 2)")
            .into_iter()
            .fold(Vec3::ZERO, |most, at| most.max(at.abs()));
    near3(sides, [6.0, 2.0, 0.0], 0.05);
    for at in places(
        "GPUParticles3D",
        "emission_shape = 6; emission_ring_axis = Vector3(0, 1, 0); emission_ring_radius = 3.0; emission_ring_inner_radius = 2.0",
    ) {
        within(at.xz().length(), 1.999..=3.001);
        within(at.y, -0.5..=0.5);
    }
}

#[test]
fn spread_is_a_half_angle_and_flatness_makes_a_fan() {
    let headings = |class, settings: &str| {
        let (sim, effect) = godot(
            class,
            "",
            "",
            &format!("{STILL}; initial_velocity_min = 1.0; spread = 30.0; {settings}"),
        )
        .after(0.1);
        sim.velocities(effect)
    };
    let (middle, deviation) = spread(
        headings("CPUParticles2D", "direction = Vector2(0, -3)")
            .iter()
            .map(|it| it.xy().to_angle()),
    );
    near(middle, FRAC_PI_2, 0.03);
    near(deviation.to_degrees(), 30.0 / 3f32.sqrt(), 0.8);
    let fan = headings("GPUParticles3D", "flatness = 1.0");
    fan.iter().for_each(|it| near(it.y, 0.0, 1e-5));
    near(spread(fan.iter().map(|it| it.z.atan2(it.x).to_degrees())).1, 30.0 / 3f32.sqrt(), 0.8);
    // A material that is not planar is seen from the front by a 2D node.
    assert!(
        headings("GPUParticles2D", "").iter().all(|it| it.z == 0.0)
            && mean(headings("GPUParticles2D", "").iter().map(|it| it.length())) < 0.98
    );
}

#[test]
fn parents_place_turn_and_scale_it_and_local_gravity_turns_too() {
    let scene = |more: &str| {
        let nodes = format!(
            r#"[node name="Hero" type="Node2D"]; [node name="Arm" type="Node2D" parent="."]; position = Vector2(10, 20); rotation = 1.5707964; scale = Vector2(2, 2)
            [node name="Jet" type="CPUParticles2D" parent="Arm"]; position = Vector2(5, 0); explosiveness = 1.0; lifetime = 9.0; {SHOT}; gravity = Vector2(0, 8); {more}"#
        );
        Folder::new()
            .import("hero.tscn", format!("{HEADER}{}", nodes.replace(';', "\n")))
            .whole()
            .positions_at(1.0)[0]
    };
    near3(scene(""), [10.0, -(30.0 + 200.0 + 4.0), 0.0], 0.05);
    near3(scene("local_coords = true"), [10.0 - 8.0, -230.0, 0.0], 0.05);

    // A basis is written by rows. This one takes +x to -z.
    let turned = "transform = Transform3D(0, 0, 1, 0, 1, 0, -1, 0, 0, 1, 2, 3)";
    near3(
        godot(
            "GPUParticles3D",
            "",
            turned,
            &format!("{STILL}; spread = 0.0; initial_velocity_min = 2.0"),
        )
        .positions_at(1.0)[0],
        [1.0, 2.0, 1.0],
        1e-3,
    );
}

#[test]
fn colliders_attractors_and_sub_emitters_act_on_it() {
    let floor = r#"[node name="Floor" type="GPUParticlesCollisionBox3D" parent="."]; transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -3, 0)"#;
    near(
        godot(
            "GPUParticles3D",
            "",
            &format!("collision_base_size = 0.1; {floor}"),
            "collision_mode = 1",
        )
        .positions_at(2.0)[0]
            .y,
        -1.9,
        0.01,
    );
    near(godot("GPUParticles3D", "", floor, "").positions_at(2.0)[0].y, -19.6, 0.05);
    let wall = r#"[sub_resource type="OccluderPolygon2D" id="o"]; polygon = PackedVector2Array(-9, 30, 9, 30, 0, 60)"#;
    let occluder =
        r#"[node name="Rock" type="LightOccluder2D" parent="."]; occluder = SubResource("o")"#;
    near(
        godot("GPUParticles2D", wall, occluder, "collision_mode = 1").positions_at(2.0)[0].y,
        -29.0,
        0.05,
    );

    // Half way to its edge, it pulls with half its strength.
    let magnet = r#"[node name="Magnet" type="GPUParticlesAttractorSphere3D" parent="."]; transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, 100, 0, 0); radius = 200.0; strength = 4.0"#;
    near(godot("GPUParticles3D", "", magnet, STILL).positions_at(1.0)[0].x, 1.0, 0.01);

    let child = r#"amount = 2; lifetime = 1.0; sub_emitter = NodePath("Sparks"); [node name="Sparks" type="GPUParticles3D" parent="."]; amount = 99; lifetime = 9.0; emitting = false; process_material = SubResource("q")"#;
    let own = format!(
        r#"[sub_resource type="ParticleProcessMaterial" id="q"]; {STILL}; emission_shape = 2"#
    );
    for (mode, count) in [
        ("sub_emitter_mode = 2; sub_emitter_amount_at_end = 5", 10),
        ("sub_emitter_mode = 1; sub_emitter_frequency = 7.5", 16),
    ] {
        let (sim, effect) = godot("GPUParticles3D", &own, child, mode).after(2.0);
        let sparks = sim.positions(sim.part(effect, "Sparks"));
        assert_eq!(sparks.len(), count);
        assert!(
            sparks.iter().all(|at| at.xz() == Vec2::ZERO && (-5.1..=0.0).contains(&at.y)),
            "{sparks:?}"
        );
    }
}
