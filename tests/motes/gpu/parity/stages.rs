//! The effects in which each choice is tried, and the variants that need more than their defaults.
//!
//! A variant is named by its path, as in `emitters.shape.Cone.fill.Surface`. Each table here lists
//! the ends of such names.

use super::compare::Match;

/// Fields whose choices the GPU back end does not simulate.
pub const SKIPPED: &[&str] = &[
    // `gpu::pictures` compares what is drawn.
    "emitters.look",
    "emitters.lights",
    // These always run on the CPU.
    "cloths",
    "structures",
    // These do not describe particles.
    "anchors",
    "backend",
    "when_unseen",
    "parameters",
    "preview",
];

/// Variants that send their effect to the CPU. The test checks that they do.
pub const CPU_ONLY: &[&str] = &["emitters.storage.Entities"];

/// Variants that need a glTF file. The tests in `models` run them on both back ends.
pub const NEED_A_MODEL: &[&str] = &["emitters.shape.Character", "colliders.shape.Model"];

/// Variants that are not valid in that place. The test checks that they are refused.
pub const REFUSED: &[&str] = &[
    "force_fields.force.Wander",
    "force_fields.force.Velocity",
    "force_fields.force.Velocity.space.World",
    "force_fields.force.Velocity.space.Local",
    "force_fields.force.Orbit",
    "force_fields.force.Radial",
];

/// Variants that rightly act as an earlier option of their choice does. The test checks that too.
pub const ALIKE: &[&str] = &[
    // Priority matters only under a full budget, which `budget.rs` tests.
    "priority.Normal",
    "priority.High",
    // Without a hit, `Hit` is `Effect`.
    "OnBirth.align.Effect",
    "OnDeath.align.Effect",
    "Along.align.Effect",
    // The other twin's collider is in the same place as the effect's own.
    "colliders.reach.Scene",
];

/// What a variant holds, where its default would do nothing, or would magnify rounding.
const SAMPLES: &[(&str, &str)] = &[
    ("emitters.shape.Line", "(from: (1, 2, 3), to: (-1, 0, 2))"),
    ("emitters.shape.Circle", "(radius: 2, arc: 100, normal: (1, 1, 0))"),
    ("emitters.shape.Box", "(1, 2, 3)"),
    ("emitters.shape.Lattice", "(size: (3, 2, 1), x: 5, y: 7, z: 3, scatter: 0.5)"),
    ("emitters.shape.Sphere", "(2)"),
    ("emitters.shape.Cone", "(angle: 30, radius: 0.5, length: 2)"),
    ("emitters.shape.Picture", r#"(picture: "pictures/lake.png", cell: 0.3)"#),
    (
        "emitters.shape.Mesh",
        "(positions: [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)], indices: [0, 1, 2, 0, 2, 3])",
    ),
    ("emitters.shape.Ring", "(radius: 2, inner_radius: 1, height: 1, arc: 200)"),
    ("emitters.shape.Model", r#"("")"#),
    ("color.Fixed", r##"("#48c")"##),
    ("color.Between", r##"(["#f00", "#0f08", "#00f"])"##),
    ("color.OneOf", r##"(["#f80", "#08f", "#888"])"##),
    ("color.Hues", "(count: 7, saturation: 0.8, lightness: 0.4)"),
    ("force.Gravity", "(0, -1, 0)"),
    (".Wind", "(x: 3, gust: 0.8, gust_rate: 2)"),
    (".Drag", "(2)"),
    (".Attractor", "(strength: 1, center: (9, 0, 0), falloff: 5)"),
    (".Vortex", "(strength: 1, pull: 0.5, center: (6, 0, 0), axis: (0, 1, 1), falloff: 4)"),
    (".Turbulence", "(strength: 1, size: 2, octaves: 2)"),
    (".Curl", "(strength: 1, size: 2, axes: (1, 0.5, 1))"),
    (".Ripple", "(strength: 3, center: (0, -4, 0), width: 2)"),
    (
        ".VectorField",
        r#"(picture: "pictures/lake.png", columns: 2, rows: 2, strength: 0.3, size: (200, 200, 20), tiling: true)"#,
    ),
    (".Thrust", "(1)"),
    (".SpeedLimit", "(0.3)"),
    (".Seek", "(center: (19, 0, 0), speed: 2, rate: 1)"),
    (".Steer", "(rate: 0.5, size: 4)"),
    ("forces.Velocity", "(x: 1)"),
    (".Wander", "(extent: (1, 0, 2), change: 1)"),
    ("force_fields.shape.Sphere", "(2)"),
    ("force_fields.shape.Box", "(2, 6, 2)"),
    ("force_fields.shape.Capsule", "(radius: 1.5, length: 2)"),
    ("kill.Below", "(-1)"),
    ("kill.Above", "(1.5)"),
    ("kill.InsideBox", "(size: (1, 2, 3), center: (0.5, 0, 0))"),
    ("kill.OutsideBox", "(size: (4, 6, 5), center: (0.5, 0, 0))"),
    ("kill.InsideSphere", "(radius: 1, center: (0, 0.5, 0))"),
    ("kill.OutsideSphere", "(radius: 2.5, center: (0, 0.5, 0))"),
    ("colliders.shape.Sphere", "(2)"),
    ("colliders.shape.Box", "(3, 0.01, 3)"),
    ("colliders.shape.Capsule", "(radius: 1.5, length: 3)"),
    ("colliders.shape.Container", "(7, 17, 7)"),
    (
        "colliders.shape.Mesh",
        "(positions: [(-4, 0, -3), (4, 0, -3), (0, 1, 4)], indices: [0, 1, 2])",
    ),
    ("mass.Each", "(3)"),
    ("mass.ByArea", "(10)"),
    ("mass.ByVolume", "(10)"),
    ("motion.Spin", "(rate: 20, axis: (0, 1, 1))"),
    ("motion.Orbit", "(rate: 20, axis: (0, 1, 1))"),
    ("motion.Swing", "(angle: 10, period: 3)"),
    ("motion.Path", "(keys: [(time: 0), (time: 4, offset: (1, 2, 0))])"),
    ("parent.OnBirth", r#"("a")"#),
    ("parent.OnDeath", r#"("a")"#),
    ("parent.OnHit", r#"("a")"#),
    ("parent.Along", r#"("a")"#),
];

/// How a file spells a variant: its name, and its sample if it has one.
pub fn spell(name: &str, option: &str) -> String {
    let sample = SAMPLES.iter().find(|(end, _)| name.ends_with(end));
    format!("{option}{}", sample.map_or("", |(_, held)| held))
}

/// An effect in which a choice makes a difference.
pub struct Stage {
    /// The file. `$` stands for the variant and `%` for its number from 1, which gives a case layers of its
    /// own. With no `$`, the variant is set after the file is read.
    pub text: String,
    pub rule: Match,
    /// Another choice, which stands at `@`. Each variant is tried with each of its options.
    pub across: Option<&'static str>,
}

const CLOUD: &str = "bursts: [300], lifetime: 9, shape: Sphere(2), speed: (0, 1)";
const STREAM: &str = "rate: 151, lifetime: (1, 3), speed: (1, 2)";
const FALLING: &str = "position: (y: 5), forces: [Gravity(0, -4, 0)]";

/// The stage for a choice that no other holds. One that is not listed is tried on a plain emitter.
pub fn stage(choice: &str) -> Stage {
    let exact = |text| Stage { text, rule: Match::Exact, across: None };
    let emitter = |fields: &str| exact(format!("(emitters: [({fields})])"));
    let field = |own: &str, field: &str| {
        exact(format!("(emitters: [({CLOUD}, {own})], force_fields: [({field})])"))
    };
    let collider = |own: &str, collider: &str| Stage {
        text: format!("(emitters: [({CLOUD}, {FALLING}, {own})], colliders: [({collider})])"),
        rule: Match::Most,
        across: None,
    };
    match choice {
        "emitters.shape" => emitter(&format!("{STREAM}, shape: $")),
        "emitters.color" => emitter(&format!("{STREAM}, color: $")),
        "emitters.hue" => emitter(&format!(r#"{STREAM}, color: "red""#)),
        "emitters.forces" => emitter(&format!("{CLOUD}, tilt: (0, 0, 30), forces: [$]")),
        "emitters.spacing" => emitter(&format!("{STREAM}, bursts: [9], shape: Circle")),
        "emitters.kill" => emitter(&format!("{CLOUD}, kill: [$]")),
        "emitters.motion" => emitter(&format!("{STREAM}, position: (x: 2), motion: [$]")),
        "emitters.space" => {
            emitter(&format!("{STREAM}, tilt: (30, 0, 45), motion: [Spin], forces: [Gravity]"))
        }
        "emitters.collision.response" => collider("", "shape: Plane, tilt: (0, 0, 20)"),
        "emitters.mass" => {
            let ball = "bursts: [1], lifetime: 9, size: 0.5, layers: [%], \
                collision: (mutual: true, restitution: 1)";
            let text = format!(
                "(emitters: [({ball}, velocity: (x: 2), mass: $), ({ball}, position: (x: 2))])"
            );
            Stage { text, rule: Match::Velocity, across: None }
        }
        "emitters.parent" => Stage {
            text: r#"(
                emitters: [
                    (parent: $, rate: 23, duration: 0.31, shape: Cone, speed: 1, lifetime: (2, 3), collision: (response: Ignore)),
                    (name: "a", rate: 37, position: (y: 1), lifetime: (0.5, 1.2), speed: (1, 3), forces: [Gravity]),
                ],
                colliders: [(shape: Plane, tilt: (0, 0, 20))],
            )"#
            .into(),
            rule: Match::Renumbered,
            across: None,
        },
        "colliders.shape" => collider("collision: (restitution: 0.5)", "shape: $, tilt: (10, 0, 0)"),
        "colliders.motion" => collider("", "shape: Box(9, 1, 9), position: (x: 1), motion: [$]"),
        "colliders.reach" => collider("layers: [2%]", "layers: [2%]"),
        "force_fields.force" => Stage {
            across: Some("force_fields.shape"),
            ..field("", "force: $, shape: @, tilt: (0, 0, 40), falloff: 1")
        },
        "force_fields.shape" => field("", "force: Wind(y: 2), shape: $, falloff: 1"),
        "force_fields.motion" => field(
            "",
            "force: Wind(y: 2), shape: Box(2, 6, 2), falloff: 1, position: (x: 1), motion: [$]",
        ),
        // With `Scene`, each twin feels the other's field as well as its own.
        "force_fields.reach" => field("layers: [1%]", "force: Wind(y: 2), layers: [1%]"),
        _ => emitter(STREAM),
    }
}
