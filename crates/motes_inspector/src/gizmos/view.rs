//! Draws the gizmos for the first camera, and gives them the pointer.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui, UiBuilder};
use motes_ecs::PoseHistory;

use super::{brush, handles::Handles, knobs, outlines, painter::GizmoPainter, pins, selecting};
use crate::{
    instances::{self, AnyPart},
    parts::PartKind,
    state::{GizmoMode, Inspector, Tool},
};

/// The most entities that get gizmos.
const MAX_DRAWN: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pointer {
    OverScene,
    /// A panel, a menu or a dialog has it.
    Taken,
}

/// Returns the areas in which a press is the gizmos', and not the game's.
pub(crate) fn show(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    pointer: Pointer,
) -> Vec<egui::Rect> {
    let Some((camera, eye)) =
        instances::first_camera(world).filter(|_| inspector.gizmos != GizmoMode::Off)
    else {
        return Vec::new();
    };
    let Some(mut painter) = GizmoPainter::new(context, &camera, &eye) else { return Vec::new() };
    let roots = inspector
        .selected
        .map(|subject| instances::effect_roots(subject, world))
        .unwrap_or_default();
    let selected: Vec<Entity> = roots
        .iter()
        .filter_map(|&root| instances::part_entity(root, inspector.part?, world))
        .collect();
    let all: Vec<Entity> = world.query_filtered::<Entity, AnyPart>().iter(world).collect();
    let shown = if inspector.gizmos == GizmoMode::All { &all } else { &selected };
    for entity in shown.iter().take(MAX_DRAWN).filter_map(|&entity| world.get_entity(entity).ok()) {
        let Some(track) = entity.get::<PoseHistory>() else { continue };
        painter.opacity = if selected.contains(&entity.id()) { 1.0 } else { 0.45 };
        outlines::draw(&mut painter, entity, track.now);
        pins::draw(&mut painter, entity, selected.contains(&entity.id()));
    }
    painter.opacity = 1.0;

    let view = painter.screen.clip_rect();
    let ui = Ui::new(
        context.clone(),
        "motes handles".into(),
        UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(view),
    );
    let (mut taken, mut is_used) = (Vec::new(), false);
    let Inspector { documents, tools, selected: subject, part, .. } = &mut *inspector;
    // Of several instances, the one nearest the camera has the handles.
    let distance = |it: &EntityRef| {
        it.get::<PoseHistory>()
            .map_or(f32::MAX, |it| it.now.point(Vec3::ZERO).distance(eye.translation()))
    };
    let nearest = selected
        .iter()
        .filter_map(|&it| world.get_entity(it).ok())
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    if let Some(((entity, part), document)) =
        nearest.zip(*part).zip(documents.iter_mut().find(|it| Some(it.subject) == *subject))
    {
        if tools.tool == Tool::Paint && part.kind == PartKind::Cloth {
            taken.extend(brush::paint(&ui, &mut painter, entity, part, tools, document));
        } else {
            let mut handles = Handles::new(&ui, &mut painter, document, tools);
            knobs::show(&mut handles, entity, part);
            let edits;
            (taken, edits) = handles.finish();
            if !edits.is_empty() {
                document.edit_during_drag(&edits);
            }
        }
        is_used =
            context.pointer_latest_pos().is_some_and(|at| taken.iter().any(|it| it.contains(at)));
        if part.kind == PartKind::Cloth && pointer == Pointer::OverScene && !is_used {
            is_used = pins::edit_with_pointer(
                &mut painter,
                selected.iter().filter_map(|&it| world.get_entity(it).ok()),
                part,
                document,
            );
        }
    }
    selecting::show(
        &mut painter,
        &all,
        inspector,
        world,
        pointer == Pointer::OverScene && !is_used,
    );
    taken
}
