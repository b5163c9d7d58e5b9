//! The settings' enums, lowered to the records and codes that the GPU's kernels read.
//!
//! Those enums are non-exhaustive, so another crate would need a wildcard arm to match them. Here the
//! matches are exhaustive, and a new variant does not compile until it has a form for the GPU.

#![deny(clippy::wildcard_enum_match_arm)]

use bevy_color::{Color, ColorToComponents};
use bevy_math::{Quat, Vec3, Vec4, uvec3, vec3};

use crate::{
    effect::{
        self, BirthColor, Facing, Kill, Mass, Parent, Ribbon, RibbonNoise, RibbonUv, shape::Fill,
    },
    modules::Target,
    particles::death,
    step::{Space, StepContext},
};

/// The arguments of a [`Launch`]. A vector takes three.
#[allow(missing_docs, reason = "each is named for its field")]
pub mod launch {
    pub const SPEED: usize = 0;
    pub const VELOCITY: usize = 1;
    pub const DIRECTION: usize = 4;
    pub const SPREAD: usize = 7;
    pub const INHERIT_VELOCITY: usize = 8;
    pub const FIRST: usize = 9;
    pub const SECOND: usize = 12;
    pub const THICKNESS: usize = 15;
}

crate::codes! {
    pub fn codes;

    /// How a point of a [`Shape`] is picked.
    enum ShapeKind as "{}" { Point, Line, Circle, Ring, Box, Lattice, Sphere, Hemisphere, Cone, Cells, Triangles, Points, Skin }
    /// How births are spread over it.
    enum Spacing as "spacing_{}" { Random, Even, InOrder }
    /// How a colour is picked from the entries that [`coloring`] lists.
    enum Coloring as "{}" { Fixed, Random, OneOf, Between, Hues }
    /// What a hit does to a particle.
    enum Response as "{}" { Bounce, Stick, Kill }
    /// What makes a parent particle emit. With `SpawnEvents`, each stands for a birth, a death or a hit.
    enum Trigger as "{}" { OnBirth, OnDeath, OnHit, Along, SpawnEvents }
    /// Which way a sub-emitter's +y points.
    enum Align as "align_{}" { Effect, Hit, Velocity }
}

crate::records! {
    pub fn declare;

    /// A list of `count` items, from an address or a row.
    struct Span { start: u32, count: u32, }
    /// `base` plus `spread` times a uniform or a normal draw.
    struct Value { is_normal: bool, base: f32, spread: f32, }
    /// The intersection of a box and a sphere about `center`, in the emitter's frame.
    struct KillZone {
        center: Vec3,
        low: Vec3,
        high: Vec3,
        radius: f32,
        kills_within: bool,
        /// Whether a particle's whole path is tested, against a centre that moves by `shift` in the step.
        is_swept: bool,
        shift: Vec3,
        /// The lifetime that it leaves, which says that it was the cause.
        cause: f32,
    }
    /// How a ribbon faces, and how its texture runs along it. A zero `axis` or `tile` is none.
    struct StripStyle {
        lies_flat: bool,
        /// Whether its width lies along each particle's `up`.
        is_free: bool,
        axis: Vec3,
        follows_life: bool,
        tile: f32,
        /// The most that curves multiply its width by.
        widest: f32,
        noise: StripNoise,
    }

    /// A ribbon's bends at one moment, which is `fraction` of the way from their change `tick` to the next.
    struct StripNoise { strength: f32, bends: u32, is_smooth: bool, tick: u32, fraction: f32, }

    /// | Kind | `first` | `second` |
    /// |---|---|---|
    /// | line | one end | the other |
    /// | box, lattice | size | cells along each axis |
    /// | round | radius, degrees, length | inner radius |
    struct Shape {
        kind: ShapeKind,
        is_hollow: bool,
        first: Vec3,
        second: Vec3,
        thickness: f32,
        facing: Quat,
        scatter: f32,
        /// Its cells, its triangles or its points, which the back end fills in. A skin's starts at its record.
        table: Span,
        spacing: Spacing,
        /// The births in one round of `InOrder`.
        period: u32,
    }

    /// Where particles start, and in which direction. Formulas may replace its numbers: see [`launch`].
    struct Launch { shape: Shape, direction: Vec3, spread: f32, is_flat: bool, inherit_velocity: f32, }
}

impl From<effect::Value> for Value {
    fn from(value: effect::Value) -> Self {
        match value {
            effect::Value::Constant(base) => Self { is_normal: false, base, spread: 0.0 },
            effect::Value::Uniform { min, max } => {
                Self { is_normal: false, base: min, spread: max - min }
            }
            effect::Value::Normal { mean, sd } => Self { is_normal: true, base: mean, spread: sd },
        }
    }
}

impl From<&effect::Shape> for Shape {
    fn from(shape: &effect::Shape) -> Self {
        use effect::Shape::*;
        let plain = |kind| Self { kind, thickness: 1.0, ..Self::default() };
        let filled = |kind, first, fill, thickness| {
            let is_hollow = match fill {
                Fill::Volume => false,
                Fill::Surface => true,
            };
            Self { is_hollow, first, thickness, ..plain(kind) }
        };
        let facing = |normal: Vec3| Quat::from_rotation_arc(Vec3::Z, normal.normalize());
        match shape {
            Point => plain(ShapeKind::Point),
            Line(it) => Self { first: it.from, second: it.to, ..plain(ShapeKind::Line) },
            Circle(it) => Self {
                facing: facing(it.normal),
                ..filled(ShapeKind::Circle, vec3(it.radius, it.arc, 0.0), it.fill, it.thickness)
            },
            Ring(it) => Self {
                first: vec3(it.radius, it.arc, it.height),
                second: vec3(it.inner_radius, 0.0, 0.0),
                facing: facing(it.normal),
                ..plain(ShapeKind::Ring)
            },
            Box(it) => filled(ShapeKind::Box, it.size, it.fill, it.thickness),
            Lattice(it) => Self {
                first: it.size,
                second: uvec3(it.x, it.y, it.z).as_vec3(),
                scatter: it.scatter,
                ..plain(ShapeKind::Lattice)
            },
            Sphere(it) => filled(ShapeKind::Sphere, Vec3::X * it.radius, it.fill, it.thickness),
            Hemisphere(it) => {
                filled(ShapeKind::Hemisphere, Vec3::X * it.radius, it.fill, it.thickness)
            }
            Cone(it) => {
                filled(ShapeKind::Cone, vec3(it.radius, it.angle, it.length), it.fill, it.thickness)
            }
            Picture(it) => Self { scatter: it.cell * it.scatter, ..plain(ShapeKind::Cells) },
            Mesh(_) | Model(_) => plain(ShapeKind::Triangles),
            Points(_) => plain(ShapeKind::Points),
            Character(_) => plain(ShapeKind::Skin),
        }
    }
}

impl Launch {
    /// That of an emitter which emits from `shape`. `end` is the target of its line, if that has one.
    pub fn new(
        settings: &effect::Emitter,
        shape: &effect::Shape,
        end: Option<Target>,
        step: &StepContext,
    ) -> Self {
        let (spacing, period) = match settings.spacing {
            effect::shape::Spacing::Random => (Spacing::Random, 0),
            effect::shape::Spacing::Even => (Spacing::Even, 0),
            effect::shape::Spacing::InOrder(period) => (Spacing::InOrder, period),
        };
        let mut shape = Shape { spacing, period, ..shape.into() };
        if let Some(end) = end {
            shape.second = step.to.to_local().transform_point3(end.to);
        }
        let effect::Emitter { direction, spread, inherit_velocity, .. } = *settings;
        Self { shape, direction, spread: spread.angle, is_flat: spread.flat, inherit_velocity }
    }
}

impl KillZone {
    /// The kill volume with an index. `None` if it follows an anchor that is not there.
    pub fn new(
        kill: &Kill,
        index: usize,
        target: Option<Target>,
        step: &StepContext,
    ) -> Option<Self> {
        let mut all = Self {
            low: Vec3::NEG_INFINITY,
            high: Vec3::INFINITY,
            radius: f32::INFINITY,
            cause: death::in_kill_volume(index),
            ..Self::default()
        };
        if !kill.target().is_empty() {
            let (Target { from, to }, to_emitter) = (target?, step.to.to_local());
            let carried = step.pool_pose().translation - step.pool_start_pose().translation;
            all.center = to_emitter.transform_point3(to);
            all.shift = to_emitter.transform_vector3(to - from - carried);
        }
        let cuboid = |it: &effect::Region| Self {
            center: all.center + it.center,
            low: -it.size / 2.0,
            high: it.size / 2.0,
            ..all
        };
        let sphere = |it: &effect::KillSphere| Self {
            center: all.center + it.center,
            radius: it.radius,
            ..all
        };
        Some(match kill {
            Kill::Below(height) => Self { low: all.low.with_y(*height), ..all },
            Kill::Above(height) => Self { high: all.high.with_y(*height), ..all },
            Kill::InsideBox(it) => {
                Self { kills_within: true, is_swept: target.is_some(), ..cuboid(it) }
            }
            Kill::OutsideBox(it) => cuboid(it),
            Kill::InsideSphere(it) => {
                Self { kills_within: true, is_swept: target.is_some(), ..sphere(it) }
            }
            Kill::OutsideSphere(it) => sphere(it),
        })
    }
}

impl From<effect::Response> for Response {
    fn from(response: effect::Response) -> Self {
        match response {
            // A pool that ignores colliders is given none.
            effect::Response::Bounce | effect::Response::Ignore => Self::Bounce,
            effect::Response::Stick => Self::Stick,
            effect::Response::Kill => Self::Kill,
        }
    }
}

impl From<effect::Align> for Align {
    fn from(align: effect::Align) -> Self {
        match align {
            effect::Align::Effect => Self::Effect,
            effect::Align::Hit => Self::Hit,
            effect::Align::Velocity => Self::Velocity,
        }
    }
}

impl Trigger {
    /// That of a sub-emitter's rule.
    pub fn of(rule: &Parent) -> Option<Self> {
        match rule {
            Parent::None => None,
            Parent::OnBirth(_) => Some(Self::OnBirth),
            Parent::OnDeath(_) => Some(Self::OnDeath),
            Parent::OnHit(_) => Some(Self::OnHit),
            Parent::Along(_) => Some(Self::Along),
        }
    }
}

impl StripStyle {
    /// That of a ribbon at a time. `peak` is that of its emitter's `size_over_life`, and `scale` is its pose's.
    pub fn new(ribbon: &Ribbon, time: f64, peak: f32, scale: f32) -> Self {
        let (lies_flat, is_free, axis) = match ribbon.facing {
            Facing::Camera | Facing::Velocity(_) => (false, false, Vec3::ZERO),
            Facing::Axis(axis) => (false, false, axis.normalize()),
            Facing::Surface => (true, false, Vec3::ZERO),
            Facing::Free => (false, true, Vec3::ZERO),
        };
        let (follows_life, tile) = match ribbon.uv {
            RibbonUv::Stretch => (false, 0.0),
            RibbonUv::Tile(length) => (false, length),
            RibbonUv::Life => (true, 0.0),
        };
        let RibbonNoise { strength, bends, rate, smooth } = ribbon.noise;
        let changes = time * f64::from(rate);
        let noise = StripNoise {
            strength: strength * scale,
            bends,
            is_smooth: smooth,
            tick: changes as u64 as u32,
            fraction: if smooth { changes.fract() as f32 } else { 0.0 },
        };
        Self {
            lies_flat,
            is_free,
            axis,
            follows_life,
            tile,
            widest: peak * ribbon.width_along.peak(),
            noise,
        }
    }
}

/// Calls `add` with each colour to pick from, in sRGB, and returns how to pick and from how many.
/// `Hues` has one entry, with its saturation and its lightness.
pub fn coloring(color: &BirthColor, mut add: impl FnMut(Vec4)) -> (Coloring, u32) {
    let mut list = |colors: &[Color]| {
        let colors = if colors.is_empty() { &[Color::WHITE] } else { colors };
        for color in colors {
            add(color.to_srgba().to_vec4());
        }
        colors.len() as u32
    };
    match color {
        BirthColor::Fixed(color) => (Coloring::Fixed, list(&[*color])),
        BirthColor::Random => (Coloring::Random, 0),
        BirthColor::Between(colors) => (Coloring::Between, list(colors)),
        BirthColor::OneOf(colors) => (Coloring::OneOf, list(colors)),
        BirthColor::Hues(hues) => {
            add(Vec4::new(hues.saturation, hues.lightness, 0.0, 0.0));
            (Coloring::Hues, hues.count)
        }
    }
}

/// A mass as its factors of 1, of the size squared and of the size cubed.
pub fn mass_factors(mass: Mass) -> Vec3 {
    let power = match mass {
        Mass::Each(_) => Vec3::X,
        Mass::ByArea(_) => Vec3::Y,
        Mass::ByVolume(_) => Vec3::Z,
    };
    power * mass.of(1.0).min(f32::MAX)
}

/// Whether particles are kept in their emitter's frame, and not in the world's.
pub fn is_local(space: Space) -> bool {
    match space {
        Space::World => false,
        Space::Local => true,
    }
}
