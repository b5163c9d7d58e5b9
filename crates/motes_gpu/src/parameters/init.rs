//! What a pool's particles are born with.

use bevy::prelude::*;
use motes_core::{
    effect::{self, BirthColor, shape::Fill},
    program::{Edits, RunningEmitter},
};

use super::writer::ParameterWriter;
use crate::{
    allocator::plan::PoolDispatch,
    layout::{Coloring, EditFlags, Init, Shape, ShapeKind, Span},
};

impl ParameterWriter<'_> {
    pub(super) fn init(&mut self, emitter: &RunningEmitter, dispatch: &PoolDispatch) -> Init {
        let settings = emitter.settings();
        let mut shape = shape(emitter.shape());
        if matches!(shape.kind, ShapeKind::Cells | ShapeKind::Triangles) {
            shape.table = self.tables.shape(dispatch.handle.serial, emitter);
        }
        let (coloring, colors) = self.colors(&settings.color);
        Init {
            seed: emitter.spawner().seed(),
            shape,
            speed: settings.speed.into(),
            velocity_x: settings.velocity.x.into(),
            velocity_y: settings.velocity.y.into(),
            velocity_z: settings.velocity.z.into(),
            lifetime: settings.lifetime.into(),
            size: settings.size.into(),
            rotation: settings.rotation.into(),
            spin: settings.spin.into(),
            inherit_velocity: settings.inherit_velocity,
            coloring,
            colors,
            edits: edit_flags(dispatch.edits),
            kept: dispatch.edits.kept.and_then(|kept| kept.try_into().ok()),
        }
    }

    fn colors(&mut self, color: &BirthColor) -> (Coloring, Span) {
        let mut list = |colors: &[Color]| {
            let colors = if colors.is_empty() { &[Color::WHITE] } else { colors };
            self.pass.list(colors.iter().map(|color| color.to_srgba().to_vec4()))
        };
        match color {
            BirthColor::Fixed(color) => (Coloring::Fixed, list(&[*color])),
            BirthColor::Between(colors) => (Coloring::Between, list(colors)),
            BirthColor::OneOf(colors) => (Coloring::OneOf, list(colors)),
            BirthColor::Hues(hues) => {
                let start = self.pass.push(Vec4::new(hues.saturation, hues.lightness, 0.0, 0.0));
                (Coloring::Hues, Span { start, count: hues.count })
            }
            _ => (Coloring::Random, default()),
        }
    }
}

fn shape(shape: &effect::Shape) -> Shape {
    use effect::Shape::*;
    let filled = |kind, fill| Shape { kind, is_hollow: fill == Fill::Surface, ..default() };
    let plain = |kind| filled(kind, Fill::Volume);
    match shape {
        Line(it) => Shape { start: it.from, size: it.to - it.from, ..plain(ShapeKind::Line) },
        Circle(it) => Shape {
            radius: it.radius,
            angle: it.arc.to_radians(),
            facing: Quat::from_rotation_arc(Vec3::Z, it.normal.normalize()),
            ..filled(ShapeKind::Circle, it.fill)
        },
        Box(it) => Shape { size: it.size, ..filled(ShapeKind::Box, it.fill) },
        Lattice(it) => Shape {
            start: uvec3(it.x, it.y, it.z).as_vec3(),
            size: it.size,
            scatter: it.scatter,
            ..plain(ShapeKind::Lattice)
        },
        Sphere(it) => Shape { radius: it.radius, ..filled(ShapeKind::Sphere, it.fill) },
        Cone(it) => {
            let (sin, cos) = it.angle.to_radians().sin_cos();
            let size = Vec3::new(it.length, it.length * sin.max(0.0), 0.0);
            Shape { radius: it.radius, angle: 1.0 - cos, size, ..filled(ShapeKind::Cone, it.fill) }
        }
        Picture(it) => Shape { scatter: it.cell * it.scatter, ..plain(ShapeKind::Cells) },
        Mesh(_) | Model(_) => plain(ShapeKind::Triangles),
        _ => plain(ShapeKind::Point),
    }
}

fn edit_flags(edits: Edits) -> EditFlags {
    let flags = [
        (EditFlags::NEW_SPACE, edits.space),
        (EditFlags::NEW_SIZE, edits.size),
        (EditFlags::NEW_LIFETIME, edits.lifetime),
        (EditFlags::NEW_ROTATION, edits.rotation),
        (EditFlags::NEW_SPIN, edits.spin),
        (EditFlags::NEW_COLOR, edits.color),
        (EditFlags::MORTAL, edits.mortal),
        (EditFlags::TRIMMED, edits.kept.is_some()),
    ];
    flags.into_iter().filter_map(|(flag, on)| on.then_some(flag)).collect()
}
