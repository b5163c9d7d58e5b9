//! Springs as lines.

use bevy::prelude::*;
use motes_core::{Rgba8, effect::SpringLook};
use motes_ecs::{ClothState, SpringState};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    pub ends: [Vec3; 2],
    pub color: Rgba8,
}

/// What an entity with a `SpringLook` draws in this frame.
#[derive(Component, Debug, Default)]
pub(crate) struct Lines {
    pub list: Vec<Line>,
    pub width: f32,
}

pub(crate) fn trace(
    mut drawn: Query<(&SpringLook, &mut Lines, AnyOf<(&SpringState, &ClothState)>)>,
) {
    for (look, mut lines, (spring, cloth)) in &mut drawn {
        let tint =
            cloth.map_or(Vec4::ONE, |cloth| cloth.sheet.settings().color.to_linear().to_vec4());
        let calm = LinearRgba::from_vec4(look.color.to_linear().to_vec4() * tint);
        let (strained, plain) = (look.strained_color.to_linear(), Color::from(calm).into());
        let line = |ends, load: f32| match load > 0.01 {
            true => Line { ends, color: Color::from(calm.mix(&strained, load.min(1.0))).into() },
            false => Line { ends, color: plain },
        };

        lines.width = look.width;
        lines.list.clear();
        lines.list.extend(spring.and_then(|spring| Some(line(spring.drawn?, spring.load))));
        if let Some(cloth) = cloth.filter(|cloth| !cloth.drawn.is_empty()) {
            lines.list.extend(cloth.sheet.springs().map(|(particles, rest_length)| {
                let [a, b] = particles.map(|particle| cloth.drawn[particle as usize]);
                line(
                    [a, b],
                    (a.distance(b) / rest_length - 1.0) / cloth.sheet.settings().tear_strain,
                )
            }));
        }
    }
}
