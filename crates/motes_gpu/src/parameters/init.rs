//! What a pool's particles are born with.

use bevy::prelude::*;
use motes_core::{
    emission::PosedSurface,
    lowered::{self, ShapeKind},
    program::Edits,
};
use motes_ecs::StepInputs;

use super::writer::ParameterWriter;
use crate::{
    allocator::plan::PoolDispatch,
    layout::{EditFlags, Edited, Init, Skin, SkinTexture, Span},
};

impl ParameterWriter<'_> {
    pub(super) fn init(&mut self, inputs: &StepInputs, dispatch: &PoolDispatch) -> Init {
        let (emitter, settings) = (inputs.emitter, inputs.emitter.settings());
        let mut launch = emitter.behavior().launch(inputs.step).unwrap_or_default();
        if matches!(launch.shape.kind, ShapeKind::Cells | ShapeKind::Triangles | ShapeKind::Points)
        {
            launch.shape.table = self.tables.shape(dispatch.handle.serial, emitter);
        }
        if launch.shape.kind == ShapeKind::Skin {
            let surface = emitter.shape_tables().and_then(|it| it.skin.as_ref());
            launch.shape.table = surface.map(|it| self.skin(it)).unwrap_or_default();
        }
        let start = self.pass.reserve::<Vec4>(0);
        let (coloring, count) =
            lowered::coloring(&settings.color, |entry| _ = self.pass.push(entry));
        Init {
            seed: emitter.spawner().seed(),
            launch,
            speed: settings.speed.into(),
            velocity_x: settings.velocity.x.into(),
            velocity_y: settings.velocity.y.into(),
            velocity_z: settings.velocity.z.into(),
            lifetime: settings.lifetime.into(),
            size: settings.size.into(),
            rotation: settings.rotation.into(),
            spin: settings.spin.into(),
            coloring,
            colors: Span { start, count },
            ..self.edits(dispatch.edits)
        }
    }

    /// The span is empty if the device has no room for the surface.
    fn skin(&mut self, PosedSurface { surface, joints, weights }: &PosedSurface) -> Span {
        let (rows, [faces, vertices]) = (self.tables.skin(surface), surface.counts());
        if rows.count == 0 {
            return Span::default();
        }
        let textures = surface.textures().iter().map(|(end, picture)| {
            let (width, height) = picture.size();
            SkinTexture { end: *end, row: self.tables.pixels(picture), width, height }
        });
        let record = Skin {
            faces: Span { start: rows.start, count: faces },
            vertices: rows.start + faces,
            morphs: rows.start + faces + 4 * vertices,
            joints: self.pass.list(joints.as_flattened().iter().copied()).start,
            weights: self.pass.list(weights.as_flattened().iter().copied()).start,
            textures: self.pass.list(textures),
        };
        self.pass.list([record])
    }

    /// The fields of an [`Init`] that say what is done to the live particles.
    pub(super) fn edits(&mut self, edits: Edits) -> Init {
        let mut init = Init { edits: edit_flags(edits), ..default() };
        if !init.edits.is_empty() {
            let [size, rotation, spin] = [edits.size, edits.rotation, edits.spin]
                .map(|old| old.map_or(default(), Into::into));
            let words =
                edits.words.map(|all| self.pass.list(all.map(|it| it.map(u32::from))).start);
            init.edited =
                self.pass.push(Edited { size, rotation, spin, shift: edits.shift, words });
            init.kept = edits.kept.and_then(|kept| kept.try_into().ok());
        }
        init
    }
}

fn edit_flags(edits: Edits) -> EditFlags {
    let flags = [
        (EditFlags::NEW_SPACE, edits.space),
        (EditFlags::NEW_SIZE, edits.size.is_some()),
        (EditFlags::NEW_LIFETIME, edits.lifetime),
        (EditFlags::NEW_ROTATION, edits.rotation.is_some()),
        (EditFlags::NEW_SPIN, edits.spin.is_some()),
        (EditFlags::NEW_COLOR, edits.color),
        (EditFlags::SHIFTED, edits.shift != Vec3::ZERO),
        (EditFlags::NEW_ATTRIBUTES, edits.words.is_some()),
        (EditFlags::MORTAL, edits.mortal),
        (EditFlags::TRIMMED, edits.kept.is_some()),
    ];
    flags.into_iter().filter_map(|(flag, on)| on.then_some(flag)).collect()
}
