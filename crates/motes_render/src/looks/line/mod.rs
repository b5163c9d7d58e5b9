//! A line for a spring, or for each spring of a cloth.

use bevy::{
    asset::load_embedded_asset, prelude::*, render::render_resource::VertexFormat,
    shader::load_shader_library,
};
use bytemuck::{Pod, Zeroable};
use motes_core::{effect::SpringLook, particles::Rgba8};
use motes_ecs::{ClothState, MotesFrame, SpringState};

use crate::{
    appearance::{
        given::GivenItem,
        look::{Description, Look, LookPipeline, Shaders},
        resolve::{Appearance, LookSystems},
    },
    instance::{GeneratedInstances, InstanceLayout, InstanceSource, bounds_around},
    library::LookAssets,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LineLook;

/// One instance, as `line.wgsl` reads it. Its ends are in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Line {
    start: Vec3,
    width: f32,
    end: Vec3,
    color: Rgba8,
}

/// A line with where its ends were in the last frame, for motion vectors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MovingLine {
    now: Line,
    last: Line,
}

impl Look for LineLook {
    type Settings = SpringLook;

    fn build(app: &mut App) {
        app.register_required_components::<SpringLook, Appearance>()
            .register_required_components::<SpringLook, GeneratedInstances>();
    }

    fn finish(app: &mut App) {
        load_shader_library!(app, "line.wgsl");
        app.add_systems(MotesFrame, generate_lines.in_set(LookSystems::Generate));
    }

    fn resolve(_: &SpringLook, _: &GivenItem, _: &mut LookAssets) -> Vec<(Self, Description)> {
        vec![(Self, Description::default())]
    }
}

impl LookPipeline for LineLook {
    fn instance_layout(&self) -> InstanceLayout {
        use VertexFormat::*;
        InstanceLayout {
            source: InstanceSource::Generated,
            attributes: &[Float32x4, Float32x3, Unorm8x4],
            lookahead: 0,
            can_pull: false,
        }
    }

    fn moving_layout(&self) -> InstanceLayout {
        use VertexFormat::*;
        let attributes = &[Float32x4, Float32x3, Unorm8x4, Float32x4, Float32x3, Unorm8x4];
        InstanceLayout { attributes, ..self.instance_layout() }
    }

    fn shaders(&self, server: &AssetServer) -> Shaders {
        Shaders::both(load_embedded_asset!(server, "line.wgsl"))
    }
}

fn generate_lines(
    mut entities: Query<
        (&Appearance, &mut GeneratedInstances, Option<&SpringState>, Option<&ClothState>),
        With<SpringLook>,
    >,
    mut last: Local<Vec<Line>>,
    mut moving: Local<Vec<MovingLine>>,
) {
    for (appearance, mut lines, spring, cloth) in &mut entities {
        let Some(look) = appearance.look.as_ref().and_then(|it| it.settings::<SpringLook>()) else {
            continue;
        };
        let tint = cloth.map_or(Color::WHITE, |cloth| cloth.instance.settings().color).to_linear();
        let calm = LinearRgba::from_vec4(look.color.to_linear().to_vec4() * tint.to_vec4());
        let (strained, calm_bytes) = (look.strained_color.to_linear(), Color::from(calm).into());
        // The load is 0 at rest, and 1 where the spring breaks.
        let line = |[start, end]: [Vec3; 2], load: f32| {
            let color = if load > 0.01 {
                Color::from(calm.mix(&strained, load.min(1.0))).into()
            } else {
                calm_bytes
            };
            Line { start, width: look.width, end, color }
        };

        let writes_motion =
            appearance.look.as_ref().is_some_and(|it| it.any(|program| program.slots() == 2));
        last.clear();
        if writes_motion {
            last.extend(lines.view::<Line>().iter().step_by(2));
        }
        lines.clear();
        if let Some(spring) = spring
            && let Some(ends) = spring.drawn
        {
            lines.extend(&[line(ends, spring.load)]);
        }
        if let Some(cloth) = cloth.filter(|cloth| !cloth.drawn.is_empty()) {
            let tear_strain = cloth.instance.settings().tear_strain;
            for (particles, rest_length) in cloth.instance.springs() {
                let [a, b] = particles.map(|particle| cloth.drawn[particle as usize]);
                lines.extend(&[line([a, b], (a.distance(b) / rest_length - 1.0) / tear_strain)]);
            }
        }
        let ends = lines.view::<Line>().iter().flat_map(|line| [line.start, line.end]);
        let bounds = bounds_around(ends, look.width);

        if writes_motion {
            // In the frame that a spring breaks, the lines cannot be paired with the last frame's.
            let now = lines.view::<Line>();
            let last = if last.len() == now.len() { &last[..] } else { now };
            moving.clear();
            moving.extend(now.iter().zip(last).map(|(&now, &last)| MovingLine { now, last }));
            lines.clear();
            lines.extend(&moving);
        }
        lines.bounds = bounds;
    }
}
