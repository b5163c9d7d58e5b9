//! The two back ends agree particle by particle, after 120 steps.
//!
//! `variants` tries each variant of each choice alone. The cases here are combinations, and settings
//! that are not choices.

mod compare;
mod declared;
mod stages;
mod variants;

use self::compare::{Match, compare_active};
use super::*;
use crate::reload::replace;

const CLOUD: &str = "bursts: [1000], lifetime: 9, shape: Sphere(2), speed: (0, 1)";
const STREAM: &str = "rate: 500, lifetime: (1, 3), speed: (1, 2)";

impl Studio {
    fn compare(&mut self, twins: Twins, rule: Match) -> Result<(), String> {
        let [cpu, gpu] = twins.map(|effect| self.read(effect));
        compare_active(&cpu, &gpu, rule)
    }
}

fn agree(rule: Match, files: impl IntoIterator<Item = String>) {
    let mut studio = Studio::new();
    let cases: Vec<_> = files.into_iter().map(|text| (studio.twins(&text), text)).collect();
    studio.start();
    studio.run(2.0);
    all_pass(cases.into_iter().map(|(twins, text)| (text, studio.compare(twins, rule))));
}

#[test]
fn emission_and_values() {
    let values = [
        "size: (mean: 1, sd: 0.2), velocity: ((-1, 1), (mean: 2, sd: 1), 3)",
        "rotation: (0, 360), spin: (-400, 400)",
        "size: (0.1, 1), growth: 0.3, min_size: 0.1",
    ];
    let others = [
        r#"rate: 4, lifetime: 9, shape: Picture(picture: "pictures/lake.png", cell: 0.1)"#,
        "bursts: [(count: 90, time: 0.2, times: 4, every: 0.31)], speed: 1",
        "rate: 300, delay: 0.2, duration: 0.3, looping: true, loop_gap: 0.25, speed: 1",
        "keep_alive: 300, lifetime: (0.2, 0.9), speed: 1",
        "keep_alive: (count: 50, interval: 0.011), lifetime: 0.7, speed: 1",
        "rate: 900, capacity: 200, lifetime: 0.51, speed: 1",
        "per_distance: 50, inherit_velocity: 0.5, motion: [Orbit(rate: 200, pivot: (2, 0, 0))]",
        "rate: 500, space: Local, speed: 1, tilt: (30, 0, 45), motion: [Spin], forces: [Gravity]",
    ];
    let fields = values.map(|value| format!("{STREAM}, {value}")).into_iter();
    let fields = fields.chain(others.map(String::from));
    let whole = [
        format!("(prewarm: 1.5, emitters: [({STREAM})])"),
        r#"(parameters: {"v": 3}, emission: 0.5, emitters: [(rate: 900, speed: "v")])"#.into(),
    ];
    agree(Match::Exact, fields.map(|fields| one_emitter(&fields)).chain(whole));
}

#[test]
fn forces_together() {
    let cases = [
        format!("{STREAM}, max_speed: 3, forces: [Gravity]"),
        format!("{STREAM}, forces: [Gravity, Drag(0.5), Curl(strength: 1, size: 3)]"),
        format!(
            "{CLOUD}, kill: [Below(-2), Above(2.5), InsideSphere(0.5), OutsideBox(size: (6, 9, 5))]"
        ),
    ];
    agree(Match::Exact, cases.map(|fields| one_emitter(&fields)));
}

#[test]
fn ranges_curves_and_formulas() {
    let varied = [
        r#"shape: Cone(angle: (10, 40), radius: "1 + sin(time)"), spread: [(0, 0), (2, 90)], size: "speed * random""#,
        r#"forces: [Wind(x: "2 * cos(3 * age)", z: "noise(position)"), Drag((0, 2)), Gravity("-0.5 * position")]"#,
        r#"forces: [Vortex(strength: (0, 2), center: (9, 0, 0)), Curl(strength: [(0, 0), (1, 1)], size: 3)]"#,
        r#"forces: [Orbit(rate: (0, 90), outward: "life"), Radial("age"), Velocity(y: "position.x"), Damping("age")]"#,
        r#"orientation: ((0, 90), 0, (0, 90)), angular_velocity: ("90 * age", 50, (0, 90)), tilt: (20, 30, 0)"#,
        r##"scale: ((1, 2), "1 + life", Curve(over: Speed, keys: [(1, 1, BackOut), (2, 3)])), hue: (0, 90), color: "#c84""##,
        r#"growth: (0, 1), max_speed: "3 - life", spin: "90 * age", forces: [Gravity], space: Local, motion: [Spin]"#,
        r#"attributes: {"a": (0, 1), "b": "position"}, shape: Box, on_birth: "lifetime += a", on_step: "b += velocity * dt; color.r = a""#,
    ];
    let varied = varied.map(|fields| one_emitter(&format!("{STREAM}, {fields}")));
    let field = format!(
        r#"(emitters: [({CLOUD})], force_fields: [(force: Wind(x: "sin(position.y + time)", y: (0, 1)), shape: Sphere(9))])"#
    );
    agree(Match::Exact, varied.into_iter().chain([field]));
}

#[test]
fn colliders() {
    let cases = [
        ("shape: Plane", "restitution: 0.6"),
        ("shape: Plane, tilt: (0, 0, 20)", "restitution: 0, friction: 0.1"),
        ("shape: Plane", "restitution: (0.2, 0.8), friction: (0, 1)"),
        ("shape: Plane", "response: Stick"),
        ("shape: Plane, tilt: (70, 0, 0)", "response: Kill"),
        (
            "shape: Plane, position: (y: 3)), (shape: Sphere(2), position: (y: 3), motion: [Swing(pivot: (y: 4))]",
            "response: Stick",
        ),
        ("shape: Sphere(2)", "restitution: 0.5"),
        ("shape: Box(3, 0.01, 3), tilt: (10, 0, 0)", "restitution: 0.5"),
        ("shape: Capsule(radius: 1.5, length: 3), tilt: (0, 0, 90)", "restitution: 0.5"),
        ("shape: Container(5, 9, 5), position: (y: 4)", "restitution: 0.8"),
        (
            "shape: Box(9, 1, 9), motion: [Path(keys: [(time: 0), (time: 4, offset: (1, 2, 0))])]",
            "restitution: 0.5",
        ),
        ("shape: Box(9, 1, 9), motion: [Spin(rate: 30)]", "response: Stick"),
    ];
    agree(Match::Most, cases.map(|(collider, rule)| format!(
        "(emitters: [({CLOUD}, position: (y: 5), forces: [Gravity(0, -4, 0)], collision: ({rule}))], colliders: [({collider})])"
    )));
}

#[test]
fn sub_emitters() {
    let children = [
        r#"parent: OnBirth("a"), bursts: [5]"#,
        r#"parent: OnDeath(emitter: "a", color: true, size: true), bursts: [9], inherit_velocity: 0.5"#,
        r#"parent: OnDeath(emitter: "a", chance: 0.5, align: Velocity), rate: 50, delay: 0.11, duration: 0.31, shape: Cone"#,
        r#"parent: OnHit("a"), bursts: [(count: 4, times: 2, every: 0.11)], shape: Cone"#,
        r#"parent: OnDeath("a"), bursts: [5], delay: 0.5"#,
        r#"name: "b", bursts: [50], space: Local, motion: [Orbit(rate: 200, pivot: (3, 0, 0))], duration: 1, looping: true),
            (parent: OnDeath(emitter: "b", align: Velocity), bursts: [2], inherit_velocity: 1"#,
        r#"parent: Along("a"), rate: 23"#,
        r#"parent: Along(emitter: "a", color: true), per_distance: 7, delay: 0.1"#,
        r#"name: "b", parent: OnBirth("a"), bursts: [3]), (parent: OnDeath("b"), bursts: [3], speed: 1"#,
    ];
    agree(Match::Renumbered, children.map(|child| format!(
        r#"(emitters: [(name: "a", rate: 37, position: (y: 1), lifetime: (0.5, 1.2), speed: (1, 3), size: (0.1, 0.2), color: Random, forces: [Gravity]),
            (speed: 1, lifetime: (0.6, 0.9), collision: (response: Ignore), {child})], colliders: [(shape: Plane)])"#
    )));
}

#[test]
fn origins_under_mirrored_and_sheared_poses() {
    let children = [
        r#"parent: OnDeath(emitter: "a", size: true), bursts: [3]"#,
        r#"parent: OnBirth(emitter: "a", align: Velocity), bursts: [3], space: Local"#,
        r#"parent: Along(emitter: "a", align: Velocity), rate: 11"#,
        r#"parent: Along("a"), rate: 11, space: Local, inherit_velocity: 0.5"#,
    ];
    let rotation = Quat::from_rotation_z(0.7);
    let mut studio = Studio::new();
    let mut cases = Vec::new();
    for scale in [vec3(-1.0, 1.0, 1.0), vec3(2.0, -0.5, 1.0)] {
        for child in children {
            let twins = studio.twins(&format!(
                r#"(emitters: [(name: "a", rate: 37, lifetime: (0.3, 0.6), speed: (1, 3)),
                    (shape: Box(1, 2, 3), speed: 1, lifetime: 9, position: (x: 1), tilt: (30, 20, 50), {child})])"#
            ));
            for effect in twins {
                studio.change(effect, Transform { translation: Vec3::X, rotation, scale });
            }
            cases.push((format!("{child} at {scale}"), twins));
        }
    }
    studio.start();
    studio.run(1.0);
    all_pass(
        cases.into_iter().map(|(case, twins)| (case, studio.compare(twins, Match::Renumbered))),
    );
}

#[test]
fn what_a_game_does_to_a_playing_effect() {
    let version =
        |fields: &str| one_emitter(&format!("rate: 400, speed: 1, position: (x: 1), {fields}"));
    let edits: [(&str, fn(&mut Studio, Entity)); 10] = [
        ("pause", |studio, it| studio.edit::<Playback>(it).pause()),
        ("stop", |studio, it| studio.edit::<Playback>(it).stop()),
        ("restart", |studio, it| studio.edit::<Playback>(it).restart()),
        ("seek on", |studio, it| studio.edit::<Playback>(it).seek(3.0)),
        ("seek back", |studio, it| studio.edit::<Playback>(it).seek(0.2)),
        ("slow down", |studio, it| studio.edit::<Playback>(it).speed = 0.3),
        ("move", |studio, it| {
            studio.change(it, Transform::from_xyz(1.0, 2.0, 0.0).with_scale(Vec3::splat(2.0)))
        }),
        ("teleport", |studio, it| {
            studio.change(it, (Transform::from_xyz(9.0, 0.0, 0.0), Teleported))
        }),
        ("modify", |studio, it| {
            studio.change(it, EffectModifiers { scale: 2.0, emission: 0.5, ..default() })
        }),
        ("burst", |studio, it| {
            let burst = EffectBurst::new(it, Vec3::ONE).with_normal(Vec3::X).with_tint(Srgba::RED);
            studio.world_mut().write_message(burst);
        }),
    ];
    let reloads = [
        "lifetime: 0.81, size: 0.5, color: Random",
        "lifetime: 2, rotation: (0, 90), spin: 40, forces: [Gravity]",
        "lifetime: 2, forces: [Wander(extent: (1, 0, 1))]",
        "lifetime: 2, capacity: 100",
        "lifetime: 2, space: Local",
    ];
    let mut studio = Studio::new();
    let first = version("lifetime: 2, bursts: [30]");
    let edited = edits.map(|_| studio.twins(&first));
    let reloaded = reloads.map(|_| studio.twins(&first));
    studio.start();
    studio.run(1.0);
    for (twins, (_, edit)) in edited.iter().zip(edits) {
        twins.iter().for_each(|&effect| edit(&mut studio, effect));
    }
    for (twins, fields) in reloaded.iter().zip(reloads) {
        for &effect in twins {
            let handle = studio.get::<ParticleEffect>(effect).0.clone();
            replace(&mut studio, &handle, &version(fields));
        }
    }
    studio.run(0.5);
    let cases = edits
        .map(|(name, _)| name)
        .into_iter()
        .chain(reloads)
        .zip(edited.into_iter().chain(reloaded));
    all_pass(cases.map(|(name, twins)| (name, studio.compare(twins, Match::Exact))));
}

#[test]
fn instances_differ_unless_they_share_a_seed() {
    let mut studio = Studio::new();
    let text = format!("(backend: Gpu, emitters: [({STREAM})])");
    let free = [(); 10].map(|()| studio.play_file(&text));
    let seeded = [(); 2].map(|()| studio.play_on(Backend::Gpu, &text));
    studio.start();
    studio.run(0.5);
    assert_eq!(studio.status(free[0]).running(), Backend::Gpu);
    let hashes = free.map(|effect| studio.read_one(effect).state_hash());
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), 10);
    let [a, b] = seeded.map(|effect| studio.read_one(effect).state_hash());
    assert_eq!(a, b);
}
