//! The outline of each shape, force and collider.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use motes_core::{Pose, effect::*};
use motes_ecs::EmitterState;
use motes_render::ParticleBounds;

use super::Pen;

const SHAPE: Color32 = Color32::from_rgb(110, 200, 255);
const FORCE: Color32 = Color32::from_rgb(210, 150, 255);
const COLLIDER: Color32 = Color32::from_rgb(130, 235, 140);
const KILL: Color32 = Color32::from_rgb(255, 110, 100);
const BOUNDS: Color32 = Color32::from_rgba_premultiplied(80, 80, 80, 80);

pub(super) fn draw(pen: &mut Pen, entity: EntityRef, pose: Pose) {
    (pen.frame, pen.color) = (Pose::IDENTITY, BOUNDS);
    if let Some(bounds) = entity.get::<ParticleBounds>().and_then(ParticleBounds::get) {
        pen.cuboid(bounds.min.midpoint(bounds.max).into(), (bounds.max - bounds.min).into());
    }
    pen.frame = pose;
    if let Some(emitter) = entity
        .get::<EmitterState>()
        .filter(|_| entity.contains::<Emitter>())
        .map(EmitterState::settings)
    {
        pen.color = SHAPE;
        shape(pen, &emitter.shape);
        pen.color = KILL;
        emitter.kill.iter().for_each(|zone| kill(pen, zone));
        pen.color = FORCE;
        emitter.forces.iter().for_each(|own| force(pen, own));
    }
    if let Some(field) = entity.get::<ForceField>() {
        pen.color = FORCE;
        pen.cross(Vec3::ZERO);
        force(pen, &field.force);
        zone(pen, field.shape, 0.0);
        pen.color = FORCE.gamma_multiply(0.5);
        (field.falloff > 0.0).then(|| zone(pen, field.shape, field.falloff));
    }
    pen.color = COLLIDER;
    match entity.get::<ParticleCollider>().map(|collider| &collider.shape) {
        Some(ColliderShape::Plane) => pen.plane(0.0),
        Some(ColliderShape::Sphere(radius)) => pen.sphere(Vec3::ZERO, *radius),
        Some(ColliderShape::Box(size) | ColliderShape::Container(size)) => {
            pen.cuboid(Vec3::ZERO, *size)
        }
        Some(ColliderShape::Capsule(capsule)) => pen.capsule(capsule.radius, capsule.length),
        Some(ColliderShape::Mesh(mesh)) => pen.mesh(mesh),
        _ => {}
    }
}

fn shape(pen: &Pen, shape: &Shape) {
    pen.cross(Vec3::ZERO);
    match shape {
        Shape::Line(line) => pen.line(line.from, line.to),
        Shape::Circle(circle) => {
            let facing = Quat::from_rotation_arc(Vec3::Z, circle.normal.normalize_or(Vec3::Z));
            let axes = (facing * Vec3::Y * circle.radius, facing * Vec3::X * circle.radius);
            pen.arc(Vec3::ZERO, axes, circle.arc.to_radians());
        }
        Shape::Box(shape::Cuboid { size, .. }) | Shape::Lattice(shape::Lattice { size, .. }) => {
            pen.cuboid(Vec3::ZERO, *size)
        }
        Shape::Sphere(sphere) => pen.sphere(Vec3::ZERO, sphere.radius),
        Shape::Cone(cone) => {
            let length = if cone.length > 0.0 { cone.length } else { 1.5 * pen.handy_length() };
            let (sin, cos) = cone.angle.to_radians().sin_cos();
            let (mouth, radius) = (Vec3::Y * length * cos, cone.radius + length * sin);
            pen.circle(Vec3::ZERO, Vec3::Y, cone.radius);
            pen.circle(mouth, Vec3::Y, radius);
            for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                pen.line(side * cone.radius, mouth + side * radius);
            }
        }
        Shape::Picture(cells) => pen.cuboid(Vec3::ZERO, cells.fit.extend(0.0)),
        Shape::Mesh(mesh) => pen.mesh(mesh),
        _ => {}
    }
}

fn kill(pen: &Pen, zone: &Kill) {
    match zone {
        Kill::Below(height) | Kill::Above(height) => pen.plane(*height),
        Kill::InsideBox(region) | Kill::OutsideBox(region) => {
            pen.cuboid(region.center, region.size)
        }
        Kill::InsideSphere(ball) | Kill::OutsideSphere(ball) => {
            pen.sphere(ball.center, ball.radius)
        }
        _ => {}
    }
}

/// A field's shape, shrunk by `inset`.
fn zone(pen: &Pen, shape: FieldShape, inset: f32) {
    match shape {
        FieldShape::Sphere(radius) => pen.sphere(Vec3::ZERO, (radius - inset).max(0.0)),
        FieldShape::Box(size) => pen.cuboid(Vec3::ZERO, (size - 2.0 * inset).max(Vec3::ZERO)),
        FieldShape::Capsule(capsule) => {
            pen.capsule((capsule.radius - inset).max(0.0), capsule.length)
        }
        _ => {}
    }
}

fn force(pen: &Pen, force: &Force) {
    let handy = pen.handy_length();
    let or_handy = |reach: f32| if reach.is_finite() { reach } else { 0.6 * handy };
    let in_world = |way: Vec3| {
        pen.arrow(
            Vec3::ZERO,
            pen.frame.to_local().transform_vector3(way).normalize_or_zero() * handy,
        )
    };
    match force {
        Force::Gravity(gravity) => in_world(gravity.acceleration),
        Force::Wind(wind) => in_world(vec3(wind.x, wind.y, wind.z)),
        Force::Attractor(attractor) => pen.sphere(attractor.center, or_handy(attractor.falloff)),
        Force::Ripple(ripple) => pen.sphere(ripple.center, or_handy(ripple.range)),
        Force::Vortex(vortex) => {
            pen.arrow(vortex.center, vortex.axis.normalize_or_zero() * handy);
            pen.circle(vortex.center, vortex.axis, or_handy(vortex.falloff));
        }
        Force::VectorField(field) => pen.cuboid(field.center, field.size),
        _ => {}
    }
}
