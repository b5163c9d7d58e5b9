//! The outline of each shape, force and collider.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use motes_core::{effect::*, pose::Pose};
use motes_ecs::{AnchorPart, EmitterState};
use motes_render::ParticleBounds;

use super::painter::GizmoPainter;

pub(super) const SHAPE: Color32 = Color32::from_rgb(110, 200, 255);
pub(super) const FORCE: Color32 = Color32::from_rgb(210, 150, 255);
pub(super) const COLLIDER: Color32 = Color32::from_rgb(130, 235, 140);
pub(super) const KILL: Color32 = Color32::from_rgb(255, 110, 100);
const BOUNDS: Color32 = Color32::from_rgba_premultiplied(80, 80, 80, 80);

pub(super) fn draw(painter: &mut GizmoPainter, entity: EntityRef, pose: Pose) {
    painter.frame = Pose::IDENTITY;
    painter.color = BOUNDS;
    if let Some(bounds) = entity.get::<ParticleBounds>().and_then(ParticleBounds::get) {
        painter.cuboid(bounds.min.midpoint(bounds.max).into(), (bounds.max - bounds.min).into());
    }
    painter.frame = pose;
    if let Some(emitter) = entity
        .get::<EmitterState>()
        .filter(|_| entity.contains::<Emitter>())
        .map(|state| state.settings())
    {
        painter.color = SHAPE;
        shape(painter, &emitter.shape);
        painter.color = KILL;
        for region in &emitter.kill {
            kill(painter, region);
        }
        painter.color = FORCE;
        for own in &emitter.forces {
            force(painter, own);
        }
    }
    if let Some(field) = entity.get::<ForceField>() {
        painter.color = FORCE;
        painter.cross(Vec3::ZERO);
        force(painter, &field.force);
        field_volume(painter, field.shape, 0.0);
        painter.color = FORCE.gamma_multiply(0.5);
        if field.falloff > 0.0 {
            field_volume(painter, field.shape, field.falloff);
        }
    }
    if entity.contains::<AnchorPart>() {
        painter.color = FORCE;
        painter.cross(Vec3::ZERO);
    }
    painter.color = COLLIDER;
    match entity.get::<ParticleCollider>().map(|collider| &collider.shape) {
        Some(ColliderShape::Plane) => painter.plane(0.0),
        Some(ColliderShape::Sphere(radius)) => painter.sphere(Vec3::ZERO, *radius),
        Some(ColliderShape::Box(size) | ColliderShape::Container(size)) => {
            painter.cuboid(Vec3::ZERO, *size)
        }
        Some(ColliderShape::Capsule(capsule)) => painter.capsule(capsule.radius, capsule.length),
        Some(ColliderShape::Mesh(mesh)) => painter.mesh(mesh),
        _ => {}
    }
}

pub(super) fn cone_length(painter: &GizmoPainter, cone: &shape::Cone) -> f32 {
    if cone.length > 0.0 { cone.length } else { 2.0 * painter.screen_sized_length() }
}

fn shape(painter: &GizmoPainter, shape: &Shape) {
    painter.cross(Vec3::ZERO);
    match shape {
        Shape::Line(line) => painter.line(line.from, line.to),
        Shape::Circle(circle) => {
            let facing = Quat::from_rotation_arc(Vec3::Z, circle.normal.normalize_or(Vec3::Z));
            let middle = facing * Vec3::Y * circle.radius;
            let side = facing * Vec3::X * circle.radius;
            painter.arc(Vec3::ZERO, middle, side, circle.arc.to_radians());
        }
        Shape::Box(shape::Cuboid { size, .. }) | Shape::Lattice(shape::Lattice { size, .. }) => {
            painter.cuboid(Vec3::ZERO, *size)
        }
        Shape::Sphere(sphere) => painter.sphere(Vec3::ZERO, sphere.radius),
        Shape::Cone(cone) => {
            let length = cone_length(painter, cone);
            let (sin, cos) = cone.angle.to_radians().sin_cos();
            let (mouth, radius) = (Vec3::Y * length * cos, cone.radius + length * sin);
            painter.circle(Vec3::ZERO, Vec3::Y, cone.radius);
            painter.circle(mouth, Vec3::Y, radius);
            for side in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                painter.line(side * cone.radius, mouth + side * radius);
            }
        }
        Shape::Hemisphere(dome) => {
            painter.circle(Vec3::ZERO, Vec3::Y, dome.radius);
            for side in [Vec3::X, Vec3::Z] {
                painter.arc(
                    Vec3::ZERO,
                    Vec3::Y * dome.radius,
                    side * dome.radius,
                    std::f32::consts::PI,
                );
            }
        }
        Shape::Ring(ring) => {
            let facing = Quat::from_rotation_arc(Vec3::Z, ring.normal.normalize_or(Vec3::Y));
            for radius in [ring.radius, ring.inner_radius.min(ring.radius)] {
                for end in [-0.5, 0.5] {
                    let center = facing * Vec3::Z * ring.height * end;
                    painter.arc(
                        center,
                        facing * Vec3::Y * radius,
                        facing * Vec3::X * radius,
                        ring.arc.to_radians(),
                    );
                }
            }
        }
        Shape::Points(points) => points.iter().for_each(|&point| painter.cross(point)),
        Shape::Picture(cells) => painter.cuboid(Vec3::ZERO, cells.fit.extend(0.0)),
        Shape::Mesh(mesh) => painter.mesh(mesh),
        _ => {}
    }
}

fn kill(painter: &GizmoPainter, kill: &Kill) {
    match kill {
        Kill::Below(height) | Kill::Above(height) => painter.plane(*height),
        Kill::InsideBox(region) | Kill::OutsideBox(region) => {
            painter.cuboid(region.center, region.size)
        }
        Kill::InsideSphere(ball) | Kill::OutsideSphere(ball) => {
            painter.sphere(ball.center, ball.radius)
        }
        _ => {}
    }
}

/// A field's shape, shrunk by `inset`.
fn field_volume(painter: &GizmoPainter, shape: FieldShape, inset: f32) {
    match shape {
        FieldShape::Sphere(radius) => painter.sphere(Vec3::ZERO, (radius - inset).max(0.0)),
        FieldShape::Box(size) => painter.cuboid(Vec3::ZERO, (size - 2.0 * inset).max(Vec3::ZERO)),
        FieldShape::Capsule(capsule) => {
            painter.capsule((capsule.radius - inset).max(0.0), capsule.length)
        }
        _ => {}
    }
}

fn force(painter: &GizmoPainter, force: &Force) {
    let length = painter.screen_sized_length();
    let finite_radius = |reach: f32| if reach.is_finite() { reach } else { 0.6 * length };
    let world_arrow = |direction: Vec3| {
        painter.arrow(
            Vec3::ZERO,
            painter.frame.to_local().transform_vector3(direction).normalize_or_zero() * length,
        )
    };
    match force {
        Force::Gravity(gravity) => world_arrow(gravity.acceleration),
        Force::Wind(wind) => world_arrow(vec3(wind.x, wind.y, wind.z)),
        Force::Attractor(attractor) => {
            painter.sphere(attractor.center, finite_radius(attractor.falloff))
        }
        Force::Ripple(ripple) => painter.sphere(ripple.center, finite_radius(ripple.range)),
        Force::Vortex(vortex) => {
            painter.arrow(vortex.center, vortex.axis.normalize_or_zero() * length);
            painter.circle(vortex.center, vortex.axis, finite_radius(vortex.falloff));
        }
        Force::Orbit(orbit) => painter.circle(orbit.center, orbit.axis, 0.6 * length),
        Force::VectorField(field) => painter.cuboid(field.center, field.size),
        _ => {}
    }
}
