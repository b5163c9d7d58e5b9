//! Draws lines in the world on the screen.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, Pos2, Stroke};
use motes_core::{Pose, effect::TriangleMesh};

/// Of more triangles than this, a mesh shows an even sample.
const MAX_TRIANGLES: usize = 1500;

pub(super) struct Pen<'a> {
    pub painter: egui::Painter,
    camera: &'a Camera,
    eye: &'a GlobalTransform,
    /// The frame of the points that it is given.
    pub frame: Pose,
    pub color: Color32,
    /// Multiplies the colour.
    pub strength: f32,
}

impl<'a> Pen<'a> {
    pub fn new(
        context: &egui::Context,
        camera: &'a Camera,
        eye: &'a GlobalTransform,
    ) -> Option<Self> {
        let Rect { min, max } = camera.logical_viewport_rect()?;
        let view = egui::Rect::from_min_max(egui::pos2(min.x, min.y), egui::pos2(max.x, max.y));
        let painter = context
            .layer_painter(egui::LayerId::background())
            .with_clip_rect(view / context.zoom_factor());
        Some(Self {
            painter,
            camera,
            eye,
            frame: Pose::IDENTITY,
            color: Color32::WHITE,
            strength: 1.0,
        })
    }

    /// `None` for a point behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let at = self.camera.world_to_viewport(self.eye, self.frame.point(point)).ok()?;
        Some(egui::pos2(at.x, at.y) / self.painter.ctx().zoom_factor())
    }

    pub fn ink(&self) -> Color32 {
        self.color.gamma_multiply(self.strength)
    }

    /// The length in its frame that shows as about 50 points, at its origin.
    pub fn handy_length(&self) -> f32 {
        let beside = self.frame.to_local().transform_vector3(*self.eye.right());
        let span = self.project(Vec3::ZERO).zip(self.project(beside)).map(|(a, b)| a.distance(b));
        50.0 * beside.length() / span.unwrap_or(50.0).max(1e-6)
    }

    pub fn line(&self, from: Vec3, to: Vec3) {
        // A line with one end behind the camera is drawn as far as it can be.
        let reach = |seen: Vec3, lost: Vec3| {
            (0..12).find_map(|nth| self.project(seen.lerp(lost, 0.8f32.powi(nth * 2))))
        };
        let ends = match (self.project(from), self.project(to)) {
            (Some(a), None) => reach(from, to).map(|b| [a, b]),
            (None, Some(b)) => reach(to, from).map(|a| [a, b]),
            (a, b) => a.zip(b).map(Into::into),
        };
        ends.into_iter()
            .for_each(|ends| _ = self.painter.line_segment(ends, Stroke::new(1.2, self.ink())));
    }

    pub fn arrow(&self, from: Vec3, along: Vec3) {
        if let Some((a, b)) = self.project(from).zip(self.project(from + along)) {
            self.painter.arrow(a, b - a, Stroke::new(1.2, self.ink()));
        }
    }

    pub fn cross(&self, at: Vec3) {
        let arm = 0.15 * self.handy_length();
        Vec3::AXES.into_iter().for_each(|axis| self.line(at - axis * arm, at + axis * arm));
    }

    /// Part of a circle, centred on the direction of `middle`.
    pub fn arc(&self, center: Vec3, (middle, side): (Vec3, Vec3), angle: f32) {
        let point = |nth: u32| {
            let (sin, cos) = (angle * (nth as f32 / 40.0 - 0.5)).sin_cos();
            center + middle * cos + side * sin
        };
        (0..40).for_each(|nth| self.line(point(nth), point(nth + 1)));
    }

    pub fn circle(&self, center: Vec3, normal: Vec3, radius: f32) {
        let (a, b) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        self.arc(center, (a * radius, b * radius), TAU);
    }

    pub fn sphere(&self, center: Vec3, radius: f32) {
        Vec3::AXES.into_iter().for_each(|axis| self.circle(center, axis, radius));
    }

    pub fn cuboid(&self, center: Vec3, size: Vec3) {
        let corner =
            |bits: u32| center + (uvec3(bits & 1, bits >> 1 & 1, bits >> 2).as_vec3() - 0.5) * size;
        for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
            (bits & axis == 0).then(|| self.line(corner(bits), corner(bits | axis)));
        }
    }

    pub fn capsule(&self, radius: f32, length: f32) {
        for (end, side) in [Vec3::Y, Vec3::NEG_Y].into_iter().zip([Vec3::X, Vec3::Z]) {
            let center = end * length / 2.0;
            self.circle(center, Vec3::Y, radius);
            [Vec3::X, Vec3::Z]
                .into_iter()
                .for_each(|it| self.arc(center, (end * radius, it * radius), TAU / 2.0));
            [side, -side]
                .into_iter()
                .for_each(|it| self.line(center + it * radius, it * radius - center));
        }
    }

    /// A patch of an endless level plane.
    pub fn plane(&self, height: f32) {
        let half = 2.0 * self.handy_length();
        for offset in [-half, -half / 2.0, 0.0, half / 2.0, half] {
            self.line(vec3(-half, height, offset), vec3(half, height, offset));
            self.line(vec3(offset, height, -half), vec3(offset, height, half));
        }
    }

    pub fn mesh(&self, mesh: &TriangleMesh) {
        let data = mesh.data();
        let corner = |index: &u32| data.positions.get(*index as usize).copied().unwrap_or_default();
        for face in data
            .indices
            .chunks_exact(3)
            .step_by((data.indices.len() / 3).div_ceil(MAX_TRIANGLES).max(1))
        {
            (0..3).for_each(|edge| self.line(corner(&face[edge]), corner(&face[(edge + 1) % 3])));
        }
    }
}
