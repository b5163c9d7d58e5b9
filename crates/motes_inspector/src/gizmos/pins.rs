//! A cloth's particles and pins, and the click that pins or frees one.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Stroke};
use motes_core::{
    effect::{Cloth, Pin, Selection},
    format::{self, Quantity, Step},
    pose::Pose,
};
use motes_ecs::ClothState;

use super::painter::GizmoPainter;
use crate::{document::Document, draft::Edit, parts::PartId};

const PIN: Color32 = Color32::from_rgb(255, 190, 70);
/// How near a particle the pointer must be, in points.
const PICK_RADIUS: f32 = 12.0;
/// A cloth with more particles than this shows only its pins.
const MAX_DOTS: usize = 5000;

/// For each of a cloth's pins, the vertices that it holds.
fn pinned_vertices(cloth: &Cloth) -> Vec<Vec<usize>> {
    let vertices = cloth.shape.vertices();
    cloth.pins.iter().map(|pin| pin.on.select(&cloth.shape, &vertices)).collect()
}

fn particle_of(state: &ClothState, vertex: usize) -> Option<usize> {
    Some(state.instance.vertices().get(vertex)?.as_ref()?.particle as usize)
}

pub(super) fn draw(painter: &mut GizmoPainter, entity: EntityRef, with_particles: bool) {
    let Some(state) = entity.get::<ClothState>() else { return };
    painter.frame = Pose::IDENTITY;
    painter.color = PIN;
    if with_particles && state.drawn.len() <= MAX_DOTS {
        for at in state.drawn.iter().filter_map(|&at| painter.project(at)) {
            painter.screen.circle_filled(at, 1.3, Color32::from_white_alpha(150));
        }
    }
    let pinned = pinned_vertices(state.instance.settings()).into_iter().flatten();
    for at in
        pinned.filter_map(|vertex| painter.project(*state.drawn.get(particle_of(state, vertex)?)?))
    {
        painter.screen.circle(at, 3.2, painter.stroke_color(), Stroke::new(1.0, Color32::BLACK));
    }
}

/// Rings the particle under the pointer, and at a click pins or frees it.
pub(super) fn edit_with_pointer<'a>(
    painter: &mut GizmoPainter,
    cloths: impl Iterator<Item = EntityRef<'a>>,
    part: PartId,
    document: &mut Document,
) {
    let (pointer, clicked) =
        painter.screen.ctx().input(|it| (it.pointer.latest_pos(), it.pointer.primary_clicked()));
    let Some(pointer) = pointer.filter(|&at| painter.screen.clip_rect().contains(at)) else {
        return;
    };
    painter.frame = Pose::IDENTITY;

    let mut nearest = None;
    let mut least_distance = PICK_RADIUS;
    for state in cloths.filter_map(|cloth| cloth.get::<ClothState>()) {
        for (particle, &position) in state.drawn.iter().enumerate() {
            if let Some(at) = painter.project(position)
                && at.distance(pointer) < least_distance
            {
                least_distance = at.distance(pointer);
                nearest = Some((state, particle, at));
            }
        }
    }
    let Some((state, particle, at)) = nearest else { return };
    painter.screen.circle_stroke(at, 7.0, Stroke::new(1.5, PIN));
    if clicked && document.error.is_none() {
        document.edit(&toggle(state, particle, part));
    }
}

/// The edits that free a particle from every pin that holds it, or else give it a new pin.
fn toggle(state: &ClothState, particle: usize, part: PartId) -> Vec<Edit> {
    let cloth = state.instance.settings();
    let pins = part.path().join(Step::Field("pins"));
    let is_picked = |vertex: &usize| particle_of(state, *vertex) == Some(particle);

    // The last pin comes first, so that removing one does not move those still to be edited.
    let mut edits = Vec::new();
    for (pin, mut vertices) in pinned_vertices(cloth).into_iter().enumerate().rev() {
        if !vertices.iter().any(is_picked) {
            continue;
        }
        vertices.retain(|vertex| !is_picked(vertex));
        if vertices.is_empty() {
            edits.push(Edit::Remove(pins.clone(), pin));
        } else {
            let selection = pins.join(Step::Index(pin)).join(Step::Field("on"));
            edits.push(Edit::Set(selection, format!("Indices({vertices:?})")));
        }
    }

    if edits.is_empty()
        && let Some(vertex) = (0..state.instance.vertices().len()).find(is_picked)
    {
        let mut pin =
            Pin { on: Selection::Indices(vec![vertex as u32]), in_place: true, ..default() };
        edits.push(Edit::Insert(pins, cloth.pins.len(), format::write(&mut pin, Quantity::NUMBER)));
    }
    edits
}
