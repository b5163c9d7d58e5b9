//! The settings' enums, lowered to the records and codes that the GPU's kernels read.
//!
//! Those enums are non-exhaustive, so another crate would need a wildcard arm to match them. Here the
//! matches are exhaustive, and a new variant does not compile until it has a form for the GPU.

#![deny(clippy::wildcard_enum_match_arm)]

use bevy_color::{Color, ColorToComponents};
use bevy_math::{Quat, Vec3, Vec4, uvec3};

use crate::{
    effect::{self, BirthColor, Facing, Kill, Mass, Parent, RibbonUv, shape::Fill},
    step::Space,
};

crate::codes! {
    pub fn codes;

    /// How a point of a [`Shape`] is picked.
    enum ShapeKind as "{}" { Point, Line, Circle, Box, Lattice, Sphere, Cone, Cells, Triangles }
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
    /// The intersection of a box and a sphere, about `center`.
    struct KillZone { center: Vec3, low: Vec3, high: Vec3, radius: f32, kills_within: bool, }
    /// How a ribbon faces, and how its texture runs along it. A zero `axis` or `tile` is none.
    struct StripStyle { lies_flat: bool, axis: Vec3, follows_life: bool, tile: f32, }

    /// `sample_shape` in `shapes.wgsl` shows what these fields mean for each kind.
    struct Shape {
        kind: ShapeKind,
        is_hollow: bool,
        start: Vec3,
        size: Vec3,
        radius: f32,
        angle: f32,
        facing: Quat,
        scatter: f32,
        /// Its cells or its triangles, which the back end fills in.
        table: Span,
    }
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
        let plain = |kind| Self { kind, ..Self::default() };
        let filled = |kind, fill| match fill {
            Fill::Volume => plain(kind),
            Fill::Surface => Self { is_hollow: true, ..plain(kind) },
        };
        match shape {
            Point => plain(ShapeKind::Point),
            Line(it) => Self { start: it.from, size: it.to - it.from, ..plain(ShapeKind::Line) },
            Circle(it) => Self {
                radius: it.radius,
                angle: it.arc.to_radians(),
                facing: Quat::from_rotation_arc(Vec3::Z, it.normal.normalize()),
                ..filled(ShapeKind::Circle, it.fill)
            },
            Box(it) => Self { size: it.size, ..filled(ShapeKind::Box, it.fill) },
            Lattice(it) => Self {
                start: uvec3(it.x, it.y, it.z).as_vec3(),
                size: it.size,
                scatter: it.scatter,
                ..plain(ShapeKind::Lattice)
            },
            Sphere(it) => Self { radius: it.radius, ..filled(ShapeKind::Sphere, it.fill) },
            Cone(it) => {
                let (sin, cos) = it.angle.to_radians().sin_cos();
                let size = Vec3::new(it.length, it.length * sin.max(0.0), 0.0);
                Self {
                    radius: it.radius,
                    angle: 1.0 - cos,
                    size,
                    ..filled(ShapeKind::Cone, it.fill)
                }
            }
            Picture(it) => Self { scatter: it.cell * it.scatter, ..plain(ShapeKind::Cells) },
            Mesh(_) | Model(_) => plain(ShapeKind::Triangles),
        }
    }
}

impl From<&Kill> for KillZone {
    fn from(kill: &Kill) -> Self {
        let all = Self {
            center: Vec3::ZERO,
            low: Vec3::NEG_INFINITY,
            high: Vec3::INFINITY,
            radius: f32::INFINITY,
            kills_within: false,
        };
        let cuboid = |it: &effect::Region| Self {
            center: it.center,
            low: -it.size / 2.0,
            high: it.size / 2.0,
            ..all
        };
        let sphere = |it: &effect::KillSphere| Self { center: it.center, radius: it.radius, ..all };
        match kill {
            Kill::Below(height) => Self { low: all.low.with_y(*height), ..all },
            Kill::Above(height) => Self { high: all.high.with_y(*height), ..all },
            Kill::InsideBox(it) => Self { kills_within: true, ..cuboid(it) },
            Kill::OutsideBox(it) => cuboid(it),
            Kill::InsideSphere(it) => Self { kills_within: true, ..sphere(it) },
            Kill::OutsideSphere(it) => sphere(it),
        }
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
    /// That of a ribbon with these settings.
    pub fn new(facing: Facing, uv: RibbonUv) -> Self {
        let (lies_flat, axis) = match facing {
            Facing::Camera | Facing::Velocity(_) => (false, Vec3::ZERO),
            Facing::Axis(axis) => (false, axis.normalize()),
            Facing::Surface => (true, Vec3::ZERO),
        };
        let (follows_life, tile) = match uv {
            RibbonUv::Stretch => (false, 0.0),
            RibbonUv::Tile(length) => (false, length),
            RibbonUv::Life => (true, 0.0),
        };
        Self { lies_flat, axis, follows_life, tile }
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
