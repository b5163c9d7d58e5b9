//! Handles that are dragged along a line, about an axis or across the screen. Each changes a setting.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Sense, Stroke, Ui};
use motes_core::format::{FieldPath, Step};

use super::painter::GizmoPainter;
use crate::{document::Document, draft::Edit, state::Tools, widgets::named};

/// The side of a handle, in points.
const SIDE: f32 = 16.0;
const SNAP_DEGREES: f32 = 15.0;
/// A length snaps to a round number that is about this many points on the screen, or fewer.
const SNAP_POINTS: f32 = 40.0;
const AXES: [&str; 3] = ["x", "y", "z"];

/// To the greatest step of 1, 2 or 5 times a power of ten that is no more than `step`.
pub(super) fn rounded(number: f32, step: f32) -> f32 {
    let power = 10f32.powi(step.max(1e-9).log10().floor() as i32);
    let step = [5.0, 2.0].into_iter().map(|it| it * power).find(|&it| it <= step).unwrap_or(power);
    let decimals = (-power.log10().round()).max(0.0) as usize;
    format!("{:.decimals$}", (number / step).round() * step).parse().unwrap_or(number) + 0.0
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Dot,
    Square,
}

/// A place that can be dragged, in the painter's frame.
#[derive(Clone, Copy)]
pub(super) struct Knob<'a> {
    pub name: &'a str,
    pub at: Vec3,
    pub color: Color32,
    pub mark: Mark,
}

/// What a drag began with. It holds until the drag ends, since the handle moves under the pointer.
#[derive(Clone, Copy)]
struct Grip {
    frame: bevy::math::Affine3A,
    at: Vec3,
    direction: Vec3,
    value: Vec3,
    pointer: egui::Pos2,
}

/// A drag as it is now. The rays are in the grip's frame.
struct Drag {
    grip: Grip,
    rays: [(Vec3, Vec3); 2],
    /// The length in that frame that covers one point of the screen.
    point: f32,
}

pub(super) struct Handles<'a, 'p> {
    ui: &'a Ui,
    pub painter: &'a mut GizmoPainter<'p>,
    pub document: &'a Document,
    pub tools: &'a Tools,
    varying: Vec<FieldPath>,
    areas: Vec<egui::Rect>,
    edits: Vec<Edit>,
}

impl<'a, 'p> Handles<'a, 'p> {
    pub fn new(
        ui: &'a Ui,
        painter: &'a mut GizmoPainter<'p>,
        document: &'a Document,
        tools: &'a Tools,
    ) -> Self {
        let varying = document.current.drivers().into_iter().map(|it| it.0).collect();
        Self { ui, painter, document, tools, varying, areas: Vec::new(), edits: Vec::new() }
    }

    pub fn finish(self) -> (Vec<egui::Rect>, Vec<Edit>) {
        (self.areas, self.edits)
    }

    /// A setting that varies or follows a parameter has no handle, which would replace that.
    pub fn is_plain(&self, path: &FieldPath) -> bool {
        !self.varying.iter().any(|own| {
            own.steps().starts_with(path.steps()) || path.steps().starts_with(own.steps())
        })
    }

    fn snaps(&self) -> bool {
        self.tools.snaps != self.ui.input(|it| it.modifiers.command)
    }

    fn length(&self, number: f32, point: f32) -> f32 {
        rounded(number, point * if self.snaps() { SNAP_POINTS } else { 1.0 })
    }

    pub fn degrees(&self, number: f32) -> f32 {
        if self.snaps() {
            (number / SNAP_DEGREES).round() * SNAP_DEGREES + 0.0
        } else {
            rounded(number, 0.5)
        }
    }

    /// Whether a direction at a place is far enough from the line of sight to be dragged along.
    pub fn is_across(&self, direction: Vec3) -> bool {
        self.painter.frame.vector(direction).normalize_or_zero().dot(self.painter.forward()).abs()
            < 0.985
    }

    pub fn set(&mut self, path: FieldPath, text: String) {
        self.edits.push(Edit::Set(path, text));
    }

    fn drag(&mut self, knob: Knob, direction: Vec3, value: Vec3) -> Option<Drag> {
        let center = self.painter.project(knob.at)?;
        let area = egui::Rect::from_center_size(center, egui::Vec2::splat(SIDE));
        let response = named(
            self.ui.interact(area, self.ui.id().with(knob.name), Sense::DRAG),
            format_args!("handle {}", knob.name),
        );
        self.areas.push(area.intersect(self.ui.max_rect()));
        let is_hot = response.hovered() || response.dragged();
        let (radius, edge) = (
            if is_hot { 6.0 } else { 4.5 },
            Stroke::new(1.0, if is_hot { Color32::WHITE } else { Color32::BLACK }),
        );
        match knob.mark {
            Mark::Dot => self.painter.screen.circle(center, radius, knob.color, edge),
            Mark::Square => self.painter.screen.rect(
                egui::Rect::from_center_size(center, egui::Vec2::splat(1.7 * radius)),
                1.0,
                knob.color,
                edge,
                egui::StrokeKind::Outside,
            ),
        };
        if is_hot {
            let (font, place) = (egui::FontId::proportional(11.0), center + egui::vec2(10.0, -8.0));
            self.painter.screen.text(
                place,
                egui::Align2::LEFT_BOTTOM,
                knob.name,
                font,
                Color32::WHITE,
            );
        }

        let old = self.ui.data_mut(|data| data.remove_temp::<Option<Grip>>(response.id)).flatten();
        let pointer = response
            .interact_pointer_pos()
            .filter(|_| response.dragged_by(egui::PointerButton::Primary))?;
        let start = self.ui.input(|it| it.pointer.press_origin()).unwrap_or(pointer);
        let grip = old.unwrap_or(Grip {
            frame: self.painter.frame.to_local(),
            at: knob.at,
            direction,
            value,
            pointer: start,
        });
        self.ui.data_mut(|data| data.insert_temp(response.id, Some(grip)));
        if pointer.distance(grip.pointer) < 1.0 && old.is_none() {
            return None;
        }
        let ray = |at| {
            self.painter.ray(at).map(|it| {
                (
                    grip.frame.transform_point3(it.origin),
                    grip.frame.transform_vector3(*it.direction).normalize_or_zero(),
                )
            })
        };
        let point =
            self.painter.world_length_of_point(knob.at) / self.painter.frame.size_scale().max(1e-9);
        Some(Drag { grip, rays: [ray(grip.pointer)?, ray(pointer)?], point }).filter(|_| {
            pointer != grip.pointer
                || self.ui.input(|it| it.pointer.is_decidedly_dragging() && it.pointer.is_moving())
        })
    }

    /// A number that grows by `gain` for each unit that the knob goes along a direction. It stays at or above `least`.
    pub fn along(
        &mut self,
        knob: Knob,
        direction: Vec3,
        path: FieldPath,
        value: f32,
        [gain, least]: [f32; 2],
    ) {
        if !self.is_plain(&path) || !self.is_across(direction) || !value.is_finite() {
            return;
        }
        if let Some(drag) = self.drag(knob, direction.normalize_or_zero(), Vec3::splat(value)) {
            let new = self
                .length(drag.grip.value.x + gain * drag.slide(), drag.point * gain.abs())
                .max(least);
            if new.is_finite() && new != value {
                self.set(path, new.to_string());
            }
        }
    }

    /// A place that goes with the knob, in the plane of the screen.
    pub fn across(&mut self, knob: Knob, path: &FieldPath, value: Vec3) {
        let normal = self.painter.frame.to_local().transform_vector3(self.painter.forward());
        let Some(drag) = self
            .is_plain(path)
            .then(|| self.drag(knob, normal.normalize_or_zero(), value))
            .flatten()
        else {
            return;
        };
        let [from, to] = drag.on_plane(drag.grip.at);
        for (axis, name) in AXES
            .into_iter()
            .enumerate()
            .filter(|&(axis, _)| (to - from)[axis].abs() > 1e-3 * drag.point)
        {
            let new = self.length((drag.grip.value + to - from)[axis], drag.point);
            if new.is_finite() && new != value[axis] {
                self.set(path.join(Step::Field(name)), new.to_string());
            }
        }
    }

    /// The degrees that the knob has been turned about an axis through a centre, and the `value` that its drag began with.
    pub fn around(
        &mut self,
        knob: Knob,
        center: Vec3,
        axis: Vec3,
        value: Vec3,
    ) -> Option<(f32, Vec3)> {
        let drag = self.drag(knob, axis, value)?;
        let Grip { at, direction: axis, .. } = drag.grip;
        // In a plane that is seen edge on, the knob goes along its tangent.
        let radians = if drag.rays[0].1.dot(axis).abs() < 0.2 {
            Drag {
                grip: Grip { direction: axis.cross(at - center).normalize_or_zero(), ..drag.grip },
                ..drag
            }
            .slide()
                / at.distance(center)
        } else {
            let [from, to] = drag.on_plane(center).map(|it| it - center);
            from.cross(to).dot(axis).atan2(from.dot(to))
        };
        radians.is_finite().then_some((radians.to_degrees(), drag.grip.value))
    }
}

impl Drag {
    /// How far the point of the grip's line that is nearest the pointer has moved.
    fn slide(&self) -> f32 {
        let Grip { at, direction, .. } = self.grip;
        let [from, to] = self.rays.map(|(origin, ray)| {
            let across = direction.reject_from_normalized(ray);
            (origin - at).dot(across) / across.length_squared().max(1e-4)
        });
        to - from
    }

    /// Where the pointer was and is, on the plane through a point that faces the grip's direction.
    fn on_plane(&self, point: Vec3) -> [Vec3; 2] {
        let normal = self.grip.direction;
        self.rays
            .map(|(origin, ray)| origin + ray * ((point - origin).dot(normal) / ray.dot(normal)))
    }
}
