//! What a pool's particles are born with.

use bevy::prelude::*;
use motes_core::{
    lowered::{self, Shape, ShapeKind},
    program::{Edits, RunningEmitter},
};

use super::writer::ParameterWriter;
use crate::{
    allocator::plan::PoolDispatch,
    layout::{EditFlags, Init, Span},
};

impl ParameterWriter<'_> {
    pub(super) fn init(&mut self, emitter: &RunningEmitter, dispatch: &PoolDispatch) -> Init {
        let settings = emitter.settings();
        let mut shape = Shape::from(emitter.shape());
        if matches!(shape.kind, ShapeKind::Cells | ShapeKind::Triangles) {
            shape.table = self.tables.shape(dispatch.handle.serial, emitter);
        }
        let start = self.pass.reserve::<Vec4>(0);
        let (coloring, count) =
            lowered::coloring(&settings.color, |entry| _ = self.pass.push(entry));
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
            colors: Span { start, count },
            edits: edit_flags(dispatch.edits),
            kept: dispatch.edits.kept.and_then(|kept| kept.try_into().ok()),
        }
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
