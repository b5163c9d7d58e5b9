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

pub(super) const PIN: Color32 = Color32::from_rgb(255, 190, 70);
const FREE: Color32 = Color32::from_rgb(70, 140, 255);
/// How near a particle the pointer must be, in points.
const PICK_RADIUS: f32 = 12.0;
/// A cloth with more particles than this shows only its pins.
const MAX_DOTS: usize = 5000;

/// For each of a cloth's pins, the vertices that it holds.
pub(super) fn pinned_vertices(cloth: &Cloth) -> Vec<Vec<usize>> {
    let vertices = cloth.shape.vertices();
    cloth.pins.iter().map(|pin| pin.on.select(&cloth.shape, &vertices)).collect()
}

pub(super) fn particle_of(state: &ClothState, vertex: usize) -> Option<usize> {
    Some(state.instance.vertices().get(vertex)?.as_ref()?.particle as usize)
}

pub(super) fn draw(painter: &mut GizmoPainter, entity: EntityRef, with_particles: bool) {
    let Some(state) = entity.get::<ClothState>() else { return };
    painter.frame = Pose::IDENTITY;
    painter.color = PIN;
    if let Some(garment) = state.instance.garment().filter(|_| with_particles) {
        // From orange where it is pinned, to blue where it is free.
        for ((_, share), at) in garment
            .paint()
            .zip(&state.drawn)
            .take(MAX_DOTS)
            .filter_map(|(paint, &at)| Some((paint, painter.project(at)?)))
        {
            painter.screen.circle_filled(
                at,
                if share == 0.0 { 3.0 } else { 1.8 },
                PIN.lerp_to_gamma(FREE, share.sqrt().min(1.0)),
            );
        }
        return;
    }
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

/// Rings the particle under the pointer, and at a click pins or frees it. Returns whether there is one.
pub(super) fn edit_with_pointer<'a>(
    painter: &mut GizmoPainter,
    cloths: impl Iterator<Item = EntityRef<'a>>,
    part: PartId,
    document: &mut Document,
) -> bool {
    let (pointer, clicked) =
        painter.screen.ctx().input(|it| (it.pointer.latest_pos(), it.pointer.primary_clicked()));
    let Some(pointer) = pointer.filter(|&at| painter.screen.clip_rect().contains(at)) else {
        return false;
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
    let Some((state, particle, at)) = nearest.filter(|it| it.0.instance.garment().is_none()) else {
        return false;
    };
    painter.screen.circle_stroke(at, 7.0, Stroke::new(1.5, PIN));
    if clicked && document.error.is_none() {
        document.edit(&toggle(state, particle, part));
    }
    true
}

/// The edits that free a particle from every pin that holds it, or else give it a new pin.
fn toggle(state: &ClothState, particle: usize, part: PartId) -> Vec<Edit> {
    let cloth = state.instance.settings();
    let is_picked = |vertex: &usize| particle_of(state, *vertex) == Some(particle);
    let edits = free(cloth, part, is_picked);
    if edits.is_empty() {
        hold(cloth, part, (0..state.instance.vertices().len()).find(is_picked))
    } else {
        edits
    }
}

/// The edits that take some vertices out of every pin.
pub(super) fn free(
    cloth: &Cloth,
    part: PartId,
    is_picked: impl Fn(&usize) -> bool + Copy,
) -> Vec<Edit> {
    let pins = part.path().join(Step::Field("pins"));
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
    edits
}

/// The edits that pin some vertices where they are. They join the last pin, if that was made so too.
pub(super) fn hold(
    cloth: &Cloth,
    part: PartId,
    vertices: impl IntoIterator<Item = usize>,
) -> Vec<Edit> {
    let (pins, held) = (part.path().join(Step::Field("pins")), pinned_vertices(cloth).concat());
    let new: Vec<u32> =
        vertices.into_iter().filter(|it| !held.contains(it)).map(|it| it as u32).collect();
    match cloth.pins.last() {
        _ if new.is_empty() => Vec::new(),
        Some(Pin { on: Selection::Indices(old), in_place: true, follow, .. })
            if follow.is_empty() =>
        {
            let selection = pins.join(Step::Index(cloth.pins.len() - 1)).join(Step::Field("on"));
            vec![Edit::Set(selection, format!("Indices({:?})", [&old[..], &new].concat()))]
        }
        _ => {
            let mut pin = Pin { on: Selection::Indices(new), in_place: true, ..default() };
            vec![Edit::Insert(pins, cloth.pins.len(), format::write(&mut pin, Quantity::NUMBER))]
        }
    }
}
