//! Emitters that emit from other emitters' particles, and bursts at many places.

use bevy::prelude::*;
use bevy_motes::{Problem, Rgba8, prelude::*};

use crate::harness::*;

fn family(parent: &str, child: &str, rest: &str) -> String {
    format!("(emitters: [(name: \"child\", {child}), (name: \"parent\", {parent})], {rest})")
}

#[test]
fn a_death_emits_where_the_parent_died_with_its_colour_size_and_velocity() {
    let mut sim = Sim::new();
    let effect = sim.play_file(&family(
        r##"bursts: [1], lifetime: 0.5, velocity: (4, 0, 0), size: 3, color: "#ff8000""##,
        r#"parent: OnDeath(emitter: "parent", color: true, size: true), bursts: [5], size: 0.5,
           inherit_velocity: 0.25, lifetime: 9"#,
        "",
    ));
    sim.run(1.5);
    let child = sim.part(effect, "child");
    assert_eq!(sim.pool(child).len(), 5);
    // 2 m as the parent, and then a second at a quarter of its speed.
    sim.positions(child).into_iter().for_each(|at| near3(at, [3.0, 0.0, 0.0], 1e-3));
    assert_eq!(sim.pool(child).columns().color_of(0), Rgba8([255, 128, 0, 255]));
    near(sim.pool(child).columns().size[0], 1.5, 1e-5);
}

#[test]
fn a_birth_emits_at_the_same_moment_and_chance_thins_it() {
    let mut sim = Sim::new();
    let parent = "rate: 1000, lifetime: 99, shape: Sphere(5)";
    let all = sim.play_file(&family(
        parent,
        r#"parent: OnBirth("parent"), bursts: [1], lifetime: 99"#,
        "",
    ));
    let some = r#"parent: OnBirth(emitter: "parent", chance: 0.25), bursts: [1], lifetime: 99"#;
    let some = sim.play_file(&family(parent, some, ""));
    sim.run(4.0);
    let (parent, child) = (sim.part(all, "parent"), sim.part(all, "child"));
    assert_eq!(sim.positions(parent), sim.positions(child));
    let ages = sim.pool(parent).columns().age.iter().zip(sim.pool(child).columns().age);
    ages.for_each(|(a, b)| near(*a, *b, 1e-5));
    // Binomial: 4,000 × 0.25, with a standard deviation of 27.
    within(sim.pool(sim.part(some, "child")).len(), 900..=1100);
}

#[test]
fn a_hit_emits_along_its_normal_and_mirrors_the_velocity() {
    let mut sim = Sim::new();
    let effect = sim.play_file(&family(
        "position: (0, 2, 0), bursts: [1], velocity: (0, -10, 0), collision: (response: Kill, radius: 0)",
        r#"parent: OnHit("parent"), bursts: [1], velocity: (0, 2, 0), inherit_velocity: 1, lifetime: 9"#,
        "colliders: [(tilt: (0, 0, -45))]",
    ));
    sim.run(0.5);
    let normal = vec3(1.0, 1.0, 0.0).normalize();
    near3(sim.velocities(sim.part(effect, "child"))[0], 2.0 * normal + 10.0 * Vec3::X, 1e-3);
}

#[test]
fn a_path_emits_evenly_by_time_and_by_distance_at_any_frame_rate() {
    for (fps, emission) in [(30.0, "rate: 500"), (144.0, "rate: 500"), (30.0, "per_distance: 10")] {
        let mut sim = Sim::at(fps);
        let child = format!("parent: Along(\"parent\"), {emission}, lifetime: 9");
        let parent = "bursts: [(count: 1, time: 0.01)], lifetime: 0.999, velocity: (50, 0, 0)";
        let effect = sim.play_file(&family(parent, &child, ""));
        sim.run(2.0);
        let trail = sim.positions(sim.part(effect, "child"));
        assert_eq!(trail.len(), 500, "{emission}");
        (0..).zip(trail).for_each(|(nth, at)| near(at.x, 0.1 * nth as f32, 2e-3));
    }
}

#[test]
fn an_effect_finishes_once_after_its_last_descendant() {
    let mut sim = Sim::new();
    let effect = sim.play_file(
        r#"(emitters: [
            (name: "a", bursts: [2], lifetime: 0.5),
            (name: "b", parent: OnDeath("a"), bursts: [3], lifetime: 0.5),
            (name: "c", parent: OnDeath("b"), delay: 0.5, rate: 20, duration: 0.25, lifetime: 0.5),
        ])"#,
    );
    let mut finished = Vec::new();
    sim.watch(3.0, |sim| finished.push(sim.get::<Playback>(effect).is_finished()));
    // The last of c is born at 0.5 + 0.5 + 0.5 + 0.2 s.
    within(finished.iter().position(|&is| is).unwrap(), 130..=132);
    assert!(finished.is_sorted());
    assert_eq!(sim.pool(sim.part(effect, "c")).tally().born, 2 * 3 * 5);
}

#[test]
fn cycles_and_emission_that_would_be_ignored_are_errors() {
    let link = |name: &str, parent: &str| {
        format!("(name: {name:?}, parent: OnDeath({parent:?}), bursts: [1])")
    };
    let file =
        |parts: &[String]| read(format!("(emitters: [\n{}])", parts.join(",\n"))).unwrap_err();
    let cycle = file(&[link("x", "a"), link("a", "b"), link("b", "a")]);
    assert_eq!(*cycle.problem(), Problem::Cycle(["a", "b", "a"].map(String::from).into()));
    assert_eq!((cycle.position().unwrap().0, cycle.field().as_str()), (3, "emitters[1].parent"));
    assert!(matches!(file(&[link("a", "a")]).problem(), Problem::Cycle(_)));
    assert!(file(&[link("rockets", "rocket")]).to_string().contains("did you mean `rockets`"));
    let line = (1..=9).map(|nth| link(&format!("e{nth}"), &format!("e{}", nth - 1)));
    let line: Vec<String> = line.chain(["(name: \"e0\")".into()]).collect();
    assert!(file(&line).to_string().contains("at most 8 generations"));

    for (child, word) in [
        ("OnDeath(\"parent\")", "`bursts`"),
        ("OnDeath(\"parent\"), rate: 5", "`duration`"),
        ("Along(\"parent\"), bursts: [5]", "`per_distance`"),
        ("Along(\"parent\"), keep_alive: 5", "`keep_alive`"),
    ] {
        let error = read(family("", &format!("parent: {child}"), "")).unwrap_err().to_string();
        assert!(error.contains(word), "{error}");
    }
}

#[test]
fn bursts_each_have_their_own_place_normal_tint_and_scale() {
    for space in ["World", "Local"] {
        let mut sim = Sim::new();
        let effect = sim.play(&format!(
            "position: (0, 1, 0), bursts: [1], velocity: (0, 3, 0), size: 1, lifetime: 2, space: {space}"
        ));
        let tilted = Transform::from_xyz(7.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(1.0));
        sim.world_mut().entity_mut(effect).insert((Playback::on_demand(), tilted));
        let normal = |nth: u8| Quat::from_rotation_x(f32::from(nth) * 30f32.to_radians()) * Vec3::Y;
        for nth in 0..12 {
            let burst =
                EffectBurst::new(effect, Vec3::X * f32::from(nth)).with_normal(normal(nth) * 5.0);
            sim.world_mut()
                .write_message(burst.with_tint(Color::srgb_u8(nth, 9, 0)).with_scale(2.0));
        }
        sim.run(1.0);
        let entities = sim.world().entities().count_spawned();
        assert_eq!(sim.pool(effect).len(), 12);
        for (nth, at) in (0..).zip(sim.positions(effect)) {
            near3(at, Vec3::X * f32::from(nth) + normal(nth) * 2.0 * (1.0 + 3.0), 2e-3);
            assert_eq!(sim.pool(effect).columns().color_of(nth.into()), Rgba8([nth, 9, 0, 255]));
            near(sim.pool(effect).columns().size[usize::from(nth)], 2.0, 1e-5);
        }
        sim.world_mut().write_message_batch([EffectBurst::new(effect, Vec3::ZERO); 1000]);
        sim.frame();
        assert_eq!(sim.pool(effect).len(), 1012);
        assert_eq!(sim.world().entities().count_spawned(), entities);
    }
}

#[test]
fn bursts_differ_wait_for_their_effect_and_survive_bad_numbers() {
    let mut sim = Sim::new();
    let handle = sim.world().resource::<Assets<EffectAsset>>().reserve_handle();
    let effect = sim.spawn((ParticleEffect(handle.clone()), Playback::on_demand()));
    let burst = EffectBurst::new(effect, Vec3::ZERO);
    let bad =
        [EffectBurst::new(effect, Vec3::NAN), EffectBurst::new(Entity::PLACEHOLDER, Vec3::ZERO)];
    sim.world_mut()
        .write_message_batch([burst, burst.with_normal(Vec3::ZERO)].into_iter().chain(bad));
    sim.run(1.0);
    let asset = read(one_emitter("bursts: [1], speed: 1, rate: 100, keep_alive: 7")).unwrap();
    sim.world_mut().resource_mut::<Assets<EffectAsset>>().insert(&handle, asset).unwrap();
    sim.run(0.5);
    let [a, b] = sim.positions(effect)[..] else { panic!("expected one particle from each") };
    assert!(a.is_finite() && b.is_finite() && a != b);
    sim.run(1.0);
    assert!(sim.get::<Playback>(effect).is_finished());
}

#[test]
fn a_parent_in_local_space_passes_on_the_emitters_movement() {
    let mut sim = Sim::new();
    let effect = sim.play_file(&family(
        "space: Local, bursts: [1], lifetime: 9, motion: [Path(keys: [(time: 0), (time: 2, offset: (12, 0, 0))])]",
        r#"parent: Along("parent"), per_distance: 10, inherit_velocity: 1, lifetime: 9"#,
        "",
    ));
    sim.run(1.0);
    let child = sim.part(effect, "child");
    within(sim.pool(child).len(), 60..=61);
    // With all of its velocity, they keep pace with it.
    sim.velocities(child).into_iter().for_each(|it| near3(it, [6.0, 0.0, 0.0], 1e-2));
    sim.positions(child).into_iter().for_each(|at| near3(at, [6.0, 0.0, 0.0], 1e-2));
}

#[test]
fn what_is_born_at_a_hit_lies_on_the_surface_or_leaves_it() {
    let drop =
        "position: (0, 1, 0), bursts: [1], velocity: (0, -10, 0), collision: (response: Kill)";
    let mut sim = Sim::new();
    let [ring, sparks] = [
        "size: 2, look: Billboard(facing: Surface)",
        "size: 0.5, velocity: (0, 1, 0), collision: (response: Kill)",
    ]
    .map(|fields| {
        let child = format!("parent: OnHit(\"parent\"), bursts: [1], {fields}");
        sim.play_file(&family(drop, &child, "colliders: [(shape: Plane)]"))
    });
    sim.run(0.6);
    near(sim.positions(sim.part(ring, "child"))[0].y, 0.0, 0.01);
    near(sim.positions(sim.part(sparks, "child"))[0].y, 0.5, 0.02);
}

#[test]
fn an_effect_on_demand_stays_silent_when_it_is_restarted() {
    let mut sim = Sim::new();
    let effect = sim.play("bursts: [5]");
    sim.world_mut().entity_mut(effect).insert(Playback::on_demand());
    for action in [Playback::restart, Playback::play] {
        action(&mut sim.edit::<Playback>(effect));
        sim.run(0.1);
        assert_eq!(sim.pool(effect).tally().born, 0);
    }
    sim.world_mut().write_message(EffectBurst::new(effect, Vec3::ZERO));
    sim.run(0.1);
    assert_eq!(sim.pool(effect).len(), 5);
}
