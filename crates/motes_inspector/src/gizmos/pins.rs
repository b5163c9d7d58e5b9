//! A cloth's particles and pins, and the click that pins or frees one.

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Stroke};
use motes_core::{
    Edit, Pose,
    effect::{Cloth, Pin, Selection},
    setting::{self, Quantity, Step},
};
use motes_ecs::ClothState;

use super::Pen;
use crate::{document::Document, parts::PartId};

const PIN: Color32 = Color32::from_rgb(255, 190, 70);
/// How near a particle the pointer must be, in points.
const REACH: f32 = 12.0;
/// A cloth with more particles than this shows only its pins.
const MAX_DOTS: usize = 5000;

/// For each of a cloth's pins, the vertices that it holds.
fn held(cloth: &Cloth) -> Vec<Vec<usize>> {
    let vertices = cloth.shape.vertices();
    cloth.pins.iter().map(|pin| pin.on.select(&cloth.shape, &vertices)).collect()
}

fn particle_of(state: &ClothState, vertex: usize) -> Option<usize> {
    Some(state.sheet.vertices().get(vertex)?.as_ref()?.particle as usize)
}

pub(super) fn draw(pen: &mut Pen, entity: EntityRef, with_particles: bool) {
    let Some(state) = entity.get::<ClothState>() else { return };
    (pen.frame, pen.color) = (Pose::IDENTITY, PIN);
    if with_particles && state.drawn.len() <= MAX_DOTS {
        for at in state.drawn.iter().filter_map(|&at| pen.project(at)) {
            pen.painter.circle_filled(at, 1.3, Color32::from_white_alpha(150));
        }
    }
    let pinned = held(state.sheet.settings()).into_iter().flatten();
    for at in
        pinned.filter_map(|vertex| pen.project(*state.drawn.get(particle_of(state, vertex)?)?))
    {
        pen.painter.circle(at, 3.2, pen.ink(), Stroke::new(1.0, Color32::BLACK));
    }
}

/// Rings the particle under the pointer, and at a click pins or frees it.
pub(super) fn offer<'a>(
    pen: &mut Pen,
    cloths: impl Iterator<Item = EntityRef<'a>>,
    part: PartId,
    document: &mut Document,
) {
    let (pointer, clicked) =
        pen.painter.ctx().input(|it| (it.pointer.latest_pos(), it.pointer.primary_clicked()));
    let Some(pointer) = pointer.filter(|&at| pen.painter.clip_rect().contains(at)) else { return };
    pen.frame = Pose::IDENTITY;
    let pen = &*pen;
    let on_screen = cloths.filter_map(|it| it.get::<ClothState>()).flat_map(|state| {
        state
            .drawn
            .iter()
            .enumerate()
            .filter_map(move |(particle, &at)| Some((state, particle, pen.project(at)?)))
    });
    let near = on_screen.filter(|it| it.2.distance(pointer) < REACH);
    let Some((state, particle, at)) =
        near.min_by(|a, b| a.2.distance(pointer).total_cmp(&b.2.distance(pointer)))
    else {
        return;
    };
    pen.painter.circle_stroke(at, 7.0, Stroke::new(1.5, PIN));
    if clicked && document.error.is_none() {
        document.edit(&toggle(state, particle, part), false);
    }
}

fn toggle(state: &ClothState, particle: usize, part: PartId) -> Vec<Edit> {
    let (cloth, pins) = (state.sheet.settings(), part.path().join(Step::Field("pins")));
    let is_it = |vertex: &usize| particle_of(state, *vertex) == Some(particle);
    let selection = |pin: usize| pins.join(Step::Index(pin)).join(Step::Field("on"));

    // From the last pin back, so that removing one does not move the others.
    let holders = held(cloth)
        .into_iter()
        .enumerate()
        .rev()
        .filter(|(_, vertices)| vertices.iter().any(is_it));
    let freeing: Vec<Edit> = holders
        .map(|(pin, vertices)| {
            match vertices.iter().filter(|it| !is_it(it)).map(|&it| it as u32).collect::<Vec<_>>() {
                rest if rest.is_empty() => Edit::Remove(pins.clone(), pin),
                rest => Edit::Set(selection(pin), format!("Indices({rest:?})")),
            }
        })
        .collect();
    let Some(vertex) = (0..state.sheet.vertices().len()).find(is_it).filter(|_| freeing.is_empty())
    else {
        return freeing;
    };
    let mut pin = Pin { on: Selection::Indices(vec![vertex as u32]), in_place: true, ..default() };
    vec![Edit::Insert(pins, cloth.pins.len(), setting::write(&mut pin, Quantity::NUMBER))]
}
