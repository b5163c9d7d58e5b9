//! Each feature alone, particle by particle, after 120 steps.

use bevy_motes::Tally;

use super::*;
use crate::reload::replace;

const CLOUD: &str = "bursts: [1000], lifetime: 9, shape: Sphere(2), speed: (0, 1)";
const STREAM: &str = "rate: 500, lifetime: (1, 3), speed: (1, 2)";

fn describe(pool: &Particles, index: usize) -> String {
    let all = pool.columns();
    let (position, velocity) = (all.position_of(index), all.velocity_of(index));
    format!(
        "{position} {velocity} age {} size {} {:?}",
        all.age[index],
        all.size[index],
        all.color_of(index)
    )
}

/// Whether two particles agree to 1e-3, and their colours to a step of rounding.
fn are_alike([cpu, gpu]: [&Particles; 2], i: usize, j: usize) -> bool {
    let (a, b) = (cpu.columns(), gpu.columns());
    let is_near = |a: f32, b: f32| a == b || (a - b).abs() <= 1e-3;
    let angle =
        |all: &[f32], index: usize| Vec2::from_angle(all.get(index).copied().unwrap_or(0.0));
    a.position_of(i).distance(b.position_of(j)) <= 1e-3
        && a.velocity_of(i).distance(b.velocity_of(j)) <= 1e-2
        && is_near(a.age[i], b.age[j])
        && is_near(a.lifetime[i], b.lifetime[j])
        && is_near(a.size[i], b.size[j])
        && angle(a.rotation, i).distance(angle(b.rotation, j)) <= 1e-2
        && a.color_of(i).0.iter().zip(b.color_of(j).0).all(|(a, b)| a.abs_diff(b) <= 2)
}

/// How closely two pools must match.
#[derive(Clone, Copy)]
enum Match {
    /// The same particles in the same order.
    Exact,
    /// 99 in 100 of them, in any order. Rounding can move a hit or a birth to the next step, and
    /// sub-emitters number the births of one step in another order.
    Loose,
}

fn compare(pools @ [cpu, gpu]: [&Particles; 2], rule: Match) -> Result<(), String> {
    let counts = pools.map(|pool| (pool.len(), pool.tally()));
    let (spare, is_counted) = match rule {
        Match::Exact => (0, counts[0] == counts[1] && cpu.columns().key == gpu.columns().key),
        Match::Loose => (cpu.len() / 100, cpu.len().abs_diff(gpu.len()) <= cpu.len() / 100),
    };
    if !is_counted || cpu.tally() == Tally::default() {
        return Err(format!("the counts are {counts:?}"));
    }
    let has_twin = |&i: &usize| match rule {
        Match::Exact => are_alike(pools, i, i),
        Match::Loose => (0..gpu.len()).any(|j| are_alike(pools, i, j)),
    };
    match &(0..cpu.len()).filter(|i| !has_twin(i)).collect::<Vec<_>>()[..] {
        odd @ [first, ..] if odd.len() > spare => {
            let [ours, theirs] = pools.map(|pool| describe(pool, *first.min(&(pool.len() - 1))));
            Err(format!(
                "{} of {} differ, from number {first}:\n  {ours}\n  {theirs}",
                odd.len(),
                cpu.len()
            ))
        }
        _ => Ok(()),
    }
}

impl Studio {
    fn compare(&mut self, twins: Twins, rule: Match) -> Result<(), String> {
        let [cpu, gpu] = twins.map(|effect| self.read(effect));
        assert_eq!(cpu.len(), gpu.len());
        cpu.iter().zip(&gpu).try_for_each(|(cpu, gpu)| compare([cpu, gpu], rule))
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
fn shapes_and_values() {
    let shapes = [
        "Point",
        "Line(from: (1, 2, 3), to: (-1, 0, 2))",
        "Circle(radius: 2, arc: 100, normal: (1, 1, 0))",
        "Circle(fill: Surface)",
        "Box(1, 2, 3)",
        "Box(size: (1, 2, 3), fill: Surface)",
        "Lattice(size: (3, 2, 1), x: 5, y: 7, z: 3, scatter: 0.5)",
        "Sphere(2)",
        "Sphere(radius: 2, fill: Surface)",
        "Cone(angle: 30, radius: 0.5, length: 2)",
        "Cone(angle: 50, radius: 1, fill: Surface)",
        "Mesh(positions: [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], indices: [0, 1, 2, 0, 2, 3])",
    ];
    let values = [
        "size: (mean: 1, sd: 0.2), velocity: ((-1, 1), (mean: 2, sd: 1), 3)",
        "rotation: (0, 360), spin: (-400, 400)",
        "size: (0.1, 1), growth: 0.3, min_size: 0.1",
        "color: Random",
        r##"color: Between(["#f00", "#0f08", "#00f"])"##,
        r##"color: OneOf(["#f80", "#08f", "#888"])"##,
        "color: Hues(count: 7, saturation: 0.8, lightness: 0.4)",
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
    let fields = shapes.map(|shape| format!("{STREAM}, shape: {shape}")).into_iter();
    let fields = fields
        .chain(values.map(|value| format!("{STREAM}, {value}")))
        .chain(others.map(String::from));
    let whole = [
        format!("(prewarm: 1.5, emitters: [({STREAM})])"),
        r#"(parameters: {"v": 3}, emission: 0.5, emitters: [(rate: 900, speed: "v")])"#.into(),
    ];
    agree(Match::Exact, fields.map(|fields| one_emitter(&fields)).chain(whole));
}

#[test]
fn forces() {
    let forces = [
        "Gravity",
        "Wind(x: 3, gust: 0.8, gust_rate: 2)",
        "Drag(2)",
        "Attractor(strength: 1, center: (9, 0, 0), falloff: 5)",
        "Vortex(strength: 1, pull: 0.5, center: (6, 0, 0), axis: (0, 1, 1), falloff: 4)",
        "Turbulence(strength: 1, size: 2, octaves: 2)",
        "Curl(strength: 1, size: 2, axes: (1, 0.5, 1))",
        "Ripple(strength: 3, center: (0, -4, 0), width: 2)",
        r#"VectorField(picture: "pictures/lake.png", columns: 2, rows: 2, strength: 0.3, size: (200, 200, 20), tiling: true)"#,
        "Wander(extent: (1, 0, 2), change: 1)",
    ];
    let fields = [
        "force: Wind(y: 2), shape: Box(2, 6, 2), falloff: 1",
        "force: Drag(2), shape: Sphere(2), falloff: 1",
        "force: Gravity(0, -1, 0), shape: Capsule(radius: 1.5, length: 2), tilt: (0, 0, 40), falloff: 1",
    ];
    let others = [
        format!("{STREAM}, max_speed: 3, forces: [Gravity]"),
        format!("{STREAM}, forces: [Gravity, Drag(0.5), Curl(strength: 1, size: 3)]"),
        format!(
            "{CLOUD}, kill: [Below(-2), Above(2.5), InsideSphere(0.5), OutsideBox(size: (6, 9, 5))]"
        ),
    ];
    let own = forces.map(|force| format!("{CLOUD}, forces: [{force}]"));
    let fields = fields.map(|field| format!("(emitters: [({CLOUD})], force_fields: [({field})])"));
    agree(Match::Exact, own.iter().chain(&others).map(|fields| one_emitter(fields)).chain(fields));
}

#[test]
fn colliders() {
    let cases = [
        ("shape: Plane", "restitution: 0.6"),
        ("shape: Plane, tilt: (0, 0, 20)", "restitution: 0, friction: 0.1"),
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
    agree(Match::Loose, cases.map(|(collider, rule)| format!(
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
    agree(Match::Loose, children.map(|child| format!(
        r#"(emitters: [(name: "a", rate: 37, position: (y: 1), lifetime: (0.5, 1.2), speed: (1, 3), size: (0.1, 0.2), color: Random, forces: [Gravity]),
            (speed: 1, lifetime: (0.6, 0.9), collision: (response: Ignore), {child})], colliders: [(shape: Plane)])"#
    )));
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
