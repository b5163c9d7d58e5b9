//! Outlines over the scene. egui paints them, so a game needs no gizmo plugin.

mod outlines;
mod pen;
mod pins;

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
};
use bevy_egui::egui;
use motes_ecs::track::Track;

use self::pen::Pen;
use crate::{GizmoMode, Inspector, mute::AnyPart, parts::Kind, session};

/// Of more entities than this, the rest get no gizmos.
const MAX_DRAWN: usize = 256;

/// `pointer_is_free` is whether the pointer is over the scene.
pub(crate) fn show(
    context: &egui::Context,
    inspector: &mut Inspector,
    world: &mut World,
    pointer_is_free: bool,
) {
    let players =
        inspector.selected.map(|subject| session::players(subject, world)).unwrap_or_default();
    let selected = |player: &Entity| session::part_entity(*player, inspector.part?, world);
    let selected: Vec<Entity> = players.iter().filter_map(selected).collect();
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
    let Some((camera, eye, ..)) = cameras.min_by_key(|(camera, ..)| camera.order) else { return };
    let Some(mut pen) = Pen::new(context, camera, eye) else { return };

    for entity in
        shown.into_iter().take(MAX_DRAWN).filter_map(|entity| world.get_entity(entity).ok())
    {
        let Some(track) = entity.get::<Track>() else { continue };
        pen.strength = if selected.contains(&entity.id()) { 1.0 } else { 0.45 };
        outlines::draw(&mut pen, entity, track.now);
        pins::draw(&mut pen, entity, selected.contains(&entity.id()));
    }

    if let Some(part) = inspector.part.filter(|part| part.kind == Kind::Cloth && pointer_is_free)
        && let Some(document) = inspector.current()
    {
        let cloths = selected.iter().filter_map(|&entity| world.get_entity(entity).ok());
        pins::offer(&mut pen, cloths, part, document);
    }
}
