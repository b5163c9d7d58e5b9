//! A click in the view selects a part, by its mark or by one of its particles.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Pos2, Stroke};
use motes_core::{effect::Space, particles::Particles, pose::Pose};
use motes_ecs::{PoolStep, PoseHistory};

use super::painter::GizmoPainter;
use crate::{instances::identify, state::Inspector};

/// How near the pointer must be, in points.
const REACH: f32 = 9.0;
const MAX_MARKS: usize = 256;
/// Of a pool with more particles than this, an even sample is tested.
const MAX_TESTED: usize = 4000;

/// Marks the selected effect's other parts.
pub(super) fn show(
    painter: &mut GizmoPainter,
    parts: &[Entity],
    inspector: &mut Inspector,
    world: &World,
    has_pointer: bool,
) {
    painter.frame = Pose::IDENTITY;
    let (pointer, clicked) =
        painter.screen.ctx().input(|it| (it.pointer.latest_pos(), it.pointer.primary_clicked()));
    let pointer = pointer.filter(|&at| has_pointer && painter.screen.clip_rect().contains(at));
    let (mut marks, mut best) = (0, None);
    for entity in parts.iter().filter_map(|&it| world.get_entity(it).ok()) {
        let Some(((subject, part), track)) =
            identify(entity, world).zip(entity.get::<PoseHistory>())
        else {
            continue;
        };
        let is_marked = inspector.selected == Some(subject)
            && inspector.part != Some(part)
            && marks < MAX_MARKS;
        if !is_marked && !clicked {
            continue;
        }
        let mark = painter.project(track.now.point(Vec3::ZERO));
        let miss = mark.zip(pointer).map(|(mark, at)| mark.distance(at)).filter(|&it| it < REACH);
        if let Some(mark) = mark.filter(|_| is_marked) {
            marks += 1;
            painter.screen.circle_stroke(
                mark,
                if miss.is_some() { 6.0 } else { 3.0 },
                Stroke::new(1.2, Color32::from_white_alpha(130)),
            );
        }
        // A mark comes before any particle, and what is selected already comes last.
        let by_particle = || {
            pointer
                .filter(|_| clicked)
                .and_then(|at| nearest_particle(painter, entity, at))
                .map(|it| it + REACH)
        };
        let is_selected = (inspector.selected, inspector.part) == (Some(subject), Some(part));
        if let Some(rank) = miss
            .or_else(by_particle)
            .map(|it| (is_selected, it))
            .filter(|rank| best.is_none_or(|(own, _)| *rank < own))
        {
            best = Some((rank, (subject, part)));
        }
    }
    if let Some((_, (subject, part))) = best.filter(|_| clicked) {
        (inspector.selected, inspector.part) = (Some(subject), Some(part));
    }
}

/// How far from the pointer the nearest particle that it is on has its centre.
fn nearest_particle(painter: &GizmoPainter, entity: EntityRef, pointer: Pos2) -> Option<f32> {
    let (pool, step) = (entity.get::<Particles>()?, entity.get::<PoolStep>()?);
    let (columns, frame) = (
        pool.columns(),
        if step.space() == Space::Local { step.emitter_transform() } else { default() },
    );
    let miss = |index: usize| {
        let center = frame * step.drawn_position(&columns, index);
        let miss = egui::Pos2::distance(painter.project(center)?, pointer);
        (miss < REACH
            || miss * painter.world_length_of_point(center)
                < 0.5 * columns.size[index] * frame.scale.y.abs())
        .then_some(miss)
    };
    (0..pool.len()).step_by(pool.len() / MAX_TESTED + 1).filter_map(miss).reduce(f32::min)
}
