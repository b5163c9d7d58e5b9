//! The handles of each kind of part: its place and its tilt, and the sizes of its shapes.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use motes_core::{
    effect::*,
    format::{FieldPath, Step},
    pose::Pose,
};
use motes_ecs::PoseHistory;

use super::{
    handles::{Handles, Knob, Mark, rounded},
    outlines::{COLLIDER, FORCE, KILL, SHAPE, cone_length},
};
use crate::{
    parts::{PartId, PartKind},
    state::Tool,
};

const AXES: [(&str, Vec3, Color32); 3] = [
    ("x", Vec3::X, Color32::from_rgb(245, 90, 85)),
    ("y", Vec3::Y, Color32::from_rgb(130, 220, 90)),
    ("z", Vec3::Z, Color32::from_rgb(90, 150, 255)),
];
/// The least that a collider or a field can measure.
const THINNEST: f32 = 1e-3;

fn field(path: &FieldPath, name: &'static str) -> FieldPath {
    path.join(Step::Field(name))
}

fn rotation_of(tilt: Vec3) -> Quat {
    let Vec3 { x, y, z } = tilt.map(f32::to_radians);
    Quat::from_euler(EulerRot::XYZEx, x, y, z)
}

pub(super) fn show(handles: &mut Handles, entity: EntityRef, part: PartId) {
    let (effect, path) = (handles.document.current.effect(), part.path());
    let (Some(track), Some(&place)) =
        (entity.get::<PoseHistory>(), part.kind.placements(effect).get(part.index))
    else {
        return;
    };

    // A part's own place is measured in its effect's frame, or in that of what it follows.
    let placed = Transform::from_translation(place.position).with_rotation(rotation_of(place.tilt));
    let local =
        entity.get::<Transform>().copied().filter(|_| place.follow.is_empty()).unwrap_or(placed);
    let (scale, rotation, translation) =
        (track.now.to_world() * local.compute_affine().inverse()).to_scale_rotation_translation();
    handles.painter.frame = Pose::new(translation, rotation.normalize(), scale);
    if handles.painter.frame.is_finite() {
        match handles.tools.tool {
            Tool::Turn => turning(handles, &field(&path, "tilt"), place.tilt, local.translation),
            _ => moving(handles, &field(&path, "position"), place.position, local.translation),
        }
    }

    handles.painter.frame = track.now;
    let held = |name| field(&path, name).join(Step::Held);
    match part.kind {
        PartKind::Emitter => {
            let emitter = &effect.emitters[part.index].emitter;
            emitter_shape(&mut Sizes::new(handles, "", SHAPE), &held("shape"), &emitter.shape);
            let item = |list, index| field(&path, list).join(Step::Index(index)).join(Step::Held);
            for (index, kill) in emitter.kill.iter().enumerate() {
                kill_volume(
                    &mut Sizes::new(handles, &format!("kill {index} "), KILL),
                    &item("kill", index),
                    kill,
                );
            }
            for (index, own) in emitter.forces.iter().enumerate() {
                force(
                    &mut Sizes::new(handles, &format!("force {index} "), FORCE),
                    &item("forces", index),
                    own,
                );
            }
        }
        PartKind::Collider => {
            let (sizes, path) = (&mut Sizes::new(handles, "", COLLIDER), held("shape"));
            match &effect.colliders[part.index].collider.shape {
                ColliderShape::Sphere(radius) => sizes.radius("radius", path, *radius, Vec3::X),
                ColliderShape::Box(size) | ColliderShape::Container(size) => {
                    sizes.cuboid(&path, *size)
                }
                ColliderShape::Capsule(capsule) => sizes.capsule(&path, capsule),
                _ => {}
            }
        }
        PartKind::ForceField => {
            let (sizes, own) =
                (&mut Sizes::new(handles, "", FORCE), &effect.force_fields[part.index].field);
            match &own.shape {
                FieldShape::Sphere(radius) => {
                    sizes.radius("radius", held("shape"), *radius, Vec3::X)
                }
                FieldShape::Box(size) => sizes.cuboid(&held("shape"), *size),
                FieldShape::Capsule(capsule) => sizes.capsule(&held("shape"), capsule),
                _ => {}
            }
            force(sizes, &held("force"), &own.force);
        }
        _ => {}
    }
}

/// The length in the painter's frame of so many points of the screen.
fn reach(handles: &Handles, at: Vec3, points: f32) -> f32 {
    points * handles.painter.world_length_of_point(at)
        / handles.painter.frame.size_scale().max(1e-9)
}

fn moving(handles: &mut Handles, path: &FieldPath, position: Vec3, at: Vec3) {
    let length = reach(handles, at, 64.0);
    for (nth, (axis, direction, color)) in AXES.into_iter().enumerate() {
        let path = field(path, axis);
        if handles.is_across(direction) && handles.is_plain(&path) {
            handles.painter.color = color;
            handles.painter.line(at, at + direction * length);
            let knob = Knob {
                name: &format!("move {axis}"),
                at: at + direction * length,
                color,
                mark: Mark::Dot,
            };
            handles.along(knob, direction, path, position[nth], [1.0, f32::MIN]);
        }
    }
    handles.across(
        Knob { name: "move", at, color: Color32::from_gray(235), mark: Mark::Dot },
        path,
        position,
    );
}

fn turning(handles: &mut Handles, path: &FieldPath, tilt: Vec3, at: Vec3) {
    let radius = reach(handles, at, 64.0);
    let is_flat = !handles.is_across(Vec3::Z)
        && matches!(handles.document.current.effect().preview.camera, preview::Viewpoint::Flat(_));
    let seats = [vec3(0.0, 1.0, 0.4), vec3(-0.8, 0.0, 1.0), vec3(1.0, 1.0, 0.0)];
    for ((axis, direction, color), seat) in
        AXES.into_iter().zip(seats).skip(if is_flat { 2 } else { 0 })
    {
        if !handles.is_plain(path) {
            return;
        }
        handles.painter.color = color;
        handles.painter.circle(at, direction, radius);
        let knob = Knob {
            name: &format!("turn {axis}"),
            at: at + seat.normalize() * radius,
            color,
            mark: Mark::Dot,
        };
        if let Some((degrees, first)) = handles.around(knob, at, direction, tilt) {
            let turned = Quat::from_axis_angle(direction, handles.degrees(degrees).to_radians())
                * rotation_of(first);
            let Vec3 { x, y, z } = Vec3::from(turned.to_euler(EulerRot::XYZEx))
                .map(|it| rounded(it.to_degrees(), 0.1));
            if vec3(x, y, z) != tilt {
                handles.set(path.clone(), format!("({x}, {y}, {z})"));
            }
        }
    }
}

/// The handles of one shape. They stand on its negative sides, clear of the arrows that move it.
struct Sizes<'h, 'a, 'p> {
    handles: &'h mut Handles<'a, 'p>,
    prefix: String,
    color: Color32,
    center: Vec3,
}

impl<'h, 'a, 'p> Sizes<'h, 'a, 'p> {
    fn new(handles: &'h mut Handles<'a, 'p>, prefix: &str, color: Color32) -> Self {
        Self { handles, prefix: prefix.into(), color, center: Vec3::ZERO }
    }

    /// A number whose knob is `value / gain` from the centre. A small one's stands off, so that it can be grasped.
    fn extent(
        &mut self,
        name: &str,
        path: FieldPath,
        value: f32,
        direction: Vec3,
        [gain, least]: [f32; 2],
    ) {
        let at =
            self.center + direction * (value / gain).max(reach(self.handles, self.center, 20.0));
        let knob = Knob {
            name: &format!("{}{name}", self.prefix),
            at,
            color: self.color,
            mark: Mark::Square,
        };
        self.handles.along(knob, direction, path, value, [gain, least]);
    }

    /// `side` is a direction in which it can be measured.
    fn radius(&mut self, name: &str, path: FieldPath, value: f32, side: Vec3) {
        let side = if self.handles.is_across(side) { side } else { Vec3::Z };
        self.extent(
            name,
            path,
            value,
            -side,
            [1.0, if self.color == SHAPE { 0.0 } else { THINNEST }],
        );
    }

    fn cuboid(&mut self, path: &FieldPath, size: Vec3) {
        for (nth, (axis, direction, _)) in AXES.into_iter().enumerate() {
            self.extent(
                &format!("size {axis}"),
                field(path, axis),
                size[nth],
                -direction,
                [2.0, if self.color == SHAPE { 0.0 } else { THINNEST }],
            );
        }
    }

    fn capsule(&mut self, path: &FieldPath, capsule: &Capsule) {
        self.radius("radius", field(path, "radius"), capsule.radius, Vec3::X);
        self.extent("length", field(path, "length"), capsule.length, Vec3::NEG_Y, [2.0, 0.0]);
    }

    fn point(&mut self, name: &'static str, path: &FieldPath, at: Vec3) {
        // At the origin, the handle that moves the whole part is in the way.
        let shown = if at == Vec3::ZERO {
            vec3(1.0, -1.0, 0.0) * reach(self.handles, at, 14.0)
        } else {
            at
        };
        let knob = Knob {
            name: &format!("{}{name}", self.prefix),
            at: shown,
            color: self.color,
            mark: Mark::Dot,
        };
        self.handles.across(knob, &field(path, name), at);
    }

    /// An angle that grows by `gain` degrees for each that its knob is turned about an axis.
    fn angle(
        &mut self,
        name: &'static str,
        path: &FieldPath,
        value: f32,
        [at, center, axis]: [Vec3; 3],
        [gain, most]: [f32; 2],
    ) {
        let (knob, path) =
            (Knob { name, at, color: self.color, mark: Mark::Square }, field(path, name));
        if self.handles.is_plain(&path)
            && let Some((degrees, first)) =
                self.handles.around(knob, center, axis, Vec3::splat(value))
        {
            let new = self.handles.degrees(first.x + gain * degrees).clamp(0.0, most);
            if new != value {
                self.handles.set(path, new.to_string());
            }
        }
    }

    /// The radius and the arc of a circle or a ring. Returns a direction in its plane.
    fn round(&mut self, path: &FieldPath, radius: f32, arc: f32, normal: Vec3) -> Vec3 {
        let facing = Quat::from_rotation_arc(Vec3::Z, normal.normalize_or(Vec3::Z));
        self.radius("radius", field(path, "radius"), radius, facing * Vec3::X);
        let end = facing
            * Quat::from_rotation_z(-0.5 * arc.to_radians())
            * Vec3::Y
            * radius.max(reach(self.handles, Vec3::ZERO, 40.0));
        self.angle("arc", path, arc, [end, Vec3::ZERO, facing * Vec3::NEG_Z], [2.0, 360.0]);
        facing * Vec3::X
    }
}

fn emitter_shape(sizes: &mut Sizes, path: &FieldPath, shape: &Shape) {
    match shape {
        Shape::Line(line) => [("from", line.from), ("to", line.to)]
            .into_iter()
            .for_each(|(end, at)| sizes.point(end, path, at)),
        Shape::Circle(circle) => _ = sizes.round(path, circle.radius, circle.arc, circle.normal),
        Shape::Box(shape::Cuboid { size, .. }) | Shape::Lattice(shape::Lattice { size, .. }) => {
            sizes.cuboid(&field(path, "size"), *size)
        }
        Shape::Sphere(sphere) | Shape::Hemisphere(sphere) => {
            sizes.radius("radius", field(path, "radius"), sphere.radius, Vec3::X)
        }
        Shape::Ring(ring) => {
            let side = sizes.round(path, ring.radius, ring.arc, ring.normal);
            sizes.extent(
                "inner radius",
                field(path, "inner_radius"),
                ring.inner_radius,
                side,
                [1.0, 0.0],
            );
            sizes.extent(
                "height",
                field(path, "height"),
                ring.height,
                -ring.normal.normalize_or(Vec3::Y),
                [2.0, 0.0],
            );
        }
        Shape::Cone(cone) => {
            sizes.radius("radius", field(path, "radius"), cone.radius, Vec3::X);
            let side = if sizes.handles.is_across(Vec3::X) { Vec3::NEG_X } else { Vec3::NEG_Z };
            let ((sin, cos), foot) = (cone.angle.to_radians().sin_cos(), side * cone.radius);
            let rim =
                foot + (side * sin + Vec3::Y * cos) * cone_length(sizes.handles.painter, cone);
            sizes.angle("angle", path, cone.angle, [rim, foot, Vec3::Y.cross(side)], [1.0, 180.0]);
        }
        _ => {}
    }
}

fn kill_volume(sizes: &mut Sizes, path: &FieldPath, kill: &Kill) {
    match kill {
        Kill::Below(height) | Kill::Above(height) => {
            let at = vec3(-reach(sizes.handles, Vec3::ZERO, 50.0), *height, 0.0);
            let knob = Knob {
                name: &format!("{}height", sizes.prefix),
                at,
                color: sizes.color,
                mark: Mark::Square,
            };
            sizes.handles.along(knob, Vec3::Y, path.clone(), *height, [1.0, f32::MIN]);
        }
        Kill::InsideBox(region) | Kill::OutsideBox(region) if region.target.is_empty() => {
            sizes.center = region.center;
            sizes.cuboid(&field(path, "size"), region.size);
            sizes.point("center", path, region.center);
        }
        Kill::InsideSphere(ball) | Kill::OutsideSphere(ball) if ball.target.is_empty() => {
            sizes.center = ball.center;
            sizes.radius("radius", field(path, "radius"), ball.radius, Vec3::X);
            sizes.point("center", path, ball.center);
        }
        _ => {}
    }
}

fn force(sizes: &mut Sizes, path: &FieldPath, force: &Force) {
    let (center, name, reach) = match force {
        Force::Attractor(it) if it.target.is_empty() => (it.center, "falloff", it.falloff),
        Force::Vortex(it) if it.target.is_empty() => (it.center, "falloff", it.falloff),
        Force::Ripple(it) if it.target.is_empty() => (it.center, "range", it.range),
        _ => return,
    };
    sizes.center = center;
    sizes.radius(name, field(path, name), reach, Vec3::NEG_X);
    sizes.point("center", path, center);
}
