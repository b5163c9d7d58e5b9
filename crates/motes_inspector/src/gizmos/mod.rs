//! Outlines over the scene. egui paints them, so a game needs no gizmo plugin.

mod outlines;
mod painter;
mod pins;

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
};
use bevy_egui::egui;
use motes_ecs::PoseHistory;

use self::painter::GizmoPainter;
use crate::{
    instances::{self, AnyPart},
    parts::PartKind,
    state::{GizmoMode, Inspector},
};

/// The most entities that get gizmos.
const MAX_DRAWN: usize = 256;

/// Draws the gizmos for the first camera. If `pointer_is_free`, the pointer is over the scene, and
/// can pin a cloth's particles.
pub(crate) fn show(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    pointer_is_free: bool,
) {
    let roots = inspector
        .selected
        .map(|subject| instances::effect_roots(subject, world))
        .unwrap_or_default();
    let selected = |root: &Entity| instances::part_entity(*root, inspector.part?, world);
    let selected: Vec<Entity> = roots.iter().filter_map(selected).collect();
    let shown = match inspector.gizmos {
        GizmoMode::Off => return,
        GizmoMode::Selected => selected.clone(),
        GizmoMode::All => world.query_filtered::<Entity, AnyPart>().iter(world).collect(),
    };

    let mut cameras =
        world.query::<(&Camera, &GlobalTransform, &RenderTarget, Option<&RenderLayers>)>();
    let cameras = cameras.iter(world).filter(|(camera, _, target, layers)| {
        camera.is_active
            && matches!(target, RenderTarget::Window(_))
            && layers.is_none_or(|it| it.iter().next().is_some())
    });
    let Some((camera, camera_transform, ..)) = cameras.min_by_key(|(camera, ..)| camera.order)
    else {
        return;
    };
    let Some(mut painter) = GizmoPainter::new(context, camera, camera_transform) else { return };

    for entity in
        shown.into_iter().take(MAX_DRAWN).filter_map(|entity| world.get_entity(entity).ok())
    {
        let Some(track) = entity.get::<PoseHistory>() else { continue };
        painter.opacity = if selected.contains(&entity.id()) { 1.0 } else { 0.45 };
        outlines::draw(&mut painter, entity, track.now);
        pins::draw(&mut painter, entity, selected.contains(&entity.id()));
    }

    if let Some(part) =
        inspector.part.filter(|part| part.kind == PartKind::Cloth && pointer_is_free)
        && let Some(document) = inspector.current()
    {
        let cloths = selected.iter().filter_map(|&entity| world.get_entity(entity).ok());
        pins::edit_with_pointer(&mut painter, cloths, part, document);
    }
}
