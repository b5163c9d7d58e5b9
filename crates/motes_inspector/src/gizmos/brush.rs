//! Paints a cloth's pins, and how far a character's cloth may go.

use bevy::prelude::*;
use bevy_egui::egui::{self, Sense, Ui};
use motes_core::{
    dynamics::cloth::Garment,
    effect::{CharacterMesh, ClothShape, Dab},
    format::{self, FieldPath, Quantity, Step},
    pose::Pose,
};
use motes_ecs::ClothState;

use super::{painter::GizmoPainter, pins};
use crate::{
    document::Document,
    draft::Edit,
    parts::PartId,
    state::{Stroke, Tools},
    widgets::named,
};

/// Returns the area that is the brush's: the cloth's own, so that a drag beside it still moves the camera.
pub(super) fn paint(
    ui: &Ui,
    painter: &mut GizmoPainter,
    entity: EntityRef,
    part: PartId,
    tools: &Tools,
    document: &mut Document,
) -> Option<egui::Rect> {
    painter.frame = Pose::IDENTITY;
    let (state, radius) = (entity.get::<ClothState>()?, tools.brush_radius);
    let dots: Vec<_> = state
        .drawn
        .iter()
        .enumerate()
        .filter_map(|(particle, &at)| Some((particle, painter.project(at)?)))
        .collect();
    let area = dots
        .iter()
        .fold(egui::Rect::NOTHING, |area, dot| area | egui::Rect::from_pos(dot.1))
        .expand(radius)
        .intersect(ui.max_rect());
    let canvas = named(
        ui.interact(
            Some(area).filter(egui::Rect::is_positive)?,
            ui.id().with("brush"),
            Sense::DRAG,
        ),
        "brush",
    );
    if let Some(at) = canvas.interact_pointer_pos().or(canvas.hover_pos()) {
        painter.screen.circle_stroke(at, radius, egui::Stroke::new(1.5, pins::PIN));
    }
    let is_pressed = canvas.is_pointer_button_down_on() && ui.input(|it| it.pointer.primary_down());
    let Some(at) = canvas.interact_pointer_pos().filter(|_| is_pressed && document.error.is_none())
    else {
        return Some(area);
    };

    let mut under: Vec<_> = dots.into_iter().filter(|dot| dot.1.distance(at) <= radius).collect();
    under.sort_by(|a, b| a.1.distance(at).total_cmp(&b.1.distance(at)));
    let under: Vec<_> = under.into_iter().map(|dot| dot.0).collect();
    let cloth = &document.current.effect().cloths.get(part.index)?.cloth;
    let is_under =
        |vertex: &usize| pins::particle_of(state, *vertex).is_some_and(|it| under.contains(&it));
    let edits = match (&cloth.shape, state.instance.garment()) {
        (ClothShape::Character(mesh), Some(garment)) => {
            let reach =
                brush_reach(painter, state, under.first().copied().unwrap_or(0), radius, garment);
            let list =
                part.path().join(Step::Field("shape")).join(Step::Held).join(Step::Field("dabs"));
            under
                .first()
                .and_then(|&it| garment.paint().nth(it))
                .map(|(center, _)| dab(mesh, list, center, reach, tools))
                .unwrap_or_default()
        }
        (_, Some(_)) => Vec::new(),
        _ if tools.stroke == Stroke::Erase => pins::free(cloth, part, is_under),
        _ => pins::hold(cloth, part, (0..state.instance.vertices().len()).filter(is_under)),
    };
    document.edit_during_drag(&edits);
    Some(area)
}

/// The brush's radius at a particle, in the garment's own units.
fn brush_reach(
    painter: &mut GizmoPainter,
    state: &ClothState,
    particle: usize,
    radius: f32,
    garment: &Garment,
) -> f32 {
    let scale = state
        .skeleton()
        .joints
        .get(garment.carrier())
        .map_or(1.0, |it| it.matrix3.determinant().abs().cbrt());
    radius * painter.world_length_of_point(state.drawn.get(particle).copied().unwrap_or_default())
        / scale.max(1e-9)
}

fn dab(
    mesh: &CharacterMesh,
    list: FieldPath,
    center: Vec3,
    radius: f32,
    tools: &Tools,
) -> Vec<Edit> {
    if tools.stroke == Stroke::Erase {
        let touched = mesh
            .dabs
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, it)| it.center.distance(center) < radius.max(it.radius));
        return touched.map(|(index, _)| Edit::Remove(list.clone(), index)).collect();
    }
    let distance = if tools.stroke == Stroke::Pin { 0.0 } else { tools.distance };
    let last =
        mesh.dabs.iter().rev().find(|it| it.center.distance(center) < 0.5 * it.radius.min(radius));
    if last.is_some_and(|it| it.distance == distance) {
        return Vec::new();
    }
    let short = |number: f32| super::handles::rounded(number, radius / 50.0);
    let mut new = Dab { center: center.map(short), radius: short(radius), distance };
    vec![Edit::Insert(list, mesh.dabs.len(), format::write(&mut new, Quantity::NUMBER))]
}
