//! Projects lines and shapes from the world to the screen, and paints them with egui.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Pos2, Stroke};
use motes_core::{effect::TriangleMesh, pose::Pose};

/// The most triangles that are drawn for a mesh. A larger one shows an even sample of them.
const MAX_TRIANGLES: usize = 1500;

pub(super) struct GizmoPainter<'a> {
    pub screen: egui::Painter,
    camera: &'a Camera,
    camera_transform: &'a GlobalTransform,
    /// The transform from the points that it is given to the world.
    pub frame: Pose,
    pub color: Color32,
    /// Multiplies the colour.
    pub opacity: f32,
}

impl<'a> GizmoPainter<'a> {
    pub fn new(
        context: &egui::Context,
        camera: &'a Camera,
        camera_transform: &'a GlobalTransform,
    ) -> Option<Self> {
        let Rect { min, max } = camera.logical_viewport_rect()?;
        let view = egui::Rect::from_min_max(egui::pos2(min.x, min.y), egui::pos2(max.x, max.y));
        let screen = context
            .layer_painter(egui::LayerId::background())
            .with_clip_rect(view / context.zoom_factor());
        Some(Self {
            screen,
            camera,
            camera_transform,
            frame: Pose::IDENTITY,
            color: Color32::WHITE,
            opacity: 1.0,
        })
    }

    /// The place of a point on the screen, or `None` if it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let at =
            self.camera.world_to_viewport(self.camera_transform, self.frame.point(point)).ok()?;
        Some(egui::pos2(at.x, at.y) / self.screen.ctx().zoom_factor())
    }

    /// The ray in the world through a place on the screen.
    pub fn ray(&self, at: Pos2) -> Option<Ray3d> {
        self.camera
            .viewport_to_world(
                self.camera_transform,
                vec2(at.x, at.y) * self.screen.ctx().zoom_factor(),
            )
            .ok()
    }

    pub fn forward(&self) -> Vec3 {
        *self.camera_transform.forward()
    }

    /// The length in the world that covers one point of the screen, at a place in the frame.
    pub fn world_length_of_point(&self, point: Vec3) -> f32 {
        let plane = (self.frame.point(point), InfinitePlane3d::new(self.forward()));
        let beside = self.project(point).and_then(|at| {
            self.ray(at + egui::Vec2::X * 10.0)?.plane_intersection_point(plane.0, plane.1)
        });
        beside.map_or(0.01, |it| it.distance(plane.0) / 10.0)
    }

    pub fn stroke_color(&self) -> Color32 {
        self.color.gamma_multiply(self.opacity)
    }

    /// The local length that covers about 50 points of the screen at the frame's origin. It sizes the
    /// gizmos that have no size of their own.
    pub fn screen_sized_length(&self) -> f32 {
        let beside = self.frame.to_local().transform_vector3(*self.camera_transform.right());
        let span = self.project(Vec3::ZERO).zip(self.project(beside)).map(|(a, b)| a.distance(b));
        50.0 * beside.length() / span.unwrap_or(50.0).max(1e-6)
    }

    pub fn line(&self, from: Vec3, to: Vec3) {
        // If one end is behind the camera, the line is shortened until that end can be projected.
        let clip = |visible: Vec3, hidden: Vec3| {
            (0..12).find_map(|nth| self.project(visible.lerp(hidden, 0.8f32.powi(nth * 2))))
        };
        let ends = match (self.project(from), self.project(to)) {
            (Some(a), None) => clip(from, to).map(|b| [a, b]),
            (None, Some(b)) => clip(to, from).map(|a| [a, b]),
            (a, b) => a.zip(b).map(Into::into),
        };
        if let Some(ends) = ends {
            self.screen.line_segment(ends, Stroke::new(1.2, self.stroke_color()));
        }
    }

    pub fn arrow(&self, from: Vec3, along: Vec3) {
        if let Some((a, b)) = self.project(from).zip(self.project(from + along)) {
            self.screen.arrow(a, b - a, Stroke::new(1.2, self.stroke_color()));
        }
    }

    pub fn cross(&self, at: Vec3) {
        let arm = 0.15 * self.screen_sized_length();
        for axis in Vec3::AXES {
            self.line(at - axis * arm, at + axis * arm);
        }
    }

    /// An arc of `angle` radians. `middle` is the radius to its midpoint, and `side` is the radius at
    /// a right angle to that.
    pub fn arc(&self, center: Vec3, middle: Vec3, side: Vec3, angle: f32) {
        let point = |nth: u32| {
            let (sin, cos) = (angle * (nth as f32 / 40.0 - 0.5)).sin_cos();
            center + middle * cos + side * sin
        };
        for nth in 0..40 {
            self.line(point(nth), point(nth + 1));
        }
    }

    pub fn circle(&self, center: Vec3, normal: Vec3, radius: f32) {
        let (a, b) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        self.arc(center, a * radius, b * radius, TAU);
    }

    pub fn sphere(&self, center: Vec3, radius: f32) {
        for axis in Vec3::AXES {
            self.circle(center, axis, radius);
        }
    }

    pub fn cuboid(&self, center: Vec3, size: Vec3) {
        // A corner has one bit for each axis, and an edge joins two corners that differ in one bit.
        let corner =
            |bits: u32| center + (uvec3(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() - 0.5) * size;
        for bits in 0..8 {
            for axis in [1, 2, 4] {
                if bits & axis == 0 {
                    self.line(corner(bits), corner(bits | axis));
                }
            }
        }
    }

    pub fn capsule(&self, radius: f32, length: f32) {
        let top = Vec3::Y * length / 2.0;
        for end in [1.0, -1.0] {
            self.circle(top * end, Vec3::Y, radius);
            for side in [Vec3::X, Vec3::Z] {
                self.arc(top * end, Vec3::Y * end * radius, side * radius, TAU / 2.0);
                self.line(side * end * radius + top, side * end * radius - top);
            }
        }
    }

    /// A patch of an endless level plane.
    pub fn plane(&self, height: f32) {
        let half = 2.0 * self.screen_sized_length();
        for offset in [-half, -half / 2.0, 0.0, half / 2.0, half] {
            self.line(vec3(-half, height, offset), vec3(half, height, offset));
            self.line(vec3(offset, height, -half), vec3(offset, height, half));
        }
    }

    pub fn mesh(&self, mesh: &TriangleMesh) {
        let data = mesh.data();
        let corner = |index: &u32| data.positions.get(*index as usize).copied().unwrap_or_default();
        let stride = (data.indices.len() / 3).div_ceil(MAX_TRIANGLES).max(1);
        for face in data.indices.chunks_exact(3).step_by(stride) {
            for edge in 0..3 {
                self.line(corner(&face[edge]), corner(&face[(edge + 1) % 3]));
            }
        }
    }
}
